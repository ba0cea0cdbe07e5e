// The value of every parameter, and changes to them. Any thread.
//
// A change is a JSON object, {NAME: VALUE, ...}. A per-filter NAME addresses the running filter or
// the one that the same change selects, and FILTER.NAME any filter. A value may be given as text.
#pragma once

#include "protocol/parameters.h"

#include <jansson.h>

// Plain data, copied by assignment.
struct gj_values {
    struct gj_settings globals;               // its `tuning` is not used
    struct gj_tuning tunings[GJ_MAX_FILTERS]; // in the order of gj_filters
};

struct gj_values gj_values_default(void);

// What the engine is to run.
struct gj_settings gj_values_settings(const struct gj_values *values);

// Applies the whole change, in whatever order it comes, or else nothing. `rate` is the sample rate
// in Hz, which turns lambda into a time.
bool gj_values_apply(struct gj_values *values, const json_t *change, double rate,
                     struct gj_error *error);

// Adds "NAME=VALUE" to a change, in place of any earlier value. Checks the name alone.
bool gj_change_add_text(json_t *change, const char *assignment, struct gj_error *error);

// The two above, for all the arguments of --set at once.
bool gj_values_apply_texts(struct gj_values *values, const char *const *assignments, size_t count,
                           double rate, struct gj_error *error);

// For saved state: the change that leads from the defaults to these values, at any sample rate.
json_t *gj_values_to_json(const struct gj_values *values);

// The global values and the running filter's, as the `get` call returns them.
json_t *gj_values_current(const struct gj_values *values, double rate);
