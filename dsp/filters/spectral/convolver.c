#include "dsp/filters/spectral/convolver.h"

#include <string.h>

enum { MOST_TAIL_BINS = 256, TAIL = GJ_PARTITIONS - 1, TRIM_EVERY_HOPS = 3 };

// New weights take over in this share of a hop: 1 ms.
enum { FADES_PER_HOP = 16 };

void gj_convolver_init(struct gj_convolver *convolver, struct gj_arena *arena,
                       const struct gj_grid *grid, int n_paths)
{
    const size_t tail_bins = grid->bins < MOST_TAIL_BINS ? grid->bins : MOST_TAIL_BINS;
    *convolver = (struct gj_convolver){
        .grid = *grid,
        .n_paths = n_paths,
        .tail_bins = tail_bins,
        .total = gj_spectrum_take(arena, tail_bins),
    };
    gj_transform_init(&convolver->whole, arena, 2 * grid->hop);
    gj_transform_init(&convolver->low, arena, 2 * tail_bins);
    gj_fir_init(&convolver->head, arena, grid->hop, (int)grid->hop / FADES_PER_HOP);
    for (int i = 0; i < GJ_PARTITIONS; i++)
        convolver->weights[i] = gj_spectrum_take(arena, gj_convolver_bins(convolver, i));
    for (int p = 0; p < n_paths; p++) {
        struct gj_convolver_path *path = &convolver->paths[p];
        gj_history_init(&path->input, arena, 2 * grid->hop + GJ_MAX_CHUNK);
        for (int i = 0; i < TAIL; i++)
            path->past[i] = gj_spectrum_take(arena, tail_bins);
        path->tail = GJ_TAKE(arena, float, grid->hop);
    }
    if (!arena->failed)
        gj_convolver_reset(convolver);
}

void gj_convolver_reset(struct gj_convolver *convolver)
{
    for (int i = 0; i < GJ_PARTITIONS; i++)
        gj_spectrum_clear(convolver->weights[i], gj_convolver_bins(convolver, i));
    gj_convolver_trim_head(convolver);
}

// Leaves the taps in the transform's samples.
static void trim(const struct gj_transform *transform, struct gj_spectrum weights, size_t bins)
{
    const size_t half = transform->size / 2;
    float *taps = gj_transform_inverse(transform, weights, bins);
    memset(taps + half, 0, half * sizeof *taps);
    gj_transform_forward(transform, weights, bins);
}

void gj_convolver_trim_head(struct gj_convolver *convolver)
{
    trim(&convolver->whole, convolver->weights[0], convolver->grid.bins);
    gj_fir_set(&convolver->head, convolver->whole.samples, convolver->grid.hop, 0);
}

void gj_convolver_trim_tail(struct gj_convolver *convolver)
{
    for (size_t i = 1 + convolver->hops % TRIM_EVERY_HOPS; i < GJ_PARTITIONS; i += TRIM_EVERY_HOPS)
        trim(&convolver->low, convolver->weights[i], convolver->tail_bins);
}

// The transform also holds what the new weights make of the last hop's last sample. The step from
// what the old ones made of it would click, so it is faded out.
static void join_tail(const struct gj_convolver *convolver, float *tail, float *output)
{
    const size_t hop = convolver->grid.hop, fade = hop / FADES_PER_HOP;
    const float step = tail[hop - 1] - output[hop - 1];
    memcpy(tail, output + hop, hop * sizeof *tail);
    convolver->head.fade.kernels->curve(output, step, 0, 0, (int)fade, fade);
    convolver->whole.array->add_scaled(tail, output, 1, fade);
}

void gj_convolver_start_hop(struct gj_convolver *convolver)
{
    const struct gj_transform *whole = &convolver->whole;
    const size_t hop = convolver->grid.hop, bins = convolver->tail_bins;
    const size_t newest = ++convolver->hops % TAIL;
    for (int p = 0; p < convolver->n_paths; p++) {
        struct gj_convolver_path *path = &convolver->paths[p];
        memcpy(whole->samples, gj_history_last(&path->input, 2 * hop), 2 * hop * sizeof(float));
        gj_transform_forward(whole, path->past[newest], bins);

        gj_spectrum_clear(convolver->total, bins);
        for (size_t age = 0; age < TAIL; age++)
            whole->kernels->add_product(convolver->total, convolver->weights[1 + age],
                                        path->past[(newest + TAIL - age) % TAIL], bins);
        join_tail(convolver, path->tail, gj_transform_inverse(whole, convolver->total, bins));
    }
}

void gj_convolver_run(struct gj_convolver *convolver, const float *const input[GJ_MAX_PATHS],
                      float *const output[GJ_MAX_PATHS], size_t phase, size_t n_frames)
{
    for (int p = 0; p < convolver->n_paths; p++) {
        struct gj_convolver_path *path = &convolver->paths[p];
        float scratch[GJ_CHUNK_ROOM];
        gj_history_push(&path->input, input[p], n_frames);
        const float *head = gj_fir_run(&convolver->head, &path->input, scratch, n_frames);
        convolver->head.fade.kernels->mix(output[p], head, 1, path->tail + phase, 1, n_frames);
    }
    gj_fade_advance(&convolver->head.fade, n_frames);
}
