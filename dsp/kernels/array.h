// Arithmetic on float arrays of any length and alignment. Nothing past `count` is touched, and an
// output may be one of the inputs.
#pragma once

#include "dsp/kernels/isa.h"

#include <stddef.h>

struct gj_array_kernels {
    GJ_REALTIME float (*dot)(const float *a, const float *b, size_t count);
    // The largest magnitude. NaN is passed over.
    GJ_REALTIME float (*peak)(const float *samples, size_t count);
    GJ_REALTIME void (*multiply)(float *to, const float *a, const float *b, size_t count);
    GJ_REALTIME void (*scale)(float *to, const float *from, float gain, size_t count);
    // to += gain * from
    GJ_REALTIME void (*add_scaled)(float *to, const float *from, float gain, size_t count);
};

GJ_DECLARE_KERNELS(gj_array_kernels)
