#include "daemon/wiring/wiring.h"

#include "dsp/parameters/arrays.h"
#include "protocol/control/port_names.h"
#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *const own_port_names[N_OWN_PORTS] = {"in_1",      "in_2",      "out",  "noise",
                                                 "speaker_1", "speaker_2", "in_3", "in_4",
                                                 "in_5",      "in_6",      "in_7", "in_8"};

const char *const wiring_side_names[N_WIRING_SIDES] = {"inputs", "outputs", "speakers"};

bool wiring_set_array(struct wiring *wiring, const char *text, struct gj_error *error)
{
    const bool unset = !text[0] || strcasecmp(text, "auto") == 0 || strcasecmp(text, "none") == 0;
    if (!unset && !gj_array_parse(text, &(struct gj_array){0}, error))
        return false;
    gj_text_trim(wiring->array, sizeof wiring->array, unset ? "" : text);
    return true;
}

int wiring_count_array(const struct wiring *wiring)
{
    struct gj_array array = {0};
    if (wiring->array[0])
        gj_array_parse(wiring->array, &array, &(struct gj_error){0});
    return array.geometry.count;
}

bool wiring_check_array(const struct wiring *wiring, struct gj_error *error)
{
    const struct port_list *inputs = &wiring->sides[WIRING_INPUTS];
    const int count = wiring_count_array(wiring);
    const bool lone = count == 1 && inputs->count == 2 && !inputs->names[1][0];
    return !count || lone || !port_list_names_any(inputs) ||
           gj_array_check_count(&(struct gj_array){.geometry.count = count}, inputs->count, error);
}

bool port_list_names_any(const struct port_list *list)
{
    bool any = false;
    for (int i = 0; i < list->count; i++)
        any |= list->names[i][0] != '\0';
    return any;
}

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
    if (side == WIRING_INPUTS && read.count > GJ_MOST_MICROPHONES)
        return gj_fail(error, "the inputs must be up to %d ports", GJ_MOST_MICROPHONES);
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

void picks_add_side(struct picks *picks, enum wiring_side side)
{
    for (enum own_port port = 0; port < N_OWN_PORTS; port++)
        picks->ports[port] |= port != PORT_NOISE && wiring_side_of(port) == side;
}

enum wiring_side wiring_side_of(enum own_port port)
{
    if (port == PORT_SPEAKER_1 || port == PORT_SPEAKER_2)
        return WIRING_SPEAKERS;
    return own_port_gives(port) ? WIRING_OUTPUTS : WIRING_INPUTS;
}
