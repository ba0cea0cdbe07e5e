// The plug-ins and their ports, which are the same under both standards: the audio inputs, the
// audio outputs, the latency, and then a control for each global parameter.
#pragma once

#include "dsp/gjbeam.h"

#include <stdbool.h>

enum { N_VARIANTS = 4, MAX_AUDIO_PORTS = 5, MAX_CONTROLS = 32 };
enum { MAX_PORTS = MAX_AUDIO_PORTS + 1 + MAX_CONTROLS };

struct variant {
    const char *label, *uri, *name;
    size_t n_microphones, n_feeds, n_outputs; // in the order of their ports
    const char *audio_ports[MAX_AUDIO_PORTS];
};

extern const struct variant variants[N_VARIANTS];

static inline size_t count_inputs(const struct variant *variant)
{
    return variant->n_microphones + variant->n_feeds;
}

static inline size_t latency_port(const struct variant *variant)
{
    return count_inputs(variant) + variant->n_outputs;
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

// A control's range has no gaps, so it reaches up to a 0 that means off.
static inline double control_most(const struct gjbeam_parameter *parameter)
{
    return parameter->flags & GJBEAM_ZERO_IS_OFF ? 0 : parameter->most;
}
