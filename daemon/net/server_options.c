#include "daemon/net/server_options.h"

#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

bool server_options_set_osc_prefix(struct server_options *options, const char *text,
                                   struct gj_error *error)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./";
    char typed[2 * sizeof options->osc_prefix] = "";
    gj_text_trim(typed, sizeof typed, text);
    const char *name = typed + (typed[0] == '/');
    size_t length = strlen(name);
    length -= length > 0 && name[length - 1] == '/';
    if (length == 0 || length + 1 >= sizeof options->osc_prefix || name[strspn(name, allowed)] ||
        strstr(typed, "//"))
        return gj_fail(error,
                       "'%.80s' is not a prefix such as /stage/left: up to %zu letters, digits, "
                       "single slashes and - _ .",
                       text, sizeof options->osc_prefix - 1);
    options->osc_prefix[0] = '/';
    memcpy(options->osc_prefix + 1, name, length);
    options->osc_prefix[length + 1] = '\0';
    return true;
}
