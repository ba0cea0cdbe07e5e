// Delay-and-sum: the engine steers and sums, and nothing is taken away.
#include "dsp/filters/filter.h"

#include <stdlib.h>
#include <string.h>

GJ_REALTIME static void process(struct gj_canceller *canceller, const struct gj_chunk *chunk,
                                float *const estimate[GJ_MAX_PATHS])
{
    (void)canceller;
    for (int path = 0; path < GJ_MAX_PATHS && chunk->sum[path]; path++)
        memset(estimate[path], 0, chunk->n_frames * sizeof(float));
}

GJ_REALTIME static void retune(struct gj_canceller *canceller, const struct gj_settings *settings)
{
    (void)canceller;
    (void)settings;
}

GJ_REALTIME static void reset(struct gj_canceller *canceller)
{
    (void)canceller;
}

GJ_REALTIME static struct gj_transfer response(const struct gj_canceller *canceller, double hz)
{
    (void)canceller;
    (void)hz;
    return (struct gj_transfer){0};
}

static void destroy(struct gj_canceller *canceller)
{
    free(canceller);
}

static struct gj_canceller *create(const struct gj_canceller_setup *setup, struct gj_error *error)
{
    static const struct gj_canceller_ops ops = {process, retune, reset, response, destroy};
    (void)setup;
    struct gj_canceller *canceller = calloc(1, sizeof *canceller);
    if (canceller)
        canceller->ops = &ops;
    else
        gj_fail(error, "out of memory");
    return canceller;
}

const struct gj_filter gj_filter_sum = {
    .name = "sum",
    .summary = "Adds the two microphones and adapts to nothing: the baseline for all the others.",
    .defaults = {.memory_ms = 1000, .mu = 1},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS, .mu = 2},
    .create = create,
};
