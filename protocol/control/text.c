#include "protocol/control/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
