// A transform of one size with its working memory, between samples and a struct gj_spectrum.
// FFTW takes the samples in pairs, as complex numbers. Our kernel then untangles them, which is a
// third quicker than its real transforms and gives the layout that we need.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/fft.h"
#include "dsp/kernels/array.h"
#include "dsp/kernels/bins.h"

struct gj_transform {
    const struct gj_bin_kernels *kernels;
    const struct gj_array_kernels *array;
    struct gj_fft *fft;
    size_t size;
    float *samples;
    float complex *pairs;
    struct gj_spectrum tangled, padded;
    struct gj_spectrum forward_turn, inverse_turn;
};

struct gj_spectrum gj_spectrum_take(struct gj_arena *arena, size_t bins);

GJ_REALTIME void gj_spectrum_clear(struct gj_spectrum spectrum, size_t bins);
GJ_REALTIME void gj_spectrum_copy(struct gj_spectrum to, struct gj_spectrum from, size_t bins);

// Rises along a quarter sine and falls along another over the last `fall` samples. It is scaled so
// that a tone's spectrum does not depend on the size.
float *gj_window_take(struct gj_arena *arena, size_t size, size_t fall);

// A failure shows in the arena. The arena frees the plan too.
void gj_transform_init(struct gj_transform *transform, struct gj_arena *arena, size_t size);

// The first `bins` of the spectrum of transform->samples, which stay as they are.
GJ_REALTIME void gj_transform_forward(const struct gj_transform *transform, struct gj_spectrum to,
                                      size_t bins);

// The same for a frame times a window.
GJ_REALTIME void gj_transform_frame(const struct gj_transform *transform, const float *frame,
                                    const float *window, struct gj_spectrum to, size_t bins);

// Takes the bins from `bins` on to be zero. Returns transform->samples.
GJ_REALTIME float *gj_transform_inverse(const struct gj_transform *transform,
                                        struct gj_spectrum from, size_t bins);
