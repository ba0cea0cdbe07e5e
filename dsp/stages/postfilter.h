// Takes out the noise that the canceller has left, and spends the delay that it has left unused.
//
// Gains need no delay: they are applied as a minimum-phase filter. They are the enhancer's `now`,
// or else the cues'. Where there is time to overlap frames, the enhancer's `late` takes over.
#pragma once

#include "dsp/base/cues.h"
#include "dsp/base/fir.h"
#include "dsp/base/settings.h"
#include "dsp/enhancer/enhancer.h"
#include "dsp/stages/minimum_phase.h"
#include "dsp/stages/overlap_add.h"

struct gj_postfilter {
    int n_paths;
    struct gj_post_path {
        struct gj_history dry, voice, waited;
        float dry_scratch[GJ_CHUNK_ROOM], wet_scratch[GJ_CHUNK_ROOM];
    } paths[GJ_MAX_PATHS];
    size_t delay;
    struct gj_fir wait, fir;
    struct gj_minimum_phase coarse, fine, by_bin;

    bool enhancing;
    struct gj_enhancer enhancer;
    struct gj_overlap_add joiner;
    struct gj_fade late; // its share of the sound
};

// Both at the engine's whole delay.
struct gj_post_signals {
    const float *dry, *wet;
};

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid, int n_paths);

// `delay` is the frames by which the sound waits here.
GJ_REALTIME void gj_postfilter_retune(struct gj_postfilter *postfilter,
                                      const struct gj_settings *settings, size_t delay);

// Takes the newest settings at once, with no fade.
GJ_REALTIME void gj_postfilter_settle(struct gj_postfilter *postfilter);

// Whether it is on, or has yet to fade out.
GJ_REALTIME bool gj_postfilter_busy(const struct gj_postfilter *postfilter);

// For a chunk that starts `phase` frames into the hop.
GJ_REALTIME struct gj_post_signals gj_postfilter_run(struct gj_postfilter *postfilter, int index,
                                                     const float *dry, const float *voice,
                                                     size_t phase, size_t n_frames);

GJ_REALTIME void gj_postfilter_advance(struct gj_postfilter *postfilter, size_t n_frames);

// Every half hop: fades to the cues' gains, unless the enhancer is at work.
GJ_REALTIME void gj_postfilter_follow(struct gj_postfilter *postfilter, const struct gj_cues *cues);

// Whether gj_postfilter_enhance has work to do.
GJ_REALTIME bool gj_postfilter_listens(const struct gj_postfilter *postfilter);

// The frames by which the enhancer's signals are to lag the canceller's output.
GJ_REALTIME size_t gj_postfilter_lag(const struct gj_postfilter *postfilter);

// At the start and in the middle of each hop, with the last two hops of the signals.
GJ_REALTIME void gj_postfilter_enhance(struct gj_postfilter *postfilter,
                                       const struct gj_enhancer_signals *signals);

// Whether the enhancer's `late` output alone makes the sound.
GJ_REALTIME bool gj_postfilter_is_late(const struct gj_postfilter *postfilter);
