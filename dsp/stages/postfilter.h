// Turns down, band by band, the noise that the canceller has left. It needs no delay: the gains
// come from frames that end now, and are applied as a minimum-phase filter. Whatever delay the
// canceller leaves unused is spent here, so that the gains run ahead of the sound.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/cues.h"
#include "dsp/base/fir.h"
#include "dsp/base/settings.h"
#include "dsp/stages/make_up.h"
#include "dsp/stages/minimum_phase.h"

struct gj_postfilter {
    struct gj_grid grid;
    struct gj_history reference; // an input: the main path's
    size_t reference_wait;       // frames
    struct gj_post_path {
        struct gj_history dry, voice, waited;
        float dry_scratch[GJ_CHUNK_ROOM], wet_scratch[GJ_CHUNK_ROOM];
    } paths[GJ_MAX_PATHS];
    struct gj_fir wait, fir;

    struct gj_transform transform; // one hop long
    float *window, *power;
    struct gj_spectrum spectrum;
    size_t edges[GJ_WIENER_BANDS + 1];     // bins
    unsigned char bands[GJ_MOST_BINS / 2]; // by bin
    float centres_hz[GJ_WIENER_BANDS];
    struct gj_wiener wiener;
    struct gj_make_up make_up;
    float gains[GJ_WIENER_BANDS];
    struct gj_minimum_phase design;
};

// Both at the engine's whole delay.
struct gj_post_signals {
    const float *dry, *wet;
};

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid, int n_paths);

GJ_REALTIME void gj_postfilter_retune(struct gj_postfilter *postfilter,
                                      const struct gj_settings *settings);

GJ_REALTIME void gj_postfilter_reset(struct gj_postfilter *postfilter);

// Whether it is on, or has yet to fade out.
GJ_REALTIME bool gj_postfilter_busy(const struct gj_postfilter *postfilter);

GJ_REALTIME struct gj_post_signals gj_postfilter_run(struct gj_postfilter *postfilter, int index,
                                                     const float *dry, const float *voice,
                                                     size_t n_frames);

GJ_REALTIME void gj_postfilter_advance(struct gj_postfilter *postfilter, size_t n_frames);

// Every half hop. While `idle` it lets the voice through.
GJ_REALTIME void gj_postfilter_tick(struct gj_postfilter *postfilter, const struct gj_cues *cues,
                                    bool idle);

// At a bin of the grid.
GJ_REALTIME float gj_postfilter_gain(const struct gj_postfilter *postfilter, size_t bin);
