// Checks values that are given by name, and stores them. Any thread.
//
// A per-filter NAME addresses the running filter or the one that is selected along with it, and
// FILTER.NAME any filter.
#pragma once

#include "dsp/parameters/decode.h"
#include "dsp/parameters/value_set.h"

enum { GJ_RUNNING_FILTER = -1 };

// What a name such as "mu" or "fir.mu" stands for.
struct gj_target {
    const struct gj_parameter *parameter;
    int filter; // a place in gj_filters, or GJ_RUNNING_FILTER
};

struct gj_assignment {
    const char *name;
    struct gj_given value;
};

bool gj_target_find(const char *name, struct gj_target *target, struct gj_error *error);

// Makes all the assignments, in whatever order they come, or else none. `rate` is the sample rate
// in Hz, which turns lambda into a time.
bool gj_values_assign(struct gj_values *values, const struct gj_assignment *assignments,
                      size_t count, double rate, struct gj_error *error);
