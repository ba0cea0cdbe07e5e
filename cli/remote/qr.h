// A QR code in a terminal.
#pragma once

// Prints it on standard output, in half blocks of UTF-8. Prints nothing if the text is too long.
void print_qr_code(const char *text);
