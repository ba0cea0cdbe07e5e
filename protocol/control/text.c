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

const char *gj_text_of_json_error(const json_error_t *error)
{
    switch (json_error_code(error)) {
    case json_error_null_character:
    case json_error_null_byte_in_key:
        return "a text holds the control character NUL";
    case json_error_invalid_utf8:
        return "this is not text in UTF-8";
    case json_error_premature_end_of_input:
        return "the text ends too soon";
    case json_error_stack_overflow:
        return "the brackets are nested too deeply";
    default:
        return error->text; // which quotes the place
    }
}

size_t gj_text_length(const char *text)
{
    size_t length = 0;
    for (; *text; text++)
        length += (*text & 0xc0) != 0x80;
    return length;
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
