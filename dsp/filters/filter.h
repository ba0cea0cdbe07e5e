// The table of filters. A filter is one file that defines a struct gj_filter, and one row in
// table.c.
#pragma once

#include "dsp/base/delays.h"
#include "dsp/filters/canceller.h"

// The members of struct gj_tuning, as bits.
enum gj_tunable {
    GJ_TUNE_MEMORY = 1 << 0,
    GJ_TUNE_MU = 1 << 1,
    GJ_TUNE_RULE = 1 << 2,
    GJ_TUNE_TAPS = 1 << 3,
    GJ_TUNE_ORDER = 1 << 4,
    GJ_TUNE_ODD_ONLY = 1 << 5,
    GJ_TUNE_BIAS = 1 << 6,
    GJ_TUNE_HIDDEN = 1 << 7,
    GJ_TUNE_DENSITY = 1 << 8,
    GJ_TUNE_JAMMER_DELAY = 1 << 9,
    GJ_TUNE_PREEMPHASIS = 1 << 10,
    GJ_TUNE_SENSITIVITY = 1 << 11,
    GJ_TUNE_RATE = 1 << 12,
    GJ_TUNE_WEIGHTS = 1 << 13,
};

// From lambda = 0.9 at the highest rate, to ten minutes.
#define GJ_LEAST_MEMORY_MS 0.04
#define GJ_MOST_MEMORY_MS 600000

struct gj_model;

struct gj_filter {
    const char *name;
    const char *summary; // one line, for users
    unsigned tunables;   // the gj_tunable bits that apply
    unsigned densities;  // bit n is set if the gj_density n is allowed
    struct gj_tuning defaults;
    struct gj_tuning least, most; // ranges of the numeric tunables; memory_ms may also be 0
    struct gj_canceller *(*create)(const struct gj_canceller_setup *setup, struct gj_error *error);
    const struct gj_model *model; // see model.h; NULL for a canceller that stands alone
    int variant;                  // tells apart filters that share a model
    bool needs_ticks; // it learns from the cues' spectra, and wants chunks cut at the grid's ticks
};

// The first is the default. Users pick a filter by its index too, so new ones go last.
extern const struct gj_filter *const gj_filters[];
extern const size_t gj_filter_count;
enum { GJ_MAX_FILTERS = 16 };

// NULL if there is none of that name.
const struct gj_filter *gj_filter_find(const char *name);

// The tunables that have an effect under this tuning: NLMS has no memory, RLS no step size.
unsigned gj_filter_active_tunables(const struct gj_filter *filter, const struct gj_tuning *tuning);

// The default filter with its default tuning.
struct gj_settings gj_settings_default(void);

// Whether the step from `before` to `after` takes a new canceller.
bool gj_settings_need_rebuild(const struct gj_settings *before, const struct gj_settings *after);

GJ_REALTIME struct gj_delays gj_delays_for(const struct gj_settings *settings, double rate);
