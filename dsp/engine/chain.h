// The stages of the signal path, and the order in which a chunk and a tick pass through them. All
// of it belongs to the audio thread.
#pragma once

#include "dsp/analysis/analysis.h"
#include "dsp/engine/engine.h"
#include "dsp/engine/resets.h"
#include "dsp/engine/switcher.h"
#include "dsp/stages/blocker.h"
#include "dsp/stages/echo/feedback.h"
#include "dsp/stages/guard.h"
#include "dsp/stages/inputs.h"
#include "dsp/stages/output.h"
#include "dsp/stages/postfilter.h"
#include "dsp/stages/steer.h"

struct gj_chain {
    struct gj_grid grid;
    int n_paths;
    struct gj_settings settings;
    size_t phase; // the clock: frames from the start of the hop

    struct gj_inputs inputs;
    struct gj_feedback feedback;
    struct gj_echo echo;
    struct gj_steer steer;
    struct gj_history sum[GJ_MAX_PATHS], difference[GJ_MAX_PATHS]; // the second is the view
    struct gj_history differences[GJ_MAX_PATHS][GJ_MOST_MICROPHONES - 1];
    struct gj_history removed_echo; // from the sum
    size_t echo_frames;             // until none of it is left in an analysis frame
    struct gj_blocker blockers[GJ_MOST_MICROPHONES - 1];
    struct gj_history reference; // the view
    struct gj_switcher switcher;
    struct gj_history cancelled; // before the guard
    struct gj_guard guard;
    struct gj_postfilter postfilter;
    struct gj_output output;

    struct gj_analysis analysis;
    struct gj_resets resets;
};

static inline int gj_setup_microphones(const struct gj_engine_setup *setup)
{
    return setup->geometry ? setup->geometry->count : 2;
}

// A failure shows in the arena.
void gj_chain_init(struct gj_chain *chain, struct gj_arena *arena,
                   const struct gj_engine_setup *setup, struct gj_canceller *canceller);

// `canceller` may be NULL. gj_chain_retune must follow before the next chunk.
GJ_REALTIME void gj_chain_take(struct gj_chain *chain, const struct gj_settings *settings,
                               struct gj_canceller *canceller, struct gj_handover *handover);

GJ_REALTIME void gj_chain_retune(struct gj_chain *chain);

GJ_REALTIME void gj_chain_reset(struct gj_chain *chain, enum gj_reset_cause cause);

// Whether anything that is heard depends on the ticks. The papers' plain filters do without them.
GJ_REALTIME bool gj_chain_needs_ticks(const struct gj_chain *chain);

// GJ_MAX_CHUNK, or less while the output comes back to the microphones.
GJ_REALTIME size_t gj_chain_most_frames(const struct gj_chain *chain);

// Up to that many frames of the buffers, from frame `offset` on.
GJ_REALTIME void gj_chain_run(struct gj_chain *chain, const struct gj_buffers *paths, size_t offset,
                              size_t n_frames, struct gj_handover *handover);

// The last `count` frames of what the enhancer hears; at most two hops.
GJ_REALTIME struct gj_enhancer_signals gj_chain_enhancer_signals(const struct gj_chain *chain,
                                                                 size_t count);

// When a chunk has ended on a tick. Returns whether the analysis has run.
GJ_REALTIME bool gj_chain_tick(struct gj_chain *chain);
