// Timed fades: a ramp moves one number along its fader's travel, by ordinary changes. Control
// thread only.
#pragma once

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

struct gj_control;

// Takes a step of each ramp. False once none is running.
bool gj_ramps_advance(struct gj_control *control);

// The parameters that the change names, less those of a filter other than their ramp's.
gj_parameter_set gj_ramps_overruled(const struct gj_ramp *ramps, const json_t *change,
                                    const struct gj_values *changed);
