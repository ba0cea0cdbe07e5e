// The parameters' values in JSON, and changes to them. Any thread.
//
// A change is a JSON object, {NAME: VALUE, ...}. Its names are those of dsp/parameters/assign.h.
// A value may be given as text.
#pragma once

#include "dsp/parameters/value_set.h"

#include <jansson.h>

// Applies the whole change, in whatever order it comes, or else nothing. `rate` is the sample rate
// in Hz, which turns lambda into a time.
bool gj_values_apply(struct gj_values *values, const json_t *change, double rate,
                     struct gj_error *error);

// The same for a preset or saved settings, whose angles may have been set on any microphones.
bool gj_values_apply_stored(struct gj_values *values, const json_t *change, double rate,
                            struct gj_error *error);

// Adds "NAME=VALUE" to a change, in place of any earlier value. Checks the name alone.
bool gj_change_add_text(json_t *change, const char *assignment, struct gj_error *error);

// The two above, for all the arguments of --set at once.
bool gj_values_apply_texts(struct gj_values *values, const char *const *assignments, size_t count,
                           double rate, struct gj_error *error);

// Checks a change against the defaults, and returns it in the form that is stored: every name with
// its filter, every value in its own type, and memory_ms for lambda.
json_t *gj_change_canonical(const json_t *change, double rate, struct gj_error *error);

// For saved state: the change that leads from the defaults to these values, at any sample rate.
json_t *gj_values_to_json(const struct gj_values *values);

// The global values and the running filter's, as the `get` call returns them.
json_t *gj_values_current(const struct gj_values *values, double rate);
json_t *gj_values_some(const struct gj_values *values, gj_parameter_set set, double rate);

// One of those; NULL if the running filter lacks it.
json_t *gj_values_get(const struct gj_values *values, const struct gj_parameter *parameter,
                      double rate);

// Adds the value that NAME or FILTER.NAME addresses to an object.
bool gj_values_add_named(json_t *to, const struct gj_values *values, const char *key, double rate,
                         struct gj_error *error);

// Adds every filter's values and the global ones to a change, but for those that have one of
// `skipped_flags` and those that are the same in `base`, which may be NULL.
void gj_values_collect(json_t *change, const struct gj_values *values, const struct gj_values *base,
                       unsigned skipped_flags);

// Adds one value to a change, under its full name.
void gj_values_collect_one(json_t *change, const struct gj_values *values,
                           const struct gj_parameter *parameter, size_t filter);
