#include "dsp/filters/papers/features.h"

#include <sys/param.h>

static size_t pairs_of(size_t taps)
{
    return taps * (taps + 1) / 2;
}

struct gj_features gj_features_shape(const struct gj_filter *filter, const struct gj_tuning *tuning,
                                     size_t taps)
{
    const size_t n = tuning->taps;
    const int order = filter->tunables & GJ_TUNE_ORDER ? tuning->order : 1;
    const size_t counts[] = {
        tuning->bias,
        taps,
        order >= 2 && !tuning->odd_only ? pairs_of(n) : 0,
        order >= 3 ? pairs_of(n) * (n + 2) / 3 : 0,
    };
    struct gj_features features = {.taps = taps, .n_factors = n};
    for (const int *degree = (const int[]){1, 0, 2, 3, -1}; *degree >= 0; degree++) {
        features.by_degree[*degree] = (struct gj_feature_group){features.count, counts[*degree]};
        features.count += counts[*degree];
    }
    return features;
}

// Without even terms, the pairs from which the triples are made lie past the end of the row.
static size_t first_pair(const struct gj_features *features)
{
    return features->by_degree[2].count ? features->by_degree[2].first
                                        : features->count + GJ_TAPS_ALIGN;
}

void gj_features_init(struct gj_features *features, const struct gj_model_setup *setup,
                      struct gj_arena *arena)
{
    *features = gj_features_shape(setup->settings->filter, &setup->settings->tuning, setup->taps);
    // The factors lie around the primary sample, as nearly as the window allows.
    const int n = (int)features->n_factors, centred = setup->taps - setup->lookahead - 1 - n / 2;
    features->first_factor = MAX(0, MIN(centred, setup->taps - n));
    features->kernels = gj_taps_kernels_for(gj_isa_best());
    features->stride = 1;
    if (features->count == features->taps)
        return;
    const bool spare_pairs = features->by_degree[3].count && !features->by_degree[2].count;
    const size_t end = spare_pairs ? first_pair(features) + pairs_of(n) : features->count;
    features->stride = (end / GJ_TAPS_ALIGN + 2) * GJ_TAPS_ALIGN;
    for (int path = 0; path < setup->n_paths; path++)
        features->rows[path] = GJ_TAKE(arena, float, GJ_FEATURE_ROWS * features->stride);
}

// Products of one degree more than those at `from`: each factor, times all that hold
// no older one. Each run overwrites what the one before it spilt.
static void raise_degree(const struct gj_features *features, float *to, const float *from,
                         int degree, const float *factors, const float *gain, size_t count)
{
    const size_t stride = features->stride;
    for (size_t tap = 0; tap < features->n_factors; tap++) {
        float scales[GJ_FEATURE_ROWS];
        for (size_t s = 0; s < count; s++)
            scales[s] = factors[tap + s] * gain[s];
        const size_t left = features->n_factors - tap, run = degree == 1 ? left : pairs_of(left);
        features->kernels->scale_rows(to, stride, from, degree == 1 ? 1 : stride, run, scales,
                                      count);
        to += run;
        from += degree == 1 ? 1 : left;
    }
}

const float *gj_features_expand(const struct gj_features *features, int path, const float *window,
                                const float *gain, size_t count)
{
    float *const rows = features->rows[path];
    if (!rows)
        return window;
    const struct gj_feature_group *const group = features->by_degree;
    features->kernels->scale_rows(rows, features->stride, window, 1, features->taps, NULL, count);
    for (size_t s = 0; group[0].count && s < count; s++)
        rows[s * features->stride + group[0].first] = 1 / gain[s];
    const float *const factors = window + features->first_factor;
    float *const pairs = rows + first_pair(features);
    if (group[2].count || group[3].count)
        raise_degree(features, pairs, factors, 1, factors, gain, count);
    if (group[3].count)
        raise_degree(features, rows + group[3].first, pairs, 2, factors, gain, count);
    return rows;
}
