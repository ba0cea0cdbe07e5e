#include "cli/remote/show.h"

const char *text_in(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double number_in(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

void show_value(const json_t *value)
{
    if (json_is_number(value))
        printf("%.15g", json_number_value(value));
    else if (json_is_string(value))
        fputs(json_string_value(value), stdout);
    else
        json_dumpf(value, stdout, JSON_ENCODE_ANY);
}

void show_values(const char *prefix, json_t *values)
{
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value) {
        printf("%s%s=", prefix, name);
        show_value(value);
        putchar('\n');
    }
}

void show_checks(const json_t *status)
{
    size_t i;
    const json_t *check;
    json_array_foreach (json_object_get(status, "checks"), i, check)
        printf("%s: %s\n  %s\n", text_in(check, "severity"), text_in(check, "text"),
               text_in(check, "advice"));
}

void show_name(json_t *entry)
{
    puts(text_in(entry, "name"));
}

void show_names(const json_t *entries)
{
    size_t i;
    json_t *entry;
    json_array_foreach (entries, i, entry)
        show_name(entry);
}
