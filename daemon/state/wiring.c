#include "daemon/state/wiring.h"

#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

bool port_list_equal(const struct port_list *a, const struct port_list *b)
{
    bool equal = a->count == b->count;
    for (int i = 0; i < a->count && equal; i++)
        equal = strcmp(a->names[i], b->names[i]) == 0;
    return equal;
}

static bool add_name(struct port_list *list, const char *name, struct gj_error *error)
{
    if (list->count == MAX_OUTPUTS)
        return gj_fail(error, "there may be at most %d ports", MAX_OUTPUTS);
    if (strlen(name) >= PORT_NAME_SIZE || !gj_text_printable(name))
        return gj_fail(error, "a port's name must be printable, and under %d bytes",
                       PORT_NAME_SIZE);
    if (name[0] && !strchr(name, ':'))
        return gj_fail(error, "'%s' is not a port's name, such as system:capture_1", name);
    snprintf(list->names[list->count++], PORT_NAME_SIZE, "%s", name);
    return true;
}

// A name ends at the first comma after its colon, provided that another name follows.
static size_t first_name_length(const char *text)
{
    const char *colon = strchr(text, ':');
    for (const char *comma = colon; comma && (comma = strchr(comma + 1, ','));)
        if (comma[1 + strcspn(comma + 1, ",:")] == ':')
            return comma - text;
    return strlen(text);
}

bool port_list_add_text(struct port_list *list, const char *text, struct gj_error *error)
{
    while (*text) {
        const size_t length = first_name_length(text);
        char spaced[PORT_NAME_SIZE + 1], name[sizeof spaced];
        snprintf(spaced, sizeof spaced, "%.*s", (int)length, text);
        gj_text_trim(name, sizeof name, spaced);
        if (!add_name(list, name, error))
            return false;
        text += length + (text[length] == ',');
    }
    return true;
}

bool port_list_from_json(struct port_list *list, enum wiring_side side, const json_t *names,
                         struct gj_error *error)
{
    struct port_list read = {0};
    if (!json_is_array(names))
        return gj_fail(error, "the ports must be a list of names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || (side == WIRING_OUTPUTS && !name[0]))
            return gj_fail(error, "the ports must be a list of names");
        if (!add_name(&read, name, error))
            return false;
    }
    if (side == WIRING_INPUTS && read.count != 0 && read.count != 2)
        return gj_fail(error, "the inputs must be two ports");
    *list = read;
    return true;
}

json_t *port_list_to_json(const struct port_list *list)
{
    json_t *names = json_array();
    for (int i = 0; i < list->count; i++)
        json_array_append_new(names, json_string(list->names[i]));
    return names;
}

bool port_names_have(const json_t *names, const char *name)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (strcmp(json_string_value(json_array_get(names, i)), name) == 0)
            return true;
    return false;
}

static bool same_device(const char *a, const char *b)
{
    const char *colon = strrchr(a, ':');
    return colon && strncmp(a, b, colon - a + 1) == 0;
}

static bool choose_among(const struct capture_port *ports, size_t n_ports, bool usb_only,
                         struct port_list *inputs)
{
    for (size_t first = 0; first < n_ports; first++) {
        if (usb_only && !ports[first].usb)
            continue;
        for (size_t second = first + 1; second < n_ports; second++) {
            if (!same_device(ports[first].name, ports[second].name))
                continue;
            inputs->count = 2;
            snprintf(inputs->names[0], PORT_NAME_SIZE, "%s", ports[first].name);
            snprintf(inputs->names[1], PORT_NAME_SIZE, "%s", ports[second].name);
            return true;
        }
    }
    return false;
}

bool wiring_choose_inputs(const struct capture_port *ports, size_t n_ports,
                          struct port_list *inputs)
{
    return choose_among(ports, n_ports, true, inputs) ||
           choose_among(ports, n_ports, false, inputs);
}
