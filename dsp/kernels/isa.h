// Picks an instruction set at run time.
//
// A family of kernels is a struct of function pointers. Its one source file is compiled for every
// instruction set, and names its struct with GJ_FOR_ISA.
#pragma once

#include "dsp/base/realtime.h"

enum gj_isa {
    GJ_ISA_BASELINE, // SSE2, or NEON on 64-bit ARM
    GJ_ISA_AVX2,
    GJ_ISA_NEON = GJ_ISA_AVX2, // on 32-bit ARM
    GJ_ISA_AVX512,
};

// The best that this processor runs, or a lower one named by the variable GJBEAM_ISA.
enum gj_isa gj_isa_best(void);

const char *gj_isa_name(enum gj_isa isa);

// Declares `const struct FAMILY *FAMILY_for(enum gj_isa)`.
#ifdef __x86_64__
#define GJ_DECLARE_KERNELS(family) \
    extern const struct family family##_baseline, family##_avx2, family##_avx512; \
    static inline const struct family *family##_for(enum gj_isa isa) \
    { \
        const struct family *const all[] = {&family##_baseline, &family##_avx2, &family##_avx512}; \
        return all[isa]; \
    }
#elif defined(__arm__) && defined(__ARM_PCS_VFP)
#define GJ_OPTIONAL_NEON
#define GJ_DECLARE_KERNELS(family) \
    extern const struct family family##_baseline, family##_neon; \
    static inline const struct family *family##_for(enum gj_isa isa) \
    { \
        return isa == GJ_ISA_NEON ? &family##_neon : &family##_baseline; \
    }
#else
#define GJ_DECLARE_KERNELS(family) \
    extern const struct family family##_baseline; \
    static inline const struct family *family##_for(enum gj_isa isa) \
    { \
        (void)isa; \
        return &family##_baseline; \
    }
#endif
