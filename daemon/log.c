#include "daemon/log.h"

#include "protocol/control/text.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINE_SIZE = 1024 };

// Children of a service inherit the variable, so it counts only if it names our own stream.
static bool goes_to_journal(void)
{
    const char *journal = getenv("JOURNAL_STREAM");
    struct stat stream;
    if (!journal || fstat(STDERR_FILENO, &stream) != 0)
        return false;
    char own[48];
    snprintf(own, sizeof own, "%ju:%ju", (uintmax_t)stream.st_dev, (uintmax_t)stream.st_ino);
    return strcmp(own, journal) == 0;
}

void log_tame(char *text)
{
    while (*text) {
        const unsigned char lead = *text;
        char character[5] = "";
        strncat(character, text, 1 + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0));
        if (gj_text_printable(character))
            text += strlen(character);
        else
            *text++ = '?';
    }
}

void log_text(int priority, const char *text)
{
    char line[LINE_SIZE];
    snprintf(line, sizeof line, "%s", text);
    log_tame(line);
    if (goes_to_journal())
        fprintf(stderr, "<%d>%s\n", priority, line);
    else
        fprintf(stderr, "gjbeamd: %s%s\n", priority == LOG_WARNING ? "warning: " : "", line);
}

void log_say(int priority, const char *format, ...)
{
    char text[LINE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log_text(priority, text);
}
