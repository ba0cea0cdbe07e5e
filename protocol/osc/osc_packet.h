// OSC on the wire. liblo reads and writes single messages; bundles are walked here, because its own
// server has no limit on their nesting or on the time for which it keeps them. Any thread.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>

enum {
    GJ_OSC_MAX_PACKET_BYTES = 8192,
    GJ_OSC_MAX_MESSAGES = 128,
    GJ_OSC_MAX_DEPTH = 4,
    GJ_OSC_MAX_ADDRESS = 128,
};

// The messages of a packet, in order. They point into it, and each starts with its address.
struct gj_osc_packet {
    struct gj_osc_message {
        const char *address;
        size_t size;
    } messages[GJ_OSC_MAX_MESSAGES];
    size_t n_messages;
};

bool gj_osc_packet_split(struct gj_osc_packet *packet, const void *bytes, size_t size,
                         struct gj_error *error);

// The arguments as an array of numbers, booleans and strings; nil and impulse are left out. A
// float becomes the shortest decimal that stands for it, so 0.999f is 0.999.
json_t *gj_osc_arguments(const struct gj_osc_message *message, struct gj_error *error);

// Writes such an array with the types f, i and s. Returns the size, or 0 if it does not fit.
size_t gj_osc_encode(unsigned char packet[GJ_OSC_MAX_PACKET_BYTES], const char *address,
                     const json_t *arguments);
