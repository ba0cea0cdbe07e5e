// The plug-ins and their ports, which are the same under both standards: the audio inputs, the
// audio outputs, the latency, and then a control for each global parameter.
#pragma once

#include "dsp/gjbeam.h"

#include <stdbool.h>

enum { N_VARIANTS = 3, MAX_AUDIO_PORTS = 5, MAX_CONTROLS = 32 };
enum { N_MICROPHONES = 2, MAX_PORTS = MAX_AUDIO_PORTS + 1 + MAX_CONTROLS };

struct variant {
    const char *label, *uri, *name;
    size_t n_inputs, n_outputs; // inputs beyond the microphones are the loudspeakers' feeds
    const char *audio_ports[MAX_AUDIO_PORTS];
};

extern const struct variant variants[N_VARIANTS];

static inline size_t latency_port(const struct variant *variant)
{
    return variant->n_inputs + variant->n_outputs;
}

static inline size_t first_control_port(const struct variant *variant)
{
    return latency_port(variant) + 1;
}

struct controls {
    size_t count;
    struct gjbeam_parameter parameters[MAX_CONTROLS];
};

void controls_list(struct controls *controls);
