// The value of every parameter. Any thread.
//
// `filter` is a place in gj_filters, which a global parameter ignores. `rate` is the sample rate in
// Hz. As a number, a switch is 0 or 1 and a choice is its index.
#pragma once

#include "dsp/parameters/parameters.h"

// Plain data, copied by assignment.
struct gj_values {
    struct gj_settings globals;               // its `tuning` is not used
    struct gj_tuning tunings[GJ_MAX_FILTERS]; // in the order of gj_filters
    bool bypass_is_held;                      // for a comparison, and so not to be saved
    // While the beam is locked on a talker: the beam to go back to, which is the one to be saved.
    struct {
        bool waiting;
        double steer_deg, width_deg;
    } free_beam;
    // The microphones tell front from back, so angles may be set all the way round. Not saved.
    // Angles are kept as they were given, since such microphones may come back, and are read as
    // they act.
    bool round;
};

struct gj_values gj_values_default(void);

// What the driver is to run.
struct gj_settings gj_values_settings(const struct gj_values *values);

// Brings the beam within the reach of microphones in a line, which hear behind as in front.
GJ_REALTIME void gj_settings_fold_beam(struct gj_settings *settings);

// The values with the beam no longer locked.
struct gj_values gj_values_unlocked(const struct gj_values *values);

// The running filter's place, its tuning, and the rate in Hz at which it works.
size_t gj_values_filter(const struct gj_values *values);
struct gj_tuning *gj_values_tuning(struct gj_values *values);
double gj_values_filter_rate(const struct gj_values *values, double rate);

// The running filter's value, as it acts. Not for text.
double gj_values_number(const struct gj_values *values, const struct gj_parameter *parameter,
                        double rate);

// Its default. Lambda's is the default memory, at the rate that the filter has now.
double gj_values_default_number(const struct gj_values *values,
                                const struct gj_parameter *parameter, double rate);

// Any filter's value as it is kept, which for lambda is memory_ms. Storing checks nothing.
double gj_values_stored(const struct gj_values *values, const struct gj_parameter *parameter,
                        size_t filter);
void gj_values_store(struct gj_values *values, const struct gj_parameter *parameter, size_t filter,
                     double number);

// The same for text.
const char *gj_values_text(const struct gj_values *values, const struct gj_parameter *parameter,
                           size_t filter);
void gj_values_store_text(struct gj_values *values, const struct gj_parameter *parameter,
                          size_t filter, const char *text);

bool gj_values_alike(const struct gj_values *a, const struct gj_values *b,
                     const struct gj_parameter *parameter, size_t filter);

// The global values and the running filter's that differ. A change of filter changes all of its.
gj_parameter_set gj_values_differences(const struct gj_values *before, double rate_before,
                                       const struct gj_values *after, double rate_after);
