#include "dsp/post/postfilter.h"

#include <math.h>

#define BAND_RATIO 1.15
#define FADE_S 0.002

enum { NARROWEST_BAND_BINS = 2 };

static int cut_bands(struct gj_postfilter *postfilter, size_t bins)
{
    int n_bands = 0;
    for (size_t edge = 0; edge < bins; n_bands++) {
        size_t next = (size_t)fmax((double)edge + NARROWEST_BAND_BINS, (double)edge * BAND_RATIO);
        if (next + (next - edge) / 2 >= bins || n_bands + 1 == GJ_WIENER_BANDS)
            next = bins;
        postfilter->centres_hz[n_bands] =
            (float)((double)(edge + next - 1) * postfilter->grid.bin_hz);
        postfilter->edges[n_bands + 1] = edge = next;
    }
    return n_bands;
}

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid)
{
    // The window's peak is 2 ms from its end, so that a word's first sound opens the gain.
    const size_t bins = grid->bins / 2;
    *postfilter = (struct gj_postfilter){
        .grid = *grid,
        .window = gj_window_take(arena, grid->hop, grid->hop / 8),
        .power = GJ_TAKE(arena, float, bins),
        .spectrum = gj_spectrum_take(arena, bins),
    };
    const int n_bands = cut_bands(postfilter, bins);
    gj_wiener_reset(&postfilter->wiener, n_bands, 1);
    gj_transform_init(&postfilter->transform, arena, grid->hop);
    gj_minimum_phase_init(&postfilter->design, arena, grid, postfilter->centres_hz, n_bands);
    gj_fir_init(&postfilter->fir, arena, postfilter->design.n_taps,
                (int)gj_grid_frames(grid, FADE_S));
}

void gj_postfilter_retune(struct gj_postfilter *postfilter, double deepest_db)
{
    postfilter->wiener.floor = (float)pow(10, -deepest_db / 20);
}

void gj_postfilter_reset(struct gj_postfilter *postfilter)
{
    gj_wiener_reset(&postfilter->wiener, postfilter->wiener.n_bands, postfilter->wiener.floor);
}

static void band_powers(struct gj_postfilter *postfilter, const float *frame, float *powers)
{
    const int n_bands = postfilter->wiener.n_bands;
    const size_t *edges = postfilter->edges;
    gj_transform_frame(&postfilter->transform, frame, postfilter->window, postfilter->spectrum,
                       edges[n_bands]);
    postfilter->transform.kernels->power(postfilter->power, postfilter->spectrum, edges[n_bands]);
    for (int band = 0; band < n_bands; band++) {
        float total = 0;
#pragma omp simd reduction(+ : total)
        for (size_t k = edges[band]; k < edges[band + 1]; k++)
            total += postfilter->power[k];
        powers[band] = total;
    }
}

void gj_postfilter_update(struct gj_postfilter *postfilter, const float *voice,
                          const float *reference, float absent)
{
    float voice_powers[GJ_WIENER_BANDS], reference_powers[GJ_WIENER_BANDS];
    band_powers(postfilter, voice, voice_powers);
    band_powers(postfilter, reference, reference_powers);
    gj_wiener_listen(&postfilter->wiener, voice_powers, reference_powers);
    if (absent >= 0)
        gj_wiener_learn(&postfilter->wiener, absent);

    float log_gains[GJ_WIENER_BANDS] = {0};
    for (int band = 0; band < postfilter->wiener.n_bands; band++)
        log_gains[band] = logf(postfilter->wiener.gain[band]);
    gj_fir_set(&postfilter->fir, gj_minimum_phase_taps(&postfilter->design, log_gains),
               postfilter->design.n_taps, 0);
}

void gj_postfilter_open(struct gj_postfilter *postfilter)
{
    for (int band = 0; band < postfilter->wiener.n_bands; band++)
        postfilter->wiener.gain[band] = 1;
    gj_fir_set(&postfilter->fir, NULL, 0, 0);
}

float gj_postfilter_gain(const struct gj_postfilter *postfilter, double hz)
{
    const size_t bin = gj_grid_bin(&postfilter->grid, hz) / 2;
    int band = 0;
    while (postfilter->edges[band + 1] <= bin)
        band++;
    return postfilter->wiener.gain[band];
}
