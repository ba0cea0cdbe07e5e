#include "dsp/filters/features.h"

static size_t pairs_of(size_t taps)
{
    return taps * (taps + 1) / 2;
}

struct gj_features gj_features_shape(const struct gj_filter *filter, const struct gj_tuning *tuning)
{
    const size_t taps = tuning->taps;
    const int order = filter->tunables & GJ_TUNE_ORDER ? tuning->order : 1;
    const size_t counts[] = {
        tuning->bias,
        taps,
        order >= 2 && !tuning->odd_only ? pairs_of(taps) : 0,
        order >= 3 ? pairs_of(taps) * (taps + 2) / 3 : 0,
    };
    struct gj_features features = {.taps = taps};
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
    *features = gj_features_shape(setup->settings->filter, &setup->settings->tuning);
    features->kernels = gj_taps_kernels_for(gj_isa_best());
    features->stride = 1;
    if (features->count == features->taps)
        return;
    const bool spare_pairs = features->by_degree[3].count && !features->by_degree[2].count;
    const size_t end =
        spare_pairs ? first_pair(features) + pairs_of(features->taps) : features->count;
    features->stride = (end / GJ_TAPS_ALIGN + 2) * GJ_TAPS_ALIGN;
    for (int path = 0; path < setup->n_paths; path++)
        features->rows[path] = GJ_TAKE(arena, float, GJ_FEATURE_ROWS * features->stride);
}

// Products of one degree more than those at `from`: each sample of the window, times all that hold
// no older one. Each run overwrites what the one before it spilt.
static void raise_degree(const struct gj_features *features, float *to, const float *from,
                         int degree, const float *window, const float *gain, size_t count)
{
    const size_t stride = features->stride;
    for (size_t tap = 0; tap < features->taps; tap++) {
        float scales[GJ_FEATURE_ROWS];
        for (size_t s = 0; s < count; s++)
            scales[s] = window[tap + s] * gain[s];
        const size_t left = features->taps - tap, run = degree == 1 ? left : pairs_of(left);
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
    float *const pairs = rows + first_pair(features);
    if (group[2].count || group[3].count)
        raise_degree(features, pairs, window, 1, window, gain, count);
    if (group[3].count)
        raise_degree(features, rows + group[3].first, pairs, 2, window, gain, count);
    return rows;
}
