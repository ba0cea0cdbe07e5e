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

bool is_set(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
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

// The peers of one of the daemon's ports, which JACK adds up if they are several.
static void show_peers(const json_t *connected, const char *port, const char *between)
{
    const json_t *peers = json_object_get(connected, port);
    for (size_t i = 0; i < json_array_size(peers); i++)
        printf("%s%s", i ? between : "", json_string_value(json_array_get(peers, i)));
    if (json_array_size(peers) == 0)
        fputs("none", stdout);
}

// The ports KIND_1 to KIND_COUNT.
static void show_side(const char *label, const json_t *connected, const char *kind, int count,
                      bool automatic)
{
    printf("%-11s", label);
    for (int i = 0; i < count; i++) {
        char port[32];
        snprintf(port, sizeof port, "%s_%d", kind, i + 1);
        fputs(i ? ", " : "", stdout);
        show_peers(connected, port, " + ");
    }
    puts(automatic ? " (automatic)" : "");
}

void show_wiring(const json_t *status)
{
    const json_t *wiring = json_object_get(status, "wiring");
    const json_t *connected = json_object_get(wiring, "connected");
    const json_t *microphone = json_object_get(status, "microphone");
    const char *array = text_in(json_object_get(status, "array"), "running");
    if (is_set(status, "demo"))
        puts("Inputs     the demo's simulated room");
    else
        show_side("Inputs", connected, "in", (int)number_in(wiring, "microphones"),
                  is_set(wiring, "automatic"));
    if (array[0])
        printf("Array      %s\n", array);
    if (json_array_size(json_object_get(connected, "speaker_1")) > 0 ||
        json_array_size(json_object_get(connected, "speaker_2")) > 0)
        show_side("Speakers", connected, "speaker", 2, false);
    fputs("Outputs    ", stdout);
    show_peers(connected, "out", ", ");
    putchar('\n');
    if (is_set(microphone, "on") && is_set(microphone, "available"))
        printf("Microphone %s%s\n", text_in(microphone, "name"),
               is_set(microphone, "in_use") ? ", in use" : "");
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
