// What the filters' kernels share. For kernel sources only.
#pragma once

#include "dsp/kernels/vector.h"

// For a body that must be specialised for its constant arguments, or keep vectors in registers.
#define INLINE static inline __attribute__((always_inline))

// Reads a whole vector, and clears the lanes from `count` on.
static inline vfloat load_first(const float *from, size_t count)
{
    const int32_t lanes[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const vint wanted = (vint)load((const float *)lanes) < (int32_t)count;
    return (vfloat)((vint)load(from) & wanted);
}
