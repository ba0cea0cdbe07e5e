// The power in each band of a signal's latest frame.
#pragma once

#include "dsp/base/filterbank.h"
#include "dsp/base/history.h"
#include "dsp/base/transform.h"

struct gj_framer {
    struct gj_transform transform;
    struct gj_filterbank bank;
    float *window, *power;
    struct gj_spectrum spectrum;
};

// The window falls over its last `fall` samples.
void gj_framer_init(struct gj_framer *framer, struct gj_arena *arena, double rate, size_t size,
                    size_t fall);

// For the frame that ended `lag` samples ago. Its spectrum and power stay in the framer.
GJ_REALTIME void gj_framer_run(struct gj_framer *framer, const struct gj_history *history,
                               size_t lag, float powers[GJ_MASK_BANDS]);
