// The loudspeakers' feeds as the echo's filter needs them: as mid and side, and delayed by the bulk
// of the echo's delay, to a fraction of a frame.
//
// Two feeds that are nearly equal would leave the two paths ill-determined. Their mid and side are
// nearly unrelated, and the side of equal feeds is silence, which needs no work.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/kernels/array.h"
#include "dsp/kernels/signal.h"

enum { GJ_FEED_MID, GJ_FEED_SIDE, GJ_FEED_TAPS = 32 };

struct gj_feeds {
    const struct gj_signal_kernels *signal;
    const struct gj_array_kernels *array;
    struct gj_grid grid;
    struct gj_history sent[2];    // mid and side, up to the present
    struct gj_history aligned[2]; // the same, delayed; up to the end of this hop if foreseen
    size_t silent_frames[2];      // since the last sound
    size_t remembered_frames;     // after so much silence, nothing is left in any filter
    float ceiling;                // where a feed is clipped
    double delay, most_delay;     // frames
    double drift;                 // of the delay, in frames per frame
    struct gj_feed_tap {          // how this tick is read
        size_t delay;
        bool whole;
        float taps[GJ_FEED_TAPS];
    } tap;
};

// `tail_frames` is the length of the filters that follow.
void gj_feeds_init(struct gj_feeds *feeds, struct gj_arena *arena, const struct gj_grid *grid,
                   size_t most_delay, size_t tail_frames);

// How many frames at the start are silence in both. Either may be NULL.
GJ_REALTIME size_t gj_feeds_leading_silence(const struct gj_feeds *feeds,
                                            const float *const speakers[2], size_t n_frames);

// A feed that is NULL counts as a copy of the other.
GJ_REALTIME void gj_feeds_take(struct gj_feeds *feeds, const float *const speakers[2],
                               size_t n_frames);

// Once a hop, with its mean power. A float file may be scaled like integers, but a lone sample that
// large is a fault, which would swamp every mean. So only a lasting level raises the ceiling.
GJ_REALTIME void gj_feeds_allow(struct gj_feeds *feeds, float power);

// 0 if both are long silent, 1 if the side is, else 2.
GJ_REALTIME int gj_feeds_live(const struct gj_feeds *feeds);

// A delay shorter than the interpolator's taps is rounded to whole frames, and does not drift.
GJ_REALTIME static inline bool gj_feeds_adjustable(const struct gj_feeds *feeds)
{
    return 2 * feeds->delay >= GJ_FEED_TAPS;
}

// Adds to the delay. False if that met a limit.
GJ_REALTIME bool gj_feeds_shift(struct gj_feeds *feeds, double frames);

// Lets the delay drift for so many frames.
GJ_REALTIME void gj_feeds_drift(struct gj_feeds *feeds, size_t n_frames);

// At the start of a hop. If the delay is so long that the hop has been sent already, aligns all of
// it and returns true.
GJ_REALTIME bool gj_feeds_foresee(struct gj_feeds *feeds);

// Otherwise: aligns the chunk last taken, which lies within one tick from frame `phase` of the hop.
GJ_REALTIME void gj_feeds_align(struct gj_feeds *feeds, size_t phase, size_t n_frames);
