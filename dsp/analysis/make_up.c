#include "dsp/analysis/make_up.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/bins.h"

#define RATE 0.005F // 1.6 s
#define MOST_POWER_GAIN 6.0F

void gj_make_up_learn(struct gj_make_up *make_up, const float *talker, const float *cuts,
                      float weight, float idle)
{
    const float keep = 1 - weight * RATE;
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        make_up->offered[band] = keep * make_up->offered[band] + weight * talker[band] + idle;
        make_up->passed[band] =
            keep * make_up->passed[band] + weight * cuts[band] * cuts[band] * talker[band] + idle;
    }
}

void gj_make_up_gains(const struct gj_make_up *make_up, float *gains)
{
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++)
        gains[band] =
            sqrtf(gj_smaller(MOST_POWER_GAIN, (make_up->offered[band] + GJ_TINY_POWER) /
                                                  (make_up->passed[band] + GJ_TINY_POWER)));
}
