#include "tests/protocol/json_check.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static json_t *kept;

const char *with_quotes(const char *text)
{
    static char quoted[8192];
    snprintf(quoted, sizeof quoted, "%s", text);
    for (char *mark = quoted; (mark = strchr(mark, '\''));)
        *mark = '"';
    return quoted;
}

json_t *keep_json(json_t *value)
{
    if (!kept)
        kept = json_array();
    json_array_append_new(kept, value);
    return value;
}

json_t *json(const char *text)
{
    json_t *value = json_loads(with_quotes(text), JSON_DECODE_ANY, NULL);
    assert_non_null(value);
    return keep_json(value);
}

int release_json(void **state)
{
    (void)state;
    json_decref(kept);
    kept = NULL;
    return 0;
}

static bool fits(const json_t *actual, json_t *expected)
{
    if (json_is_number(expected))
        return json_is_number(actual) && json_number_value(actual) == json_number_value(expected);
    if (!actual || json_typeof(actual) != json_typeof(expected) ||
        json_array_size(actual) != json_array_size(expected))
        return false;
    const char *key;
    size_t i;
    json_t *part;
    json_object_foreach (expected, key, part)
        if (!fits(json_object_get(actual, key), part))
            return false;
    json_array_foreach (expected, i, part)
        if (!fits(json_array_get(actual, i), part))
            return false;
    return !json_is_string(expected) || json_equal(actual, expected);
}

void check_json(const json_t *actual, const char *expected, const char *file, int line)
{
    if (fits(actual, json(expected)))
        return;
    char text[4096] = "";
    json_dumpb(actual, text, sizeof text - 1, JSON_ENCODE_ANY);
    print_error("%s does not fit %s\n", text, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" lacks \"%s\"\n", text ? text : "", part);
    _fail(file, line);
}
