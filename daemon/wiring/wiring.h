// The daemon's own ports, and which ports of other programs the user wishes them connected to.
// Plain data.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/error.h"

#include <jansson.h>

// After the daemon's name, it makes that of the virtual microphone.
#define MICROPHONE_SUFFIX "-voice"

enum { PORT_NAME_SIZE = 320, MAX_OUTPUTS = 16, ARRAY_TEXT_SIZE = 512 };

enum own_port {
    PORT_IN_1,
    PORT_IN_2,
    PORT_OUT,
    PORT_NOISE,
    PORT_SPEAKER_1,
    PORT_SPEAKER_2,
    PORT_IN_3, // from here on, only as many exist as an array needs
    N_OWN_PORTS = PORT_IN_3 + GJ_MOST_MICROPHONES - 2
};

extern const char *const own_port_names[N_OWN_PORTS];

// Counted from 0.
static inline enum own_port input_port(int input)
{
    return input < 2 ? PORT_IN_1 + input : PORT_IN_3 + input - 2;
}

// With that many inputs, which are at least two.
static inline int count_own_ports(int n_inputs)
{
    return PORT_IN_3 + n_inputs - 2;
}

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

// The inputs are up to eight names and the speakers up to two, of which "" is none. With no names
// they are chosen automatically.
struct wiring {
    struct port_list sides[N_WIRING_SIDES];
    char array[ARRAY_TEXT_SIZE]; // where the microphones are; "" leaves it to the device's name
    bool microphone;             // offer the voice to the desktop as a source
    bool fallback;               // while the picked inputs are away, others may stand in
};

// What the user has just picked, which overrules whatever was patched by hand.
struct picks {
    bool ports[N_OWN_PORTS];  // connect it anew, and to nothing else
    struct port_list outputs; // connect these anew if the wiring has them, and else cut them
};

void picks_add_side(struct picks *picks, enum wiring_side side);

// Takes an array's text, or "", "auto" or "none"; or else leaves the wiring alone.
bool wiring_set_array(struct wiring *wiring, const char *text, struct gj_error *error);

// How many microphones its array has; 0 if it has none.
int wiring_count_array(const struct wiring *wiring);

// Fails if it names inputs, and an array of another number.
bool wiring_check_array(const struct wiring *wiring, struct gj_error *error);

bool port_is_of(const char *port, const char *client_name);

bool port_list_names_any(const struct port_list *list);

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
