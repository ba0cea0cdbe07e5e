// Denormal numbers are a hundred times slower on many processors, and a filter that decays in
// silence fills with them. JACK does not turn them off for us.
#pragma once

#include <stdint.h>

// Makes this thread treat them as zero, and returns the mode to restore.
static inline uint64_t gj_denormals_flush(void);
static inline void gj_denormals_restore(uint64_t mode);

#if defined(__SSE2__)

#include <xmmintrin.h>

static inline void gj_denormals_restore(uint64_t mode)
{
    _mm_setcsr((unsigned)mode);
}

static inline uint64_t gj_denormals_flush(void)
{
    const unsigned mode = _mm_getcsr(), flush_results = 1 << 15, flush_operands = 1 << 6;
    gj_denormals_restore(mode | flush_results | flush_operands);
    return mode;
}

#elif defined(__aarch64__)

static inline void gj_denormals_restore(uint64_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}

static inline uint64_t gj_denormals_flush(void)
{
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    gj_denormals_restore(mode | 1 << 24);
    return mode;
}

#elif defined(__arm__) && defined(__ARM_FP)

static inline void gj_denormals_restore(uint64_t mode)
{
    __asm__ volatile("vmsr fpscr, %0" : : "r"((uint32_t)mode) : "memory");
}

static inline uint64_t gj_denormals_flush(void)
{
    uint32_t mode = 0;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(mode));
    gj_denormals_restore(mode | 1 << 24);
    return mode;
}

#else

static inline void gj_denormals_restore(uint64_t mode)
{
    (void)mode;
}

static inline uint64_t gj_denormals_flush(void)
{
    return 0;
}

#endif
