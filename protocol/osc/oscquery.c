#include "protocol/osc/oscquery.h"

#include "protocol/control/describe.h"

#include <stdio.h>
#include <string.h>

enum { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE, ACCESS_BOTH };

static const char *const attributes[] = {"FULL_PATH", "CONTENTS", "TYPE",       "ACCESS",
                                         "VALUE",     "RANGE",    "DESCRIPTION"};

enum { N_ATTRIBUTES = sizeof attributes / sizeof attributes[0] };

static int access_of(const struct gj_osc_node *node)
{
    if (node->kind < GJ_OSC_METER)
        return node->parameter->flags & GJ_PARAMETER_NAMES_FILE ? ACCESS_READ : ACCESS_BOTH;
    if (node->kind == GJ_OSC_PRESET_LOAD)
        return ACCESS_BOTH;
    return node->kind < GJ_OSC_PRESET_LOAD ? ACCESS_READ : ACCESS_WRITE;
}

static json_t *repeated(char first, char rest, size_t count)
{
    char types[128] = "";
    memset(types, rest, count < sizeof types ? count : sizeof types - 1);
    types[0] = first;
    return json_string(types);
}

// A switch is announced as T, so that a controller draws a toggle for it.
static json_t *type_of(const struct gj_osc_node *node, const json_t *value)
{
    static const char parameter_types[] = {
        [GJ_NUMBER] = 'f', [GJ_INTEGER] = 'i', [GJ_SWITCH] = 'T',
        [GJ_CHOICE] = 's', [GJ_TEXT] = 's',
    };
    switch (node->kind) {
    case GJ_OSC_VALUE:
        return json_stringn(&parameter_types[node->parameter->type], 1);
    case GJ_OSC_FADER:
        return json_string("f");
    case GJ_OSC_METER: {
        const size_t count = value ? json_array_size(value) : (size_t)node->meter->count;
        return node->meter->is_flag ? repeated('T', 'T', count) : repeated('f', 'f', count);
    }
    case GJ_OSC_PRESETS:
        return repeated('s', 's', json_array_size(value));
    case GJ_OSC_CHECKS:
        return repeated('i', 's', json_array_size(value));
    case GJ_OSC_HEALTH:
        return json_string("ss");
    case GJ_OSC_FADE:
        return json_string("ff");
    case GJ_OSC_TALKING:
    case GJ_OSC_PRESET_MODIFIED:
        return json_string("T");
    case GJ_OSC_INDEX:
    case GJ_OSC_SUBSCRIBE:
    case GJ_OSC_UNSUBSCRIBE:
        return json_string("i");
    case GJ_OSC_RESET:
    case GJ_OSC_AIM:
    case GJ_OSC_LOCK:
    case GJ_OSC_FREE:
        return json_string("N");
    default:
        return json_string("s");
    }
}

static int last_choice(const struct gj_parameter *parameter)
{
    int last = 0;
    while (gj_parameter_choice(parameter, last + 1))
        last++;
    return last;
}

// NULL if it has none.
static json_t *range_of(const struct gj_osc_space *space, const struct gj_osc_node *node)
{
    const struct gj_control *control = space->control;
    if (node->kind == GJ_OSC_PRESET_LOAD)
        return json_pack("[{so}]", "VALS", gj_osc_space_preset_names(space));
    if (node->kind == GJ_OSC_FADER || node->kind == GJ_OSC_INDEX)
        return json_pack("[{si si}]", "MIN", 0, "MAX",
                         node->kind == GJ_OSC_FADER ? 1 : last_choice(node->parameter));
    if (node->kind != GJ_OSC_VALUE && node->kind != GJ_OSC_FADE)
        return NULL;
    json_t *entry = gj_describe_parameter(node->parameter, &control->values, control->rate, NULL);
    // A client would clamp a 0 that means off into the range.
    if (node->parameter->flags & GJ_PARAMETER_ZERO_IS_OFF)
        json_object_set_new(entry, "max", json_real(0));
    json_t *range = node->parameter->type == GJ_CHOICE
                        ? json_pack("[{sO}]", "VALS", json_object_get(entry, "choices"))
                        : json_pack("[{sO sO}]", "MIN", json_object_get(entry, "min"), "MAX",
                                    json_object_get(entry, "max"));
    json_decref(entry);
    if (range && node->kind == GJ_OSC_FADE)
        json_array_append_new(range, json_pack("{si si}", "MIN", 0, "MAX", GJ_LONGEST_RAMP_S));
    return range;
}

// The entry at `path`, with the containers on the way made if `make` is set. Borrowed.
static json_t *descend(json_t *entry, const char *path, bool make)
{
    for (const char *part = path + strspn(path, "/"); entry && *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)length, part);
        part += length;
        if (make && !json_object_get(entry, "CONTENTS"))
            json_object_set_new(entry, "CONTENTS", json_object());
        json_t *contents = json_object_get(entry, "CONTENTS");
        if (make && !json_object_get(contents, name))
            json_object_set_new(contents, name,
                                json_pack("{ss# si}", "FULL_PATH", path, (int)(part - path),
                                          "ACCESS", ACCESS_NONE));
        entry = json_object_get(contents, name);
    }
    return entry;
}

// Controllers take an address with children for a folder, and offer no way to send to it.
static bool has_children(const struct gj_osc_space *space, size_t place)
{
    const char *address = space->nodes[place].address;
    const char *next = place + 1 < space->n_nodes ? space->nodes[place + 1].address : "";
    return strncmp(next, address, strlen(address)) == 0 && next[strlen(address)] == '/';
}

static json_t *build_tree(const struct gj_osc_space *space)
{
    json_t *root = json_pack("{ss si}", "FULL_PATH", "/", "ACCESS", ACCESS_NONE);
    for (size_t i = 0; i < space->n_nodes; i++) {
        if (has_children(space, i))
            continue;
        const struct gj_osc_node *node = &space->nodes[i];
        struct gj_error ignored;
        json_t *value = gj_osc_space_read(space, node, &ignored);
        json_t *type = type_of(node, value);
        json_object_update_new(descend(root, node->address, true),
                               json_pack("{ss si so so* so*}", "DESCRIPTION", node->help, "ACCESS",
                                         access_of(node), "TYPE", type, "VALUE", value, "RANGE",
                                         range_of(space, node)));
    }
    return root;
}

static json_t *host_info(const char *name, int osc_port)
{
    return json_pack("{ss si ss s{sb sb sb sb}}", "NAME", name, "OSC_PORT", osc_port,
                     "OSC_TRANSPORT", "UDP", "EXTENSIONS", "ACCESS", true, "VALUE", true, "RANGE",
                     true, "DESCRIPTION", true);
}

static bool is_attribute(const char *name)
{
    for (size_t i = 0; i < N_ATTRIBUTES; i++)
        if (strcmp(attributes[i], name) == 0)
            return true;
    return false;
}

json_t *gj_oscquery_get(const struct gj_osc_space *space, const char *path, const char *attribute,
                        int osc_port, int *http_status)
{
    *http_status = 200;
    if (strcmp(attribute, "HOST_INFO") == 0)
        return host_info(space->root + 1, osc_port);
    if (*attribute && !is_attribute(attribute)) {
        *http_status = 400;
        return NULL;
    }
    json_t *root = build_tree(space);
    json_t *entry = descend(root, path, false);
    json_t *answer = *attribute ? json_pack("{sO}", attribute, json_object_get(entry, attribute))
                                : json_incref(entry);
    if (!answer)
        *http_status = entry ? 204 : 404;
    json_decref(root);
    return answer;
}
