#include "daemon/wiring/wiring.h"

#include "protocol/control/port_names.h"
#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

const char *const own_port_names[N_OWN_PORTS] = {"in_1",  "in_2",      "out",
                                                 "noise", "speaker_1", "speaker_2"};

const char *const wiring_side_names[N_WIRING_SIDES] = {"inputs", "outputs", "speakers"};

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

bool port_list_add_text(struct port_list *list, const char *text, struct gj_error *error)
{
    json_t *names = json_array();
    bool good = gj_port_names_split(names, text, error);
    for (size_t i = 0; good && i < json_array_size(names); i++)
        good = add_name(list, json_string_value(json_array_get(names, i)), error);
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
        const char *name = json_string_value(json_array_get(names, i));
        if (!name || (side == WIRING_OUTPUTS && !name[0]))
            return gj_fail(error, "the ports must be a list of names");
        if (!add_name(&read, name, error))
            return false;
    }
    if (side == WIRING_INPUTS && read.count != 0 && read.count != 2)
        return gj_fail(error, "the inputs must be two ports");
    if (side == WIRING_SPEAKERS && read.count > 2)
        return gj_fail(error, "the speakers must be one port or two");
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

enum wiring_side wiring_side_of(enum own_port port)
{
    return port == PORT_IN_1 || port == PORT_IN_2 ? WIRING_INPUTS
           : own_port_gives(port)                 ? WIRING_OUTPUTS
                                                  : WIRING_SPEAKERS;
}
