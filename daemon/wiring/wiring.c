#include "daemon/wiring/wiring.h"

#include "protocol/control/port_names.h"
#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

const char *const own_port_names[N_OWN_PORTS] = {"in_1",  "in_2",      "out",
                                                 "noise", "speaker_1", "speaker_2"};

const char *const wiring_side_names[N_WIRING_SIDES] = {"inputs", "outputs", "speakers"};

bool port_is_of(const char *port, const char *client_name)
{
    const size_t length = strlen(client_name);
    return strncmp(port, client_name, length) == 0 && port[length] == ':';
}

bool port_list_equal(const struct port_list *a, const struct port_list *b)
{
    bool equal = a->count == b->count;
    for (int i = 0; i < a->count && equal; i++)
        equal = strcmp(a->names[i], b->names[i]) == 0;
    return equal;
}

bool port_list_add(struct port_list *list, const char *name, struct gj_error *error)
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

bool port_list_add_text(struct port_list *list, const char *text, struct gj_error *error)
{
    json_t *names = json_array();
    bool good = gj_port_names_split(names, text, error);
    for (size_t i = 0; good && i < json_array_size(names); i++)
        good = port_list_add(list, json_string_value(json_array_get(names, i)), error);
    json_decref(names);
    return good;
}

bool port_list_from_json(struct port_list *list, enum wiring_side side, const json_t *names,
                         struct gj_error *error)
{
    struct port_list read = {0};
    if (!json_is_array(names))
        return gj_fail(error, "the ports must be a list of names");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const json_t *item = json_array_get(names, i);
        const char *name =
            json_is_null(item) ? port_list_name(list, (int)i) : json_string_value(item);
        if (!name || (side == WIRING_OUTPUTS && !name[0]))
            return gj_fail(error, "the ports must be a list of names");
        if (!port_list_add(&read, name, error))
            return false;
    }
    if (side != WIRING_OUTPUTS && read.count > 2)
        return gj_fail(error, "the %s must be one port or two", wiring_side_names[side]);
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

const char *port_list_name(const struct port_list *list, int index)
{
    return index < list->count ? list->names[index] : "";
}

void picks_add_side(struct picks *picks, enum wiring_side side)
{
    for (enum own_port port = 0; port < N_OWN_PORTS; port++)
        picks->ports[port] |= port != PORT_NOISE && wiring_side_of(port) == side;
}

enum wiring_side wiring_side_of(enum own_port port)
{
    return port == PORT_IN_1 || port == PORT_IN_2 ? WIRING_INPUTS
           : own_port_gives(port)                 ? WIRING_OUTPUTS
                                                  : WIRING_SPEAKERS;
}
