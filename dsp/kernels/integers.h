// Products of 16-bit integers, for the networks. For kernel sources only.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/kernels/vector.h"

#include <string.h>

#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#endif

typedef int16_t vshort __attribute__((vector_size(GJ_VECTOR_BYTES), may_alias));
typedef uint16_t vushort __attribute__((vector_size(GJ_VECTOR_BYTES)));

// Multiplies, and adds neighbours to a sum. Compilers do not find these instructions by themselves.
GJ_REALTIME static inline vint add_pairs(vint sums, vshort a, vshort b)
{
#if GJ_VECTOR_BYTES == 64
    return (vint)_mm512_dpwssd_epi32((__m512i)sums, (__m512i)a, (__m512i)b);
#elif GJ_VECTOR_BYTES == 32
    return sums + (vint)_mm256_madd_epi16((__m256i)a, (__m256i)b);
#elif defined(__SSE2__)
    return sums + (vint)_mm_madd_epi16((__m128i)a, (__m128i)b);
#elif defined(__aarch64__)
    return sums + vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
#elif defined(__ARM_NEON)
    const int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    const int32x4_t high = vmull_s16(vget_high_s16((int16x8_t)a), vget_high_s16((int16x8_t)b));
    return sums + (vint)vcombine_s32(vpadd_s32(vget_low_s32(low), vget_high_s32(low)),
                                     vpadd_s32(vget_low_s32(high), vget_high_s32(high)));
#else
    for (int i = 0; i < FLOAT_LANES; i++)
        sums[i] += a[2 * i] * b[2 * i] + a[2 * i + 1] * b[2 * i + 1];
    return sums;
#endif
}

static inline vshort splat_pair(const int16_t *pair)
{
    int32_t both;
    memcpy(&both, pair, sizeof both);
    return (vshort)(both - (vint){0});
}
