// Seeded random numbers that are the same on every machine.
#pragma once

#include <math.h>
#include <stdint.h>

struct gj_random {
    uint64_t state; // any seed
};

// SplitMix64.
static inline uint64_t gj_random_bits(struct gj_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

// Between 0 and 1, and never either.
static inline double gj_random_uniform(struct gj_random *random)
{
    return ((double)(gj_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

// Mean 0 and variance 1.
static inline double gj_random_gaussian(struct gj_random *random)
{
    const double radius = sqrt(-2 * log(gj_random_uniform(random)));
    return radius * cos(2 * M_PI * gj_random_uniform(random));
}
