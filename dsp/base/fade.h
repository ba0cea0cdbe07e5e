// A value that moves to each new target along an S-curve, so that no change clicks.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/kernels/signal.h"

#include <stdbool.h>

struct gj_fade {
    const struct gj_signal_kernels *kernels;
    float from, to;
    int position, length; // frames; the position is negative during a wait
};

void gj_fade_init(struct gj_fade *fade, float value);

// Starts from the present value, unless `to` is the target already.
GJ_REALTIME void gj_fade_to(struct gj_fade *fade, float to, int length);

// Stays at 0 for `wait` frames, then goes to 1.
GJ_REALTIME void gj_fade_in(struct gj_fade *fade, int wait, int length);

GJ_REALTIME static inline bool gj_fade_settled(const struct gj_fade *fade)
{
    return fade->position >= fade->length;
}

GJ_REALTIME static inline void gj_fade_finish(struct gj_fade *fade)
{
    fade->position = fade->length;
}

// Once for each chunk, after every path has used the fade.
GJ_REALTIME static inline void gj_fade_advance(struct gj_fade *fade, size_t n_frames)
{
    if (!gj_fade_settled(fade))
        fade->position += (int)n_frames;
}

// `at_0` where the value is 0 and `at_1` where it is 1, for up to GJ_MAX_CHUNK frames. Returns one
// of the two if it can, and else `scratch`, which may be either of them.
GJ_REALTIME const float *gj_fade_blend(const struct gj_fade *fade, const float *at_0,
                                       const float *at_1, float *scratch, size_t n_frames);

// The samples times the value, in the same way.
GJ_REALTIME const float *gj_fade_scale(const struct gj_fade *fade, const float *samples,
                                       float *scratch, size_t n_frames);
