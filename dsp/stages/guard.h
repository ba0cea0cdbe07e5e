// Keeps any canceller from doing harm. When one makes the sound louder or eats the talker, the
// guard fades to the plain sum; when that lasts, it asks for a reset.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/fade.h"
#include "dsp/base/grid.h"
#include "dsp/kernels/array.h"

#include <stdint.h>

struct gj_guard {
    const struct gj_array_kernels *array;
    struct gj_grid grid;
    bool on;
    struct gj_fade share; // of the canceller in the output
    float dry_energy, voice_energy, peak;
    int harm_ticks;
};

// One tick of each signal.
struct gj_guard_view {
    const float *dry, *voice; // lined up
    const float *ahead;       // the sum before its delay
    bool talker_cancelled;
    bool idle; // there is nothing to cancel, or the canceller is about to be reset
};

void gj_guard_init(struct gj_guard *guard, const struct gj_grid *grid);

GJ_REALTIME void gj_guard_retune(struct gj_guard *guard, bool on);

// Whether the canceller has been faded out wholly.
GJ_REALTIME bool gj_guard_closed(const struct gj_guard *guard);

// After the canceller has been reset.
GJ_REALTIME void gj_guard_forgive(struct gj_guard *guard);

// Changes `voice` in place.
GJ_REALTIME void gj_guard_run(const struct gj_guard *guard, int path, const float *dry,
                              float *voice, size_t n_frames);

GJ_REALTIME void gj_guard_advance(struct gj_guard *guard, size_t n_frames);

// Returns whether the harm has lasted long enough for a reset.
GJ_REALTIME bool gj_guard_tick(struct gj_guard *guard, const struct gj_guard_view *view);
