#include "dsp/filters/filter.h"

extern const struct gj_filter gj_filter_sum;

static struct gj_canceller *create(const struct gj_canceller_setup *setup, struct gj_error *error)
{
    return gj_filter_sum.create(setup, error);
}

const struct gj_filter gj_filter_spectral = {
    .name = "spectral",
    .summary = "A long filter solved frequency by frequency. The best choice in a real room.",
    .tunables = GJ_TUNE_MEMORY | GJ_TUNE_MU,
    .defaults = {.memory_ms = 1000, .mu = 1},
    .least = {.memory_ms = 0.04},
    .most = {.memory_ms = 600000, .mu = 1},
    .create = create,
};
