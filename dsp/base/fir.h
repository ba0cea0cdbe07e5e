// An FIR filter that fades from each set of taps to the next. It holds no signal, so one filter
// serves every path.
#pragma once

#include "dsp/base/fade.h"
#include "dsp/base/history.h"

struct gj_fir {
    struct gj_fir_taps {
        float *reversed;
        size_t count; // 0 for a plain delay
        size_t delay;
    } old, now, next;
    bool pending; // `next` waits for the fade to end
    struct gj_fade fade;
    int fade_frames;
};

// Starts as a plain delay of 0.
void gj_fir_init(struct gj_fir *fir, struct gj_arena *arena, size_t most_taps, int fade_frames);

// The first tap comes after `delay` frames. With no taps the filter is that delay alone. A fade
// that is running ends first, and the newest taps then follow.
GJ_REALTIME void gj_fir_set(struct gj_fir *fir, const float *taps, size_t count, size_t delay);

// Filters the last `n_frames` of the history, which must reach back over the delay, the taps and
// GJ_FIR_STEP more. `scratch` has room for GJ_CHUNK_ROOM floats. Returns it, or a part of the
// history.
GJ_REALTIME const float *gj_fir_run(const struct gj_fir *fir, const struct gj_history *history,
                                    float *scratch, size_t n_frames);

// Once for each chunk, after every path has used the filter.
GJ_REALTIME void gj_fir_advance(struct gj_fir *fir, size_t n_frames);

// Takes the newest taps at once, with no fade.
GJ_REALTIME void gj_fir_settle(struct gj_fir *fir);
