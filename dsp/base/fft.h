// Transforms of one size, through FFTW. Nothing else calls FFTW.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"

#include <complex.h>
#include <stdbool.h>
#include <stddef.h>

struct gj_fft;

// Any thread but the audio thread. NULL if out of memory.
struct gj_fft *gj_fft_create(size_t size);

// The same for complex samples, to be used with gj_fft_complex alone.
struct gj_fft *gj_fft_create_complex(size_t size);

// Accepts NULL.
void gj_fft_destroy(struct gj_fft *fft);

// Has the arena destroy it, as gj_arena_adopt does.
struct gj_fft *gj_fft_adopt(struct gj_arena *arena, struct gj_fft *fft);

// The arrays come from an arena and do not overlap. A spectrum has size / 2 + 1 bins.
GJ_REALTIME void gj_fft_forward(const struct gj_fft *fft, const float *samples,
                                float complex *spectrum);

// Multiplies by the size, and spoils the spectrum.
GJ_REALTIME void gj_fft_inverse(const struct gj_fft *fft, float complex *spectrum, float *samples);

// The inverse multiplies by the size. `from` stays as it is.
GJ_REALTIME void gj_fft_complex(const struct gj_fft *fft, bool inverse, const float complex *from,
                                float complex *to);
