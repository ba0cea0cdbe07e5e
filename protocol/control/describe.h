// The parameter table as JSON, for clients that build their controls from it. Any thread.
#pragma once

#include "dsp/base/geometry.h"
#include "protocol/control/values.h"

// The result of `describe`. `weights` is an array of the trained sets' names, or NULL.
json_t *gj_describe(const struct gj_values *values, double rate, const json_t *weights);

// One entry of its `parameters`.
json_t *gj_describe_parameter(const struct gj_parameter *parameter, const struct gj_values *values,
                              double rate, const json_t *weights);

// [[X, Y, Z], ...] in cm, or JSON's null if it has no microphones.
json_t *gj_describe_array(const struct gj_geometry *array);
