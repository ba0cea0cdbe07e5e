// The OSC address space, which derives from the tables of parameters and meters, and the values
// that can be read in it. Control thread only.
#pragma once

#include "protocol/control/control.h"
#include "protocol/control/meter_reading.h"

enum { GJ_OSC_ADDRESS_SIZE = 64 };

enum gj_osc_kind {
    GJ_OSC_VALUE,
    GJ_OSC_FADER,
    GJ_OSC_INDEX,
    GJ_OSC_METER,
    // From here on no pattern matches them.
    GJ_OSC_PRESETS,
    // These are states, which subscribers get when they change.
    GJ_OSC_TALKING,
    GJ_OSC_CHECKS,
    GJ_OSC_HEALTH,
    GJ_OSC_PRESET_MODIFIED,
    GJ_OSC_PRESET_LOAD,
    // The rest can only be sent.
    GJ_OSC_FADE,
    GJ_OSC_PRESET_SAVE,
    GJ_OSC_PRESET_DELETE,
    GJ_OSC_RESET,
    GJ_OSC_AIM,
    GJ_OSC_LOCK,
    GJ_OSC_FREE,
    GJ_OSC_SUBSCRIBE,
    GJ_OSC_UNSUBSCRIBE,
};

struct gj_osc_node {
    char address[GJ_OSC_ADDRESS_SIZE];
    enum gj_osc_kind kind;
    const char *help;
    const struct gj_parameter *parameter; // of a value, a fader, an index or a fade
    const struct gj_meter *meter;
};

enum { GJ_OSC_MAX_NODES = 3 * GJ_MAX_PARAMETERS + GJ_METER_COUNT + GJ_OSC_UNSUBSCRIBE };

static inline bool gj_osc_is_state(const struct gj_osc_node *node)
{
    return node->kind >= GJ_OSC_TALKING && node->kind <= GJ_OSC_PRESET_LOAD;
}

struct gj_osc_space {
    struct gj_control *control;
    char root[GJ_OSC_ADDRESS_SIZE / 2 + 1];
    struct gj_osc_node nodes[GJ_OSC_MAX_NODES];
    size_t n_nodes;
    struct gj_meter_reading reading;
    double reading_expires_s;
};

void gj_osc_space_init(struct gj_osc_space *space, struct gj_control *control);

// `root` is how every address starts, or empty for "/gjbeam". Nodes keep their places.
void gj_osc_space_set_root(struct gj_osc_space *space, const char *root);

void gj_osc_space_keep_reading(struct gj_osc_space *space, const struct gj_meter_reading *reading);

// Finds the nodes of an address or a pattern, and returns how many; if none, with a suggestion.
size_t gj_osc_space_match(const struct gj_osc_space *space, const char *address,
                          const struct gj_osc_node *matches[GJ_OSC_MAX_NODES],
                          struct gj_error *error);

// The arguments that answer a query. NULL, with the cause, if the node has no value now.
json_t *gj_osc_space_read(const struct gj_osc_space *space, const struct gj_osc_node *node,
                          struct gj_error *error);

json_t *gj_osc_space_preset_names(const struct gj_osc_space *space);
