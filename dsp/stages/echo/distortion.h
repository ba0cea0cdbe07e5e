// A loudspeaker's distortion, as a memoryless curve ahead of the echo's linear path (a Hammerstein
// model). The curve is a sum of a few fixed shapes, whose amounts are found by recursive least
// squares on the canceller's own error.
#pragma once

#include "dsp/base/history.h"
#include "dsp/kalman/learner.h"
#include "dsp/kernels/echo.h"

struct gj_distortion {
    const struct gj_echo_kernels *kernels;
    struct gj_history played[2]; // the aligned mid and side, as the loudspeakers play them
    struct gj_curve curve;
    float peak;                                  // of the feeds, lately
    float information[GJ_SHAPES][GJ_SHAPES];     // about the amounts
    float *shaped[2];                            // a frame of mid and side
    struct gj_spectrum frame, echoes[GJ_SHAPES]; // of each shape
};

void gj_distortion_init(struct gj_distortion *distortion, struct gj_arena *arena,
                        const struct gj_grid *grid);

// Makes the curve a straight line.
GJ_REALTIME void gj_distortion_reset(struct gj_distortion *distortion);

// Whether the curve is bent enough to matter.
GJ_REALTIME bool gj_distortion_found(const struct gj_distortion *distortion);

// Adds the last `n_frames` of the aligned mid and side to `played`.
GJ_REALTIME void gj_distortion_play(struct gj_distortion *distortion,
                                    const struct gj_history aligned[2], size_t n_frames);

// `frames` are the aligned mid and side that the learner's last reference was played from, and the
// observation is of the convolver's `output`.
GJ_REALTIME void gj_distortion_learn(struct gj_distortion *distortion,
                                     const struct gj_learner *learner,
                                     const struct gj_convolver *convolver,
                                     const float *const frames[2],
                                     const struct gj_observation *observation, int output);
