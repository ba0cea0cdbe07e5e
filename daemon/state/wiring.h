// Which ports of other programs the daemon keeps connected, as the user wishes it. Plain data.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>

enum { PORT_NAME_SIZE = 320, MAX_OUTPUTS = 16 };

enum wiring_side { WIRING_INPUTS, WIRING_OUTPUTS, N_WIRING_SIDES };

struct port_list {
    int count;
    char names[MAX_OUTPUTS][PORT_NAME_SIZE];
};

// The inputs are two names, of which "" is none, or no names for the automatic choice.
struct wiring {
    struct port_list sides[N_WIRING_SIDES];
};

bool port_list_equal(const struct port_list *a, const struct port_list *b);

// Adds the names in "CLIENT:PORT, CLIENT:PORT". A name may itself hold commas.
bool port_list_add_text(struct port_list *list, const char *text, struct gj_error *error);

// Replaces the list with an array of names, or else leaves it alone.
bool port_list_from_json(struct port_list *list, enum wiring_side side, const json_t *names,
                         struct gj_error *error);

json_t *port_list_to_json(const struct port_list *list);

// `names` is an array of names, or NULL.
bool port_names_have(const json_t *names, const char *name);

// A port that records, in the server's order.
struct capture_port {
    const char *name;
    bool usb;
};

// The first two ports of one device, a USB one for choice. False if no device has two.
bool wiring_choose_inputs(const struct capture_port *ports, size_t n_ports,
                          struct port_list *inputs);
