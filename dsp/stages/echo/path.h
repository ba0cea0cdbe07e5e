// The echo's path from the aligned feeds to the microphones: the loudspeakers' distortion, then
// about 350 ms of the room in a partitioned Kalman filter.
#pragma once

#include "dsp/stages/echo/distortion.h"
#include "dsp/stages/echo/feeds.h"
#include "dsp/stages/echo/whitener.h"

struct gj_echo_path {
    const struct gj_echo_kernels *kernels;
    struct gj_distortion distortion;
    struct gj_convolver convolver;
    struct gj_learner learner;
    bool looped;                                     // the feed is the engine's own output
    struct gj_whitener whitener;                     // only then
    struct gj_history estimate[GJ_MOST_MICROPHONES]; // of the echo, at a gain of 1
    struct gj_echo_frame frame;
    struct gj_echo_innovation innovation;
    float *transition;
    size_t updates;
    bool updated; // in this hop
};

// The path must stay where it is. A failure shows in the arena.
void gj_echo_path_init(struct gj_echo_path *path, struct gj_arena *arena,
                       const struct gj_grid *grid, int n_mics, bool looped);

GJ_REALTIME void gj_echo_path_reset(struct gj_echo_path *path);

// Keeps only this share of the weights, and raises their error covariance to match.
GJ_REALTIME void gj_echo_path_relearn(struct gj_echo_path *path, float kept);

// The root mean square of the path's error that the filter expects, at a gain of 1, in the band
// where that is largest.
GJ_REALTIME float gj_echo_path_uncertainty(const struct gj_echo_path *path);

// Adds to `estimate` for the chunk that the feeds took last, which lies within one tick.
GJ_REALTIME void gj_echo_path_run(struct gj_echo_path *path, struct gj_feeds *feeds, size_t phase,
                                  size_t n_frames);

// Two hops of a signal.
GJ_REALTIME void gj_echo_path_transform(const struct gj_echo_path *path, const float *frame,
                                        struct gj_spectrum to, size_t bins);

// The work of a hop. At tick 0:
GJ_REALTIME void gj_echo_path_start_hop(struct gj_echo_path *path, struct gj_feeds *feeds);

// At tick 1:
GJ_REALTIME void gj_echo_path_take_reference(struct gj_echo_path *path);

// At tick 2, once `frame.heard` is filled in:
GJ_REALTIME struct gj_echo_fit gj_echo_path_fit(struct gj_echo_path *path, float gain);

// Then, to learn from it; `mic` is the one that hears the echo well, and `alone` says, from 0 to 1,
// that the talker is silent.
GJ_REALTIME void gj_echo_path_update(struct gj_echo_path *path, float gain, int mic, float alone);

// At tick 3:
GJ_REALTIME void gj_echo_path_finish_hop(struct gj_echo_path *path, const struct gj_feeds *feeds,
                                         int mic);
