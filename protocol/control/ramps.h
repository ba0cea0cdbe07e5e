// Timed fades: a ramp moves one number along its fader's travel. commands_fade.c starts and
// steps them. Any thread.
#pragma once

#include "dsp/parameters/assign.h"
#include "protocol/control/values.h"

enum { GJ_LONGEST_RAMP_S = 3600 };

// Starts zeroed.
struct gj_ramp {
    bool running;
    bool stepping; // a step waits for its turn or its answer
    size_t filter; // the one that it began on
    double from, to;
    double start_s, length_s;
};

// A parameter's place among the ramps: lambda moves as its memory does.
size_t gj_ramp_row(const struct gj_parameter *parameter);

// The filter that a ramp of this target begins on.
size_t gj_ramp_filter(const struct gj_target *target, const struct gj_values *values);

// `progress` runs from 0 to 1.
double gj_ramp_value(const struct gj_ramp *ramp, size_t row, double progress, double rate,
                     bool round);

// The parameters that the change names, less those of a filter other than their ramp's.
gj_parameter_set gj_ramps_overruled(const struct gj_ramp *ramps, const json_t *change,
                                    const struct gj_values *changed);
