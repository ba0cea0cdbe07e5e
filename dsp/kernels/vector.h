// Vector types as wide as the instruction set being compiled. For kernel sources only.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define GJ_JOIN_(a, b) a##_##b
#define GJ_JOIN(a, b) GJ_JOIN_(a, b)
#define GJ_FOR_ISA(family) GJ_JOIN(family, GJ_ISA_SUFFIX)

enum { FLOAT_LANES = GJ_VECTOR_BYTES / 4, DOUBLE_LANES = GJ_VECTOR_BYTES / 8 };

typedef float vfloat __attribute__((vector_size(GJ_VECTOR_BYTES)));
typedef double vdouble __attribute__((vector_size(GJ_VECTOR_BYTES)));
typedef int32_t vint __attribute__((vector_size(GJ_VECTOR_BYTES)));

typedef vfloat unaligned_vfloat __attribute__((aligned(4), may_alias));
typedef vdouble unaligned_vdouble __attribute__((aligned(8), may_alias));

static inline vfloat load(const float *from)
{
    return *(const unaligned_vfloat *)from;
}

static inline void store(float *to, vfloat value)
{
    *(unaligned_vfloat *)to = value;
}

static inline vdouble load_doubles(const double *from)
{
    return *(const unaligned_vdouble *)from;
}

static inline void store_doubles(double *to, vdouble value)
{
    *(unaligned_vdouble *)to = value;
}

static inline vfloat splat(float value)
{
    return value - (vfloat){0};
}

// `mask` comes from comparing vectors.
static inline vfloat choose(vint mask, vfloat if_set, vfloat if_clear)
{
    return (vfloat)((mask & (vint)if_set) | (~mask & (vint)if_clear));
}

static inline vfloat vmin(vfloat a, vfloat b)
{
    return choose(a < b, a, b);
}

static inline vfloat vmax(vfloat a, vfloat b)
{
    return choose(a > b, a, b);
}

static inline vfloat vabs(vfloat value)
{
    return (vfloat)((vint)value & INT32_MAX);
}

// Adds quarters first, which is much shorter than a chain through every lane.
static inline float sum_lanes(vfloat value)
{
    typedef float quad __attribute__((vector_size(16)));
    const union {
        vfloat whole;
        quad part[FLOAT_LANES / 4];
    } split = {value};
    quad total = split.part[0];
#pragma GCC unroll 4
    for (int i = 1; i < FLOAT_LANES / 4; i++)
        total += split.part[i];
    return (total[0] + total[2]) + (total[1] + total[3]);
}
