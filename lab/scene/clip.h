// A mono signal, whole in memory.
#pragma once

#include "dsp/base/error.h"

#include <stddef.h>

// Starts zeroed.
struct gj_clip {
    float *samples;
    size_t n_frames;
};

// Lengthens the clip by `count` frames of silence. On failure it stays as it was.
bool gj_clip_extend(struct gj_clip *clip, size_t count, struct gj_error *error);

// Lengthens it by samples that lie outside it. On failure it stays as it was.
bool gj_clip_append(struct gj_clip *clip, const float *samples, size_t count,
                    struct gj_error *error);

// Converts the clip from one rate to another, with no delay. On failure it stays as it was.
bool gj_clip_resample(struct gj_clip *clip, int from_rate, int to_rate, struct gj_error *error);

double gj_clip_variance(const struct gj_clip *clip);

void gj_clip_scale(const struct gj_clip *clip, double gain);

// Leaves it empty.
void gj_clip_free(struct gj_clip *clip);
