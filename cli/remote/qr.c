#include "cli/remote/qr.h"

#include <qrencode.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { MARGIN = 4 };

static bool is_light(const QRcode *code, int x, int y)
{
    return x < 0 || y < 0 || x >= code->width || y >= code->width ||
           !(code->data[y * code->width + x] & 1);
}

void print_qr_code(const char *text)
{
    QRcode *code = QRcode_encodeString8bit(text, 0, QR_ECLEVEL_L);
    if (!code)
        return;
    // The light modules are the ones drawn, so a terminal with a light theme needs its colours set.
    static const char *const blocks[2][2] = {{" ", "▄"}, {"▀", "█"}};
    const bool colour = isatty(STDOUT_FILENO);
    for (int y = -MARGIN; y < code->width + MARGIN; y += 2) {
        fputs(colour ? "\033[40;97m" : "", stdout);
        for (int x = -MARGIN; x < code->width + MARGIN; x++)
            fputs(blocks[is_light(code, x, y)][is_light(code, x, y + 1)], stdout);
        puts(colour ? "\033[0m" : "");
    }
    QRcode_free(code);
}
