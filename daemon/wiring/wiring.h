// The daemon's own ports, and which ports of other programs the user wishes them connected to.
// Plain data.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>

// After the daemon's name, it makes that of the virtual microphone.
#define MICROPHONE_SUFFIX "-voice"

enum { PORT_NAME_SIZE = 320, MAX_OUTPUTS = 16 };

enum own_port {
    PORT_IN_1,
    PORT_IN_2,
    PORT_OUT,
    PORT_NOISE,
    PORT_SPEAKER_1,
    PORT_SPEAKER_2,
    N_OWN_PORTS
};

extern const char *const own_port_names[N_OWN_PORTS];

static inline bool own_port_gives(enum own_port port)
{
    return port == PORT_OUT || port == PORT_NOISE;
}

enum wiring_side { WIRING_INPUTS, WIRING_OUTPUTS, WIRING_SPEAKERS, N_WIRING_SIDES };

// As in the protocol and the state file.
extern const char *const wiring_side_names[N_WIRING_SIDES];

enum wiring_side wiring_side_of(enum own_port port);

struct port_list {
    int count;
    char names[MAX_OUTPUTS][PORT_NAME_SIZE];
};

// The inputs and the speakers are one name or two, of which "" is none. With no names they are
// chosen automatically.
struct wiring {
    struct port_list sides[N_WIRING_SIDES];
    bool microphone; // offer the voice to the desktop as a source
    bool fallback;   // while the picked inputs are away, others may stand in
};

// What the user has just picked, which overrules whatever was patched by hand.
struct picks {
    bool ports[N_OWN_PORTS];  // connect it anew, and to nothing else
    struct port_list outputs; // connect these anew if the wiring has them, and else cut them
};

void picks_add_side(struct picks *picks, enum wiring_side side);

bool port_is_of(const char *port, const char *client_name);

bool port_list_equal(const struct port_list *a, const struct port_list *b);

// "" past the end.
const char *port_list_name(const struct port_list *list, int index);

bool port_list_add(struct port_list *list, const char *name, struct gj_error *error);

// As gj_port_names_split.
bool port_list_add_text(struct port_list *list, const char *text, struct gj_error *error);

// Replaces the list with an array of names, or else leaves it alone. A null keeps the name that is
// in its place.
bool port_list_from_json(struct port_list *list, enum wiring_side side, const json_t *names,
                         struct gj_error *error);

json_t *port_list_to_json(const struct port_list *list);
