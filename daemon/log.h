// One line for each event, on standard error. Under systemd the lines carry journal priorities.
#pragma once

#include <syslog.h>

// Any thread but the audio thread. Control characters are replaced, so that a name from a user or
// from another program can neither forge a line nor drive a terminal.
void log_text(int priority, const char *text);

void log_say(int priority, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Replaces each control character, and each byte that is not part of UTF-8, with '?'.
void log_tame(char *text);
