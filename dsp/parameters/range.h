// The span of a numeric parameter under one filter, and a fader's travel along it. Any thread.
#pragma once

#include "dsp/parameters/parameters.h"

struct gj_range {
    const struct gj_parameter *parameter;
    double least, most; // memory_ms may also be 0
    // Where a logarithmic fader starts and ends. For lambda these are times, as for memory_ms.
    double fader_least, fader_most;
    double filter_rate;
};

// `round` is whether the microphones tell front from back.
struct gj_range gj_range_of(const struct gj_parameter *parameter, const struct gj_filter *filter,
                            double filter_rate, bool round);

// `position` is from 0 to 1.
double gj_range_value_at(const struct gj_range *range, double position);
double gj_range_position_of(const struct gj_range *range, double value);

// Rounded so that a lambda of up to 15 digits comes back as it was given.
double gj_lambda_of_memory(double memory_ms, double filter_rate);
double gj_memory_of_lambda(double lambda, double filter_rate);
