#include "dsp/kernels/spatial.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/vector.h"

GJ_REALTIME static void innovate(const struct gj_innovation *innovation,
                                 const struct gj_innovation_frame *frame, size_t count)
{
    const struct gj_innovation to = *innovation;
    const struct gj_innovation_frame f = *frame;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        to.error.re[k] = f.voice.re[k] - f.desired[k] * f.sum.re[k];
        to.error.im[k] = f.voice.im[k] - f.desired[k] * f.sum.im[k];
        const float mean = to.mean[k] + 0.02F * (f.voice_power[k] - to.mean[k]);
        const float recent = to.recent[k] + 0.85F * (f.voice_power[k] - to.recent[k]);
        to.mean[k] = mean;
        to.recent[k] = recent;
        // The mean keeps a chance dip in the voice from counting as a certainty.
        to.variance[k] = recent + 0.004F * mean + f.talker_power[k] + GJ_TINY_POWER;
    }
}

GJ_REALTIME static void phase(const struct gj_phase_bins *bins, struct gj_spectrum sum,
                              struct gj_spectrum difference, size_t count)
{
    const struct gj_phase_bins b = *bins;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        // in_1 times the conjugate of in_2, and the mean of their powers.
        const float sum_power = sum.re[k] * sum.re[k] + sum.im[k] * sum.im[k];
        const float difference_power =
            difference.re[k] * difference.re[k] + difference.im[k] * difference.im[k];
        const float re = sum_power - difference_power, power = sum_power + difference_power;
        const float im = 2 * (difference.im[k] * sum.re[k] - difference.re[k] * sum.im[k]);
        const float size = sqrtf(re * re + im * im), inverse = 1 / (size + GJ_TINY_POWER);

        // A rising sound has reached the microphones ahead of its echoes, so it counts for more.
        const float onset = power / (power + 2 * b.background[k] + GJ_TINY_POWER);
        b.background[k] += 0.2F * (power - b.background[k]);
        b.weight[k] = b.mask[k] * onset * onset * sqrtf(sqrtf(size));
        b.power[k] = power;
        b.cosine[k] = re * inverse;
        b.phase.re[k] = (re * b.turn.re[k] - im * b.turn.im[k]) * inverse;
        b.phase.im[k] = (re * b.turn.im[k] + im * b.turn.re[k]) * inverse;
    }
}

GJ_REALTIME static void whiten(struct gj_spectrum to, struct gj_spectrum from, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float re = from.re[k], im = from.im[k];
        const float inverse = 1 / (sqrtf(re * re + im * im) + GJ_TINY_POWER);
        to.re[k] = re * inverse;
        to.im[k] = im * inverse;
    }
}

GJ_REALTIME static float accumulate(struct gj_spectrum match, float keep, struct gj_spectrum phase,
                                    const float *weight, size_t count)
{
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t k = 0; k < count; k++) {
        match.re[k] = keep * match.re[k] + weight[k] * phase.re[k];
        match.im[k] = keep * match.im[k] + weight[k] * phase.im[k];
        total += weight[k];
    }
    return total;
}

GJ_REALTIME static struct gj_pair_sums compare(const struct gj_pair_bins *bins,
                                               const struct gj_spectrum inputs[2], size_t first,
                                               size_t count)
{
    const struct gj_pair_bins b = *bins;
    const struct gj_spectrum x = inputs[0], y = inputs[1];
    // Ratios of powers. A steady noise passes the first in one bin of some thousands.
    const float steep = 9, slight = 2.5F, far_below = 3e-5F;
    float x_rises = 0, y_rises = 0, x_missed = 0, y_missed = 0, x_silent = 0, y_silent = 0;
    float x_total = 0, y_total = 0, likeness = 0, loudness = 0;
#pragma omp simd reduction(+ : x_rises, y_rises, x_missed, y_missed, x_silent, y_silent, x_total, y_total, likeness, loudness)
    for (size_t k = first; k < count; k++) {
        const float x_power = x.re[k] * x.re[k] + x.im[k] * x.im[k];
        const float y_power = y.re[k] * y.re[k] + y.im[k] * y.im[k];
        const float x_was = b.background[0][k] + GJ_TINY_POWER;
        const float y_was = b.background[1][k] + GJ_TINY_POWER;
        const float x_rose = x_power > steep * x_was ? 1 : 0;
        const float y_rose = y_power > steep * y_was ? 1 : 0;
        const float size = sqrtf(x_power) * sqrtf(y_power), inverse = 1 / (size + GJ_TINY_POWER);
        const float cosine = (x.re[k] * y.re[k] + x.im[k] * y.im[k]) * inverse;
        b.phase.re[k] = cosine;
        b.phase.im[k] = (x.im[k] * y.re[k] - x.re[k] * y.im[k]) * inverse;
        b.rising[k] = gj_larger(x_rose, y_rose);
        b.background[0][k] += 0.1F * (x_power - b.background[0][k]);
        b.background[1][k] += 0.1F * (y_power - b.background[1][k]);
        x_rises += x_rose;
        y_rises += y_rose;
        x_missed += x_power < slight * x_was ? y_rose : 0;
        y_missed += y_power < slight * y_was ? x_rose : 0;
        x_silent += x_power < far_below * y_power ? 1 : 0;
        y_silent += y_power < far_below * x_power ? 1 : 0;
        x_total += x_power;
        y_total += y_power;
        // Any two microphones agree in the bass, where a deep voice has most of its power.
        likeness += (float)(int)k * sqrtf(size) * cosine;
        loudness += (float)(int)k * sqrtf(size);
    }
    return (struct gj_pair_sums){{x_rises, y_rises},
                                 {x_missed, y_missed},
                                 {x_silent, y_silent},
                                 {x_total, y_total},
                                 likeness,
                                 loudness};
}

GJ_REALTIME static void block(struct gj_spectrum reference, struct gj_spectrum difference,
                              struct gj_spectrum leak, struct gj_spectrum sum, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        reference.re[k] = difference.re[k] - (leak.re[k] * sum.re[k] - leak.im[k] * sum.im[k]);
        reference.im[k] = difference.im[k] - (leak.re[k] * sum.im[k] + leak.im[k] * sum.re[k]);
    }
}

GJ_REALTIME static void leak(const struct gj_leak_bins *bins, struct gj_spectrum reference,
                             const float *reference_power, struct gj_spectrum voice,
                             const float *share, size_t count)
{
    const struct gj_leak_bins b = *bins;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float voice_power = voice.re[k] * voice.re[k] + voice.im[k] * voice.im[k];
        // No bin counts as more than 30 dB clear of the noise.
        const float weight = share[k] / (reference_power[k] + 1e-3F * voice_power + GJ_TINY_POWER);
        b.information[k] = weight * voice_power;
        b.gradient.re[k] = weight * (reference.re[k] * voice.re[k] + reference.im[k] * voice.im[k]);
        b.gradient.im[k] = weight * (reference.im[k] * voice.re[k] - reference.re[k] * voice.im[k]);
    }
}

GJ_REALTIME static void hold(float *power, const float *sum_share, const float *sum,
                             const float *voice_share, const float *voice, size_t count)
{
#pragma omp simd
    for (size_t k = 0; k < count; k++)
        power[k] =
            gj_larger(0.5F * power[k], gj_larger(sum_share[k] * sum[k], voice_share[k] * voice[k]));
}

GJ_REALTIME static void spare(float *desired, const struct gj_noise_floor *state,
                              const struct gj_spare_frame *frame, size_t count)
{
    const struct gj_noise_floor b = *state;
    const struct gj_spare_frame f = *frame;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float recent = b.recent[k] + 0.2F * (f.reference[k] - b.recent[k]);
        const float mean = b.mean[k] + 0.02F * (f.reference[k] - b.mean[k]);
        const float floor = gj_smaller(recent, 1.01F * b.floor[k] + 2e-4F * recent);
        b.recent[k] = recent;
        b.mean[k] = mean;
        b.floor[k] = floor;

        // A steady noise shows as a floor within 10 dB of the mean.
        const float noise = gj_smaller(1e3F, 10 * floor / (mean + GJ_TINY_POWER) + f.rival);
        desired[k] =
            gj_smaller(f.talker[k], f.sum[k]) / ((f.sum[k] + GJ_TINY_POWER) * (1 + noise * noise));
    }
}

GJ_REALTIME static float harm(const struct gj_harm_frame *frame, const float *weight, size_t count)
{
    const struct gj_harm_frame f = *frame;
    float total = 0, weights = GJ_TINY_POWER;
#pragma omp simd reduction(+ : total, weights)
    for (size_t k = 0; k < count; k++) {
        total += weight[k] * (f.output[k] - f.sum[k]) /
                 (f.output[k] + f.sum[k] + f.talker[k] + f.usual[k] + GJ_TINY_POWER);
        weights += weight[k];
    }
    return total / weights;
}

const struct gj_spatial_kernels GJ_FOR_ISA(gj_spatial_kernels) = {
    innovate, phase, whiten, accumulate, compare, block, leak, hold, spare, harm};
