#include "dsp/enhancer/treble.h"

#include "dsp/base/scalar.h"

#include <string.h>

enum { BINS = GJ_ENHANCER_BINS, TOP = 3 * BINS / 4 };

#define NOISE_RATE 0.04F     // 0.2 s
#define MOST_RISE 4.0F       // of one frame over the floor, so that a click counts for little
#define OVERSUBTRACTION 1.6F // a pool's power varies by about a quarter

// At minimum phase, a deep cut here turns the phase of the voice below, so it must not flutter.
#define LEAST_WIENER_GAIN 0.15F

void gj_treble_init(struct gj_treble *treble, struct gj_arena *arena, size_t bins)
{
    const size_t pools = bins > BINS ? (bins - BINS) / GJ_POOL_BINS : 0;
    *treble = (struct gj_treble){gj_array_kernels_for(gj_isa_best()), pools,
                                 GJ_TAKE(arena, float, pools), GJ_TAKE(arena, float, pools)};
}

void gj_treble_restart(struct gj_treble *treble)
{
    memset(treble->power, 0, treble->pools * sizeof(float));
    memset(treble->noise, 0, treble->pools * sizeof(float));
}

static float kept_of_top(const struct gj_treble *treble, const float *power, const float *gains)
{
    float kept[BINS - TOP], total = GJ_TINY_POWER;
    treble->array->multiply(kept, power + TOP, gains + TOP, BINS - TOP);
#pragma omp simd reduction(+ : total)
    for (int k = TOP; k < BINS; k++)
        total += power[k];
    return sqrtf(gj_smaller(1, treble->array->dot(kept, gains + TOP, BINS - TOP) / total));
}

// The floor is a mean weighted by the absence of a voice, after Gerkmann and Hendriks (2012).
void gj_treble_listen(struct gj_treble *treble, const float *power, const float *gains)
{
    const float absent = 1 - kept_of_top(treble, power, gains);
    for (size_t pool = 0; pool < treble->pools; pool++) {
        float total = 0, *noise = &treble->noise[pool];
#pragma omp simd reduction(+ : total)
        for (int k = 0; k < GJ_POOL_BINS; k++)
            total += power[BINS + pool * GJ_POOL_BINS + k];
        const float smooth = treble->power[pool] = (treble->power[pool] + total) / 2;
        const float rate = NOISE_RATE * (smooth < *noise ? 1 : absent * absent);
        const float limited = *noise > 0 ? gj_smaller(smooth, MOST_RISE * *noise) : smooth;
        *noise += rate * (limited - *noise);
    }
}

void gj_treble_gains(const struct gj_treble *treble, const float *power, const float *gains,
                     float *above)
{
    const float kept = kept_of_top(treble, power, gains);
    for (size_t pool = 0; pool < treble->pools; pool++) {
        const float noise = treble->noise[pool] / (treble->power[pool] + GJ_TINY_POWER);
        const float gain = kept * gj_larger(LEAST_WIENER_GAIN, 1 - OVERSUBTRACTION * noise);
        for (int k = 0; k < GJ_POOL_BINS; k++)
            above[pool * GJ_POOL_BINS + k] = gain;
    }
}
