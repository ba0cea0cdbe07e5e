#include "dsp/stages/postfilter.h"
#include "dsp/base/delays.h"

#include <math.h>
#include <string.h>

#define BAND_RATIO 1.15
#define FADE_S 0.002
#define WAIT_FADE_S 0.03

// The reference is heard this much ahead of the voice, where the delay allows.
#define REFERENCE_LEAD_S 0.0025

enum { NARROWEST_BAND_BINS = 2, SPARED_NEIGHBOURS = 3 };

static int cut_bands(struct gj_postfilter *postfilter, size_t bins)
{
    int n_bands = 0;
    for (size_t edge = 0; edge < bins; n_bands++) {
        size_t next = (size_t)fmax((double)edge + NARROWEST_BAND_BINS, (double)edge * BAND_RATIO);
        if (next + (next - edge) / 2 >= bins || n_bands + 1 == GJ_WIENER_BANDS)
            next = bins;
        postfilter->centres_hz[n_bands] =
            (float)((double)(edge + next - 1) * postfilter->grid.bin_hz);
        memset(postfilter->bands + edge, n_bands, next - edge);
        postfilter->edges[n_bands + 1] = edge = next;
    }
    return n_bands;
}

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid, int n_paths)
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
    gj_fir_init(&postfilter->wait, arena, 0, (int)gj_grid_frames(grid, WAIT_FADE_S));

    const size_t longest = gj_grid_frames(grid, GJ_MAX_DELAY_MS / 1000) + GJ_MAX_CHUNK;
    gj_history_init(&postfilter->reference, arena, grid->hop + longest);
    for (struct gj_post_path *path = postfilter->paths; path < postfilter->paths + n_paths;
         path++) {
        gj_history_init(&path->dry, arena, longest);
        gj_history_init(&path->voice, arena, grid->hop + longest);
        gj_history_init(&path->waited, arena, longest);
    }
}

void gj_postfilter_retune(struct gj_postfilter *postfilter, const struct gj_settings *settings)
{
    const double rate = postfilter->grid.rate;
    const struct gj_delays delays = gj_delays_for(settings, rate);
    const int lead = delays.canceller - delays.blocker;
    postfilter->reference_wait = (size_t)fmax(0, lead - REFERENCE_LEAD_S * rate);
    postfilter->wiener.floor = (float)pow(10, -settings->postfilter_db / 20);
    gj_fir_set(&postfilter->wait, NULL, 0, delays.postfilter);
}

bool gj_postfilter_busy(const struct gj_postfilter *postfilter)
{
    return postfilter->wiener.floor < 1 || postfilter->fir.now.count > 0;
}

struct gj_post_signals gj_postfilter_run(struct gj_postfilter *postfilter, int index,
                                         const float *dry, const float *voice, size_t n_frames)
{
    struct gj_post_path *path = &postfilter->paths[index];
    gj_history_push(&path->dry, dry, n_frames);
    gj_history_push(&path->voice, voice, n_frames);
    gj_history_push(&path->waited,
                    gj_fir_run(&postfilter->wait, &path->voice, path->wet_scratch, n_frames),
                    n_frames);
    return (struct gj_post_signals){
        gj_fir_run(&postfilter->wait, &path->dry, path->dry_scratch, n_frames),
        gj_fir_run(&postfilter->fir, &path->waited, path->wet_scratch, n_frames),
    };
}

void gj_postfilter_advance(struct gj_postfilter *postfilter, size_t n_frames)
{
    gj_fir_advance(&postfilter->wait, n_frames);
    gj_fir_advance(&postfilter->fir, n_frames);
}

void gj_postfilter_reset(struct gj_postfilter *postfilter)
{
    gj_wiener_reset(&postfilter->wiener, postfilter->wiener.n_bands, postfilter->wiener.floor);
    postfilter->make_up = (struct gj_make_up){0};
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

// For a bin of the grid, which has two for each of ours.
static int band_of(const struct gj_postfilter *postfilter, size_t bin)
{
    return postfilter->bands[bin / 2];
}

// Its neighbours too, which the filter smears into it.
static void spare_tone(struct gj_postfilter *postfilter, size_t bin)
{
    const int band = band_of(postfilter, bin);
    for (int near = band - SPARED_NEIGHBOURS; near <= band + SPARED_NEIGHBOURS; near++)
        if (near >= 0 && near < postfilter->wiener.n_bands)
            postfilter->gains[near] = 1;
}

// Where there is no noise the reference holds only the talker's echoes, and the voice is left
// alone.
static void spare_quiet_room(struct gj_postfilter *postfilter, const float *restraint)
{
    for (int band = 0; band < postfilter->wiener.n_bands; band++) {
        const size_t middle = postfilter->edges[band] + postfilter->edges[band + 1];
        postfilter->gains[band] += restraint[middle] * (1 - postfilter->gains[band]);
    }
}

static void work_out_gains(struct gj_postfilter *postfilter, const struct gj_cues *cues)
{
    struct gj_wiener *wiener = &postfilter->wiener;
    const size_t hop = postfilter->grid.hop;
    float voice[GJ_WIENER_BANDS], reference[GJ_WIENER_BANDS];
    band_powers(postfilter, gj_history_last(&postfilter->paths[GJ_PATH_MAIN].voice, hop), voice);
    band_powers(postfilter,
                gj_history_last(&postfilter->reference, hop + postfilter->reference_wait),
                reference);
    gj_wiener_listen(wiener, voice, reference);
    if (cues->learning) {
        if (cues->noise_moved)
            wiener->evidence = 0;
        gj_wiener_learn(wiener, cues->absent);
        gj_make_up_learn(&postfilter->make_up, wiener, cues->absent);
    }
    gj_wiener_decide(wiener);
    gj_make_up_apply(&postfilter->make_up, wiener, postfilter->gains);
    spare_quiet_room(postfilter, cues->spared);
    for (int i = 0; i < cues->n_tones; i++)
        spare_tone(postfilter, cues->tone_bins[i]);
}

void gj_postfilter_tick(struct gj_postfilter *postfilter, const struct gj_cues *cues, bool idle)
{
    if (idle || postfilter->wiener.floor == 1) {
        gj_fir_set(&postfilter->fir, NULL, 0, 0);
        return;
    }
    work_out_gains(postfilter, cues);
    float log_gains[GJ_WIENER_BANDS] = {0};
    for (int band = 0; band < postfilter->wiener.n_bands; band++)
        log_gains[band] = logf(postfilter->gains[band]);
    gj_fir_set(&postfilter->fir, gj_minimum_phase_taps(&postfilter->design, log_gains),
               postfilter->design.n_taps, 0);
}

float gj_postfilter_gain(const struct gj_postfilter *postfilter, size_t bin)
{
    return postfilter->fir.now.count > 0 ? postfilter->gains[band_of(postfilter, bin)] : 1;
}
