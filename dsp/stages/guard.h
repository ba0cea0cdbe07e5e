// Keeps any canceller from doing harm. When one makes the sound louder or eats the talker, the
// guard fades to the plain sum; when that lasts, it resets the canceller.
#pragma once

#include "dsp/base/fade.h"
#include "dsp/base/grid.h"
#include "dsp/filters/canceller.h"
#include "dsp/kernels/array.h"

#include <stdint.h>

struct gj_guard {
    const struct gj_array_kernels *array;
    struct gj_grid grid;
    bool on;
    struct gj_fade share; // of the canceller in the output
    float dry_energy, voice_energy, peak;
    int harm_ticks;
    bool resetting;
    uint32_t resets;
};

// One tick of each signal.
struct gj_guard_view {
    const float *dry, *voice; // lined up
    const float *ahead;       // the sum before its delay
    bool talker_eaten;
    bool idle; // there is nothing to cancel
};

void gj_guard_init(struct gj_guard *guard, const struct gj_grid *grid);

GJ_REALTIME void gj_guard_retune(struct gj_guard *guard, bool on);

// Fades out, resets the canceller, and fades in again. This is not counted.
GJ_REALTIME void gj_guard_request_reset(struct gj_guard *guard);

// Changes `voice` in place.
GJ_REALTIME void gj_guard_run(const struct gj_guard *guard, int path, const float *dry,
                              float *voice, size_t n_frames);

GJ_REALTIME void gj_guard_advance(struct gj_guard *guard, size_t n_frames);

GJ_REALTIME void gj_guard_tick(struct gj_guard *guard, const struct gj_guard_view *view,
                               struct gj_canceller *canceller);
