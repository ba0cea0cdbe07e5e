#include "protocol/control/port_names.h"

#include <string.h>

// A name ends at the first comma after its colon, provided that another name follows.
static size_t first_name_length(const char *text)
{
    const char *colon = strchr(text, ':');
    for (const char *comma = colon; comma && (comma = strchr(comma + 1, ','));)
        if (comma[1 + strcspn(comma + 1, ",:")] == ':')
            return comma - text;
    return strlen(text);
}

bool gj_port_names_split(json_t *names, const char *text, struct gj_error *error)
{
    while (*(text += strspn(text, " \t"))) {
        const size_t length = first_name_length(text);
        size_t trimmed = length;
        while (trimmed > 0 && strchr(" \t", text[trimmed - 1]))
            trimmed--;
        if (json_array_append_new(names, json_stringn(text, trimmed)) != 0)
            return gj_fail(error, "a port's name must be UTF-8 text");
        text += length + (text[length] == ',');
    }
    return true;
}
