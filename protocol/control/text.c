#include "protocol/control/text.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

json_t *gj_text_to_json(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if (!isascii(*byte))
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

static locale_t unicode;

static void open_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

bool gj_text_same_letters(const char *a, const char *b)
{
    enum { MAX_LETTERS = 128 };
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_unicode);
    wchar_t wide_a[MAX_LETTERS], wide_b[MAX_LETTERS];
    const locale_t usual = uselocale(unicode);
    const bool same = strcasecmp(a, b) == 0 || (mbstowcs(wide_a, a, MAX_LETTERS) < MAX_LETTERS &&
                                                mbstowcs(wide_b, b, MAX_LETTERS) < MAX_LETTERS &&
                                                wcscasecmp(wide_a, wide_b) == 0);
    uselocale(usual);
    return same;
}
