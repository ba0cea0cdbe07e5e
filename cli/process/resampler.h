// A stream through libsoxr. What comes out is in step with what goes in.
#pragma once

#include "dsp/base/error.h"

#include <soxr.h>

enum resampling {
    RESAMPLE_SOUND,     // nothing aliases, and little is held back
    RESAMPLE_FOR_PEAKS, // upward: every sample keeps its value, whatever its frequency
};

// Set the first two members.
struct resampler {
    bool (*give)(void *context, const float *samples, size_t count, struct gj_error *error);
    void *context;
    soxr_t soxr;
};

bool resampler_open(struct resampler *resampler, int from_rate, int to_rate,
                    enum resampling purpose, struct gj_error *error);

// NULL for `samples` is the end.
bool resampler_run(struct resampler *resampler, const float *samples, size_t count,
                   struct gj_error *error);

// Accepts one that was never opened.
void resampler_close(struct resampler *resampler);
