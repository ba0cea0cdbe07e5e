#include "dsp/enhancer/enhancer.h"

#include "dsp/kernels/elementary.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { BINS = GJ_ENHANCER_BINS, TRAINED_SIZE = 512, ALIGNMENT = 16 };

// A frame's power that only digital silence is under. What follows is heard as a fresh start.
#define SILENCE 1e-13F

#define LEAST_PRIOR 1e-3F // as in lab/network/enhancer/signals.py

static struct gj_spectrum take_after_zero(struct gj_arena *arena, size_t bins)
{
    const struct gj_spectrum whole = gj_spectrum_take(arena, ALIGNMENT + bins);
    return arena->failed ? whole : (struct gj_spectrum){whole.re + ALIGNMENT, whole.im + ALIGNMENT};
}

void gj_enhancer_init(struct gj_enhancer *enhancer, struct gj_arena *arena,
                      const struct gj_grid *grid, int n_paths)
{
    const size_t size = 2 * grid->hop, room = MAX(grid->hop, BINS) + 1;
    *enhancer = (struct gj_enhancer){
        .bins = grid->hop,
        .window = gj_window_take(arena, size, size / 4),
        .power = GJ_TAKE(arena, float, room),
        .gains = GJ_TAKE(arena, float, room),
        .filtered = gj_spectrum_take(arena, room),
    };
    gj_transform_init(&enhancer->transform, arena, size);
    gj_filterbank_init(&enhancer->bank, arena, grid->rate, size);
    gj_treble_init(&enhancer->treble, arena, enhancer->bins);
    for (int path = 0; path < n_paths; path++)
        for (int part = 0; part < GJ_PARTS; part++)
            enhancer->spectra[path].parts[part] =
                take_after_zero(arena, part == GJ_PART_OUTPUT ? room : BINS);
    struct gj_enhancer_spectra *heard = &enhancer->spectra[GJ_PATH_MAIN];
    heard->ahead = gj_spectrum_take(arena, BINS);
    heard->echo = gj_spectrum_take(arena, BINS);
    heard->feed = gj_spectrum_take(arena, BINS);
    arena->failed |= !gj_enhancer_network_init(&enhancer->network, arena, gj_enhancer_weights,
                                               gj_enhancer_weights_size);
    if (!arena->failed)
        enhancer->transform.array->scale(enhancer->window, enhancer->window,
                                         TRAINED_SIZE / (float)M_PI, size);
}

void gj_enhancer_restart(struct gj_enhancer *enhancer)
{
    if (enhancer->means.weight == 0)
        return;
    enhancer->means.weight = 0;
    gj_enhancer_network_restart(&enhancer->network);
    gj_treble_restart(&enhancer->treble);
}

static void take_spectrum(const struct gj_enhancer *enhancer, struct gj_spectrum to,
                          const float *frame, size_t bins)
{
    bins = MIN(bins, enhancer->bins);
    if (frame)
        gj_transform_frame(&enhancer->transform, frame, enhancer->window, to, bins);
    else
        gj_spectrum_clear(to, bins);
}

// A quarter of a frame has passed, so each bin has turned a quarter further than the one below.
static void advance(struct gj_spectrum to, struct gj_spectrum from)
{
    for (int k = 0; k < BINS; k += 4) {
        const float *re = from.re + k, *im = from.im + k;
        memcpy(to.re + k, (float[]){re[0], -im[1], -re[2], im[3]}, 4 * sizeof *re);
        memcpy(to.im + k, (float[]){im[0], re[1], -im[2], -re[3]}, 4 * sizeof *im);
    }
}

static void take_parts(struct gj_enhancer *enhancer, int path,
                       const struct gj_enhancer_path_signals *signals)
{
    const struct gj_spectrum *parts = enhancer->spectra[path].parts;
    const struct gj_spectrum output = parts[GJ_PART_OUTPUT], removed = parts[GJ_PART_REMOVED];
    advance(parts[GJ_PART_PAST], output);
    take_spectrum(enhancer, output, signals->output, enhancer->bins);
    take_spectrum(enhancer, parts[GJ_PART_DIFFERENCE], signals->difference, BINS);
    if (signals->sum == signals->output) {
        gj_spectrum_clear(removed, BINS);
        return;
    }
    take_spectrum(enhancer, removed, signals->sum, BINS);
    enhancer->transform.array->add_scaled(removed.re, output.re, -1, BINS);
    enhancer->transform.array->add_scaled(removed.im, output.im, -1, BINS);
}

// `late` filters sound that is half a hop old.
static void take_priors(struct gj_enhancer *enhancer, const struct gj_enhancer_signals *signals)
{
    for (int row = GJ_LATE_GAINS; row <= GJ_NOW_GAINS; row++) {
        const float hindsight = row == GJ_LATE_GAINS ? 0.5F : signals->hindsight;
        float logits[GJ_MASK_BANDS];
#pragma omp simd
        for (int band = 0; band < GJ_MASK_BANDS; band++) {
            const float now = signals->gains_now[band];
            const float gain = now + hindsight * (signals->gains_past[band] - now);
            logits[band] = quick_log((gain + LEAST_PRIOR) / (1 - gain + LEAST_PRIOR));
        }
        gj_filterbank_spread(&enhancer->bank, enhancer->network.priors + row * BINS, logits, BINS);
    }
}

void gj_enhancer_hear(struct gj_enhancer *enhancer, const struct gj_enhancer_signals *signals)
{
    const struct gj_enhancer_spectra *heard = &enhancer->spectra[GJ_PATH_MAIN];
    struct gj_enhancer_network *network = &enhancer->network;
    take_parts(enhancer, GJ_PATH_MAIN, &signals->paths[GJ_PATH_MAIN]);
    enhancer->transform.kernels->power(enhancer->power, heard->parts[GJ_PART_OUTPUT],
                                       enhancer->bins);
    if (enhancer->transform.array->peak(enhancer->power, enhancer->bins) < SILENCE) {
        gj_enhancer_restart(enhancer);
        return;
    }
    take_spectrum(enhancer, heard->ahead, signals->ahead, BINS);
    take_spectrum(enhancer, heard->echo, signals->echo, BINS);
    take_spectrum(enhancer, heard->feed, signals->feed, BINS);
    network->kernels->features(network->features, &enhancer->means, heard);
    take_priors(enhancer, signals);
    gj_enhancer_network_step(network, signals->keep_every_voice);
    gj_treble_listen(&enhancer->treble, enhancer->power, network->outputs + GJ_LATE_GAINS * BINS);
}

// One of the network's rows, continued through the treble, and raised by the floor.
static float *whole_gains(struct gj_enhancer *enhancer, int row)
{
    float *gains = enhancer->gains;
    const float floor = enhancer->floor;
    const size_t bins = enhancer->bins;
    memcpy(gains, enhancer->network.outputs + row * BINS, BINS * sizeof *gains);
    gj_treble_gains(&enhancer->treble, enhancer->power, gains, gains + BINS);
#pragma omp simd
    for (size_t k = 0; k < bins; k++)
        gains[k] = floor + (1 - floor) * gains[k];
    gains[bins] = gains[bins - 1];
    return gains;
}

const float *gj_enhancer_now(struct gj_enhancer *enhancer)
{
    return whole_gains(enhancer, GJ_NOW_GAINS);
}

const float *gj_enhancer_late(struct gj_enhancer *enhancer, int path,
                              const struct gj_enhancer_signals *signals)
{
    const struct gj_transform *transform = &enhancer->transform;
    const struct gj_spectrum *parts = enhancer->spectra[path].parts, to = enhancer->filtered;
    const struct gj_spectrum output = parts[GJ_PART_OUTPUT];
    if (path != GJ_PATH_MAIN)
        take_parts(enhancer, path, &signals->paths[path]);
    gj_spectrum_clear(to, BINS);
    for (int part = 0; part < GJ_PARTS; part++) {
        float *weights = enhancer->network.outputs + (GJ_PART_WEIGHTS + 2 * part) * BINS;
        transform->kernels->add_product(to, parts[part],
                                        (struct gj_spectrum){weights, weights + BINS}, BINS);
    }
    const float floor = enhancer->floor, *gains = whole_gains(enhancer, GJ_LATE_GAINS);
    for (int half = 0; half < 2; half++) {
        float *values = half ? to.im : to.re;
        const float *plain = half ? output.im : output.re;
        transform->array->scale(values, values, 1 - floor, BINS);
        transform->array->add_scaled(values, plain, floor, BINS);
        if (enhancer->bins > BINS)
            transform->array->multiply(values + BINS, plain + BINS, gains + BINS,
                                       enhancer->bins - BINS);
    }
    return gj_transform_inverse(transform, to, enhancer->bins);
}
