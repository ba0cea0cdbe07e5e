#include "dsp/kernels/kalman.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/vector.h"

static void correlate(const struct gj_correlation *correlation,
                      const struct gj_observation *observation, struct gj_spectrum reference,
                      size_t count)
{
    const struct gj_correlation c = *correlation;
    const struct gj_spectrum error = observation->error;
    const float *variance = observation->variance;
    const float keep = 0.85F, trust = observation->trust;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float power = reference.re[k] * reference.re[k] + reference.im[k] * reference.im[k];
        const float weight = trust / (variance[k] + 0.5F * power);
        const float re = weight * (error.re[k] * reference.re[k] + error.im[k] * reference.im[k]);
        const float im = weight * (error.im[k] * reference.re[k] - error.re[k] * reference.im[k]);
        const float product_re = keep * c.product.re[k] + re;
        const float product_im = keep * c.product.im[k] + im;
        const float chance = keep * keep * c.chance[k] + re * re + im * im;
        const float energy = keep * c.energy[k] + weight * power;
        const float found = product_re * product_re + product_im * product_im;
        c.product.re[k] = product_re;
        c.product.im[k] = product_im;
        c.chance[k] = chance;
        c.energy[k] = energy;
        c.excess[k] = found - chance;
        c.scale[k] = energy * energy + 1;
        c.surprise[k] = found / (chance + GJ_TINY_POWER);
    }
}

static void expect(float *expected, const float *covariance, struct gj_spectrum reference,
                   size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        expected[k] +=
            covariance[k] * (reference.re[k] * reference.re[k] + reference.im[k] * reference.im[k]);
}

static void invert(float *expected, const float *variance, float margin, float mu, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        expected[k] = mu / (margin * expected[k] + variance[k]);
}

static void update(const struct gj_partition *partition, const struct gj_kalman_step *step,
                   struct gj_spectrum reference, size_t count)
{
    const struct gj_partition p = *partition;
    const struct gj_kalman_step s = *step;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float x_re = reference.re[k], x_im = reference.im[k];
        const float gain = p.covariance[k] * s.inverse[k];
        const float re = p.weights.re[k] + gain * (s.error.re[k] * x_re + s.error.im[k] * x_im);
        const float im = p.weights.im[k] + gain * (s.error.im[k] * x_re - s.error.re[k] * x_im);
        const float left = p.covariance[k] * (1 - gain * (x_re * x_re + x_im * x_im));
        const float prior = s.share * s.prior[k];
        p.weights.re[k] = re;
        p.weights.im[k] = im;
        // The bound keeps a long silence from winding the error covariance up.
        p.covariance[k] = gj_smaller(s.growth * left + s.drift[k] * prior,
                                     3 * (prior + s.prior[k] * (re * re + im * im)));
    }
}

const struct gj_kalman_kernels GJ_FOR_ISA(gj_kalman_kernels) = {correlate, expect, invert, update};
