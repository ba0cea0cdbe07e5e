// A trained set of weights, with the settings under which they mean something. A canceller starts
// from one, and keeps it as it is under `freeze`.
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/settings.h"

#include <stddef.h>

struct gj_weights {
    const struct gj_filter *filter;
    // Only its shape counts: taps, order, odd_only, bias, hidden, preemphasis and rate.
    struct gj_tuning tuning;
    bool condition;
    double rate;   // of the filter, in Hz
    int lookahead; // taps that come before the sample being estimated
    size_t count;
    double values[];
};

// Zeroed, but for `count`. NULL if out of memory.
struct gj_weights *gj_weights_create(size_t count);

// Accepts NULL.
void gj_weights_destroy(struct gj_weights *weights);

// How many weights a filter has under this tuning; 0 if it cannot be trained.
size_t gj_weights_count(const struct gj_filter *filter, const struct gj_tuning *tuning);

// Gives a tuning of the set's filter the shape of the set.
void gj_weights_shape(const struct gj_weights *weights, struct gj_tuning *tuning);

// Fails, naming the setting to change, unless the set suits these settings at this engine rate.
// gj_canceller_create makes this check itself.
bool gj_weights_check(const struct gj_weights *weights, const struct gj_settings *settings,
                      double rate, struct gj_error *error);
