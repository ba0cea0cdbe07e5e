// The OSC address space, which derives from the tables of parameters and meters, and the values
// that can be read in it. Control thread only.
#pragma once

#include "protocol/control/control.h"
#include "protocol/control/meter_reading.h"

#define GJ_OSC_ROOT "/gjbeam"

enum gj_osc_kind {
    GJ_OSC_VALUE,
    GJ_OSC_FADER,
    GJ_OSC_INDEX,
    GJ_OSC_METER,
    // From here on they are actions, which no pattern matches.
    GJ_OSC_PRESETS,
    GJ_OSC_PRESET_LOAD,
    GJ_OSC_PRESET_SAVE,
    GJ_OSC_PRESET_DELETE,
    GJ_OSC_RESET,
    GJ_OSC_AIM,
    GJ_OSC_SUBSCRIBE,
    GJ_OSC_UNSUBSCRIBE,
};

struct gj_osc_node {
    char address[64];
    enum gj_osc_kind kind;
    const char *help;
    const struct gj_parameter *parameter; // of a value, a fader or an index
    const struct gj_meter *meter;
};

enum { GJ_OSC_MAX_NODES = 2 * GJ_MAX_PARAMETERS + GJ_METER_COUNT + GJ_OSC_UNSUBSCRIBE };

struct gj_osc_space {
    struct gj_control *control;
    struct gj_osc_node nodes[GJ_OSC_MAX_NODES];
    size_t n_nodes;
    struct gj_meter_reading reading;
    double reading_expires_s;
};

void gj_osc_space_init(struct gj_osc_space *space, struct gj_control *control);

void gj_osc_space_keep_reading(struct gj_osc_space *space, const struct gj_meter_reading *reading);

// Finds the nodes of an address or a pattern, and returns how many; if none, with a suggestion.
size_t gj_osc_space_match(const struct gj_osc_space *space, const char *address,
                          const struct gj_osc_node *matches[GJ_OSC_MAX_NODES],
                          struct gj_error *error);

// The arguments that answer a query. NULL, with the cause, if the node has no value now.
json_t *gj_osc_space_read(const struct gj_osc_space *space, const struct gj_osc_node *node,
                          struct gj_error *error);
