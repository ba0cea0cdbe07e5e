// Reads a clip at another rate, through a windowed sinc.
#pragma once

#include "dsp/base/realtime.h"
#include "lab/scene/clip.h"

#include <stdint.h>

// The kernel reaches this many samples of the lower rate to each side.
enum { GJ_SINC_REACH = 32 };

// Passes `bandwidth` of the band up to the Nyquist frequency. `x` is in samples.
double gj_sinc(double x, double bandwidth);

struct gj_interpolator {
    const struct gj_array_kernels *kernels;
    int up, down; // the ratio of the rates, in lowest terms
    int n_phases, n_taps;
    float *table;
};

bool gj_interpolator_init(struct gj_interpolator *interpolator, int from_rate, int to_rate,
                          struct gj_error *error);

void gj_interpolator_free(struct gj_interpolator *interpolator);

// Gives `count` frames at the new rate, from its frame `first`. Beyond its ends the clip is silent,
// unless it is `looped`; a looped clip must be longer than the kernel.
GJ_REALTIME void gj_interpolator_read(const struct gj_interpolator *interpolator,
                                      const struct gj_clip *clip, bool looped, uint64_t first,
                                      float *out, size_t count);
