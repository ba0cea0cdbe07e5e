// Turns down, band by band, the noise that the canceller has left. It needs no delay: the cues'
// gains are applied as a minimum-phase filter. Whatever delay the canceller leaves unused is spent
// here, so that the gains run ahead of the sound.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/cues.h"
#include "dsp/base/fir.h"
#include "dsp/base/grid.h"
#include "dsp/stages/minimum_phase.h"

struct gj_postfilter {
    struct gj_post_path {
        struct gj_history dry, voice, waited;
        float dry_scratch[GJ_CHUNK_ROOM], wet_scratch[GJ_CHUNK_ROOM];
    } paths[GJ_MAX_PATHS];
    struct gj_fir wait, fir;
    struct gj_minimum_phase coarse, fine;
};

// Both at the engine's whole delay.
struct gj_post_signals {
    const float *dry, *wet;
};

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid, int n_paths);

// Sets the frames by which the sound waits for the gains.
GJ_REALTIME void gj_postfilter_retune(struct gj_postfilter *postfilter, size_t look_ahead);

// Whether it is on, or has yet to fade out.
GJ_REALTIME bool gj_postfilter_busy(const struct gj_postfilter *postfilter);

GJ_REALTIME struct gj_post_signals gj_postfilter_run(struct gj_postfilter *postfilter, int index,
                                                     const float *dry, const float *voice,
                                                     size_t n_frames);

GJ_REALTIME void gj_postfilter_advance(struct gj_postfilter *postfilter, size_t n_frames);

// Fades to the cues' gains.
GJ_REALTIME void gj_postfilter_follow(struct gj_postfilter *postfilter, const struct gj_cues *cues);
