#include "dsp/kalman/convolver.h"

#include <string.h>

enum { MOST_TAIL_BINS = 256, TAIL = GJ_PARTITIONS - 1, TRIM_EVERY_HOPS = 3 };

// New weights take over in this share of a hop: 1 ms.
enum { FADES_PER_HOP = 16 };

// The present hop is filtered in runs this long, each with only the taps that reach its samples.
enum { RUN_FRAMES = 64 };

void gj_convolver_init(struct gj_convolver *convolver, struct gj_arena *arena,
                       const struct gj_grid *grid, int n_paths)
{
    const size_t tail_bins = grid->bins < MOST_TAIL_BINS ? grid->bins : MOST_TAIL_BINS;
    *convolver = (struct gj_convolver){
        .kernels = gj_signal_kernels_for(gj_isa_best()),
        .grid = *grid,
        .n_paths = n_paths,
        .tail_bins = tail_bins,
        .total = gj_spectrum_take(arena, grid->bins),
        .last_hop = gj_spectrum_take(arena, grid->bins),
        .alternate = gj_spectrum_take(arena, tail_bins),
        .head = GJ_TAKE(arena, float, grid->hop),
    };
    gj_transform_init(&convolver->whole, arena, 2 * grid->hop);
    gj_transform_init(&convolver->low, arena, 2 * tail_bins);
    for (int i = 0; i < GJ_PARTITIONS; i++)
        convolver->weights[i] = gj_spectrum_take(arena, gj_convolver_bins(convolver, i));
    for (int p = 0; p < n_paths; p++) {
        struct gj_convolver_path *path = &convolver->paths[p];
        path->input = GJ_TAKE(arena, float, 2 * grid->hop);
        path->earlier_hop = gj_spectrum_take(arena, tail_bins);
        for (int i = 0; i < TAIL; i++)
            path->past[i] = gj_spectrum_take(arena, tail_bins);
        path->from_past = GJ_TAKE(arena, float, grid->hop);
    }
    for (size_t k = 0; k < tail_bins && !arena->failed; k++)
        convolver->alternate.re[k] = k % 2 ? -1 : 1;
}

void gj_convolver_reset(struct gj_convolver *convolver)
{
    for (int i = 0; i < GJ_PARTITIONS; i++)
        gj_spectrum_clear(convolver->weights[i], gj_convolver_bins(convolver, i));
    memset(convolver->head, 0, convolver->grid.hop * sizeof(float));
}

// Leaves the taps in the transform's samples.
static void trim(const struct gj_transform *transform, struct gj_spectrum weights, size_t bins)
{
    const size_t half = transform->size / 2;
    memset(gj_transform_inverse(transform, weights, bins) + half, 0, half * sizeof(float));
    gj_transform_forward(transform, weights, bins);
}

void gj_convolver_trim(struct gj_convolver *convolver)
{
    trim(&convolver->whole, convolver->weights[0], convolver->grid.bins);
    convolver->kernels->reverse(convolver->head, convolver->whole.samples, convolver->grid.hop);
    for (size_t i = 1 + convolver->hops % TRIM_EVERY_HOPS; i < GJ_PARTITIONS; i += TRIM_EVERY_HOPS)
        trim(&convolver->low, convolver->weights[i], convolver->tail_bins);
}

// Transforms the hop that has ended, followed by zeros. Moving it to the second half of a frame
// only flips every other bin, so the spectrum of the last two hops needs no transform of its own.
static void take_hop(struct gj_convolver *convolver, struct gj_convolver_path *path,
                     struct gj_spectrum two_hops)
{
    const struct gj_transform *whole = &convolver->whole;
    const size_t hop = convolver->grid.hop, bins = convolver->tail_bins;
    memcpy(whole->samples, path->input + hop, hop * sizeof(float));
    memset(whole->samples + hop, 0, hop * sizeof(float));
    gj_transform_forward(whole, convolver->last_hop, convolver->grid.bins);
    gj_spectrum_copy(two_hops, path->earlier_hop, bins);
    whole->kernels->add_product(two_hops, convolver->alternate, convolver->last_hop, bins);
    gj_spectrum_copy(path->earlier_hop, convolver->last_hop, bins);
}

// The transform also holds what the new weights make of the last hop's last sample. The step from
// what the old ones made of it would click, so it is faded out.
static void join(const struct gj_convolver *convolver, struct gj_convolver_path *path,
                 float *output)
{
    const size_t hop = convolver->grid.hop, fade = hop / FADES_PER_HOP;
    const float step = path->last_output - output[hop - 1];
    memcpy(path->from_past, output + hop, hop * sizeof *output);
    convolver->kernels->curve(output, step, 0, 0, (int)fade, fade);
    convolver->whole.array->add_scaled(path->from_past, output, 1, fade);
}

void gj_convolver_start_hop(struct gj_convolver *convolver)
{
    const struct gj_bin_kernels *kernels = convolver->whole.kernels;
    const size_t bins = convolver->grid.bins, newest = ++convolver->hops % TAIL;
    for (int p = 0; p < convolver->n_paths; p++) {
        struct gj_convolver_path *path = &convolver->paths[p];
        take_hop(convolver, path, path->past[newest]);
        gj_spectrum_clear(convolver->total, bins);
        kernels->add_product(convolver->total, convolver->weights[0], convolver->last_hop, bins);
        for (size_t age = 0; age < TAIL; age++)
            kernels->add_product(convolver->total, convolver->weights[1 + age],
                                 path->past[(newest + TAIL - age) % TAIL], convolver->tail_bins);
        join(convolver, path, gj_transform_inverse(&convolver->whole, convolver->total, bins));
    }
}

void gj_convolver_run(struct gj_convolver *convolver, const float *const input[GJ_MAX_PATHS],
                      float *const output[GJ_MAX_PATHS], size_t phase, size_t n_frames)
{
    const size_t hop = convolver->grid.hop;
    for (int p = 0; p < convolver->n_paths; p++) {
        struct gj_convolver_path *path = &convolver->paths[p];
        float *samples = memcpy(path->input + hop + phase, input[p], n_frames * sizeof(float));
        float present[GJ_CHUNK_ROOM];
        for (size_t done = 0; done < n_frames; done += RUN_FRAMES) {
            const size_t count = n_frames - done < RUN_FRAMES ? n_frames - done : RUN_FRAMES;
            const size_t taps =
                (phase + done + count + GJ_FIR_STEP - 1) / GJ_FIR_STEP * GJ_FIR_STEP;
            convolver->kernels->fir(present + done, samples + done - (taps - 1),
                                    convolver->head + hop - taps, taps, count);
        }
        convolver->kernels->mix(output[p], present, 1, path->from_past + phase, 1, n_frames);
        path->last_output = output[p][n_frames - 1];
    }
}
