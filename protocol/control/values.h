// The value of every parameter, and changes to them. Any thread.
//
// A change is a JSON object, {NAME: VALUE, ...}. A per-filter NAME addresses the running filter or
// the one that the same change selects, and FILTER.NAME any filter. A value may be given as text.
#pragma once

#include "protocol/control/parameters.h"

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

// The running filter's value as a number: a switch is 0 or 1, a choice its index. Not for text.
double gj_values_number(const struct gj_values *values, const struct gj_parameter *parameter,
                        double rate);

// The parameters that gj_values_current shows differently. A change of filter changes all of its.
gj_parameter_set gj_values_differences(const struct gj_values *before, double rate_before,
                                       const struct gj_values *after, double rate_after);

// Adds every filter's values and the global ones to a change, but for those that have one of
// `skipped_flags` and those that are the same in `base`, which may be NULL.
void gj_values_collect(json_t *change, const struct gj_values *values, const struct gj_values *base,
                       unsigned skipped_flags);

// The place of a parameter's value; a global one ignores `filter`. For lambda it is memory_ms.
void *gj_values_field(struct gj_values *values, const struct gj_parameter *parameter,
                      size_t filter);

// The running filter's place in gj_filters.
size_t gj_values_filter(const struct gj_values *values);

// The rate in Hz at which the running filter works.
double gj_values_filter_rate(const struct gj_values *values, double rate);
