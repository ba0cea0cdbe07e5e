// Arrays for the tests of kernels. They are misaligned, and N is no whole number of vectors.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/random.h"
#include "dsp/kernels/bins.h"
#include "tests/support/check.h"

#include <complex.h>
#include <string.h>

enum { N = 83, ROOM = 512 };

#define UNTOUCHED 12345.0F

static struct gj_arena arena;
static struct gj_random generator = {1995};

#define assert_close(value, expected) assert_near(value, expected, 2e-5 * (1 + fabs(expected)))

static inline float *draw(double least, double most)
{
    float *values = GJ_TAKE(&arena, float, ROOM + 1) + 1;
    for (size_t i = 0; i < ROOM; i++)
        values[i] = (float)(least + (most - least) * gj_random_uniform(&generator));
    return values;
}

static inline float *blank(void)
{
    return draw(UNTOUCHED, UNTOUCHED);
}

static inline float *copy(const float *values)
{
    return memcpy(blank(), values, ROOM * sizeof *values);
}

static inline struct gj_spectrum draw_spectrum(void)
{
    return (struct gj_spectrum){draw(-1, 1), draw(-1, 1)};
}

static inline struct gj_spectrum copy_spectrum(struct gj_spectrum spectrum)
{
    return (struct gj_spectrum){copy(spectrum.re), copy(spectrum.im)};
}

static inline double complex at(struct gj_spectrum spectrum, size_t k)
{
    return (double)spectrum.re[k] + I * (double)spectrum.im[k];
}

static inline double power_of(double complex value)
{
    return creal(value * conj(value));
}
