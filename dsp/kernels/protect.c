#include "dsp/kernels/protect.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/vector.h"

GJ_REALTIME static void innovate(const struct gj_innovation *innovation,
                                 const struct gj_innovation_frame *frame, size_t count)
{
    const struct gj_innovation to = *innovation;
    const struct gj_innovation_frame f = *frame;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        to.error.re[k] = f.voice.re[k] - f.restraint[k] * f.sum.re[k];
        to.error.im[k] = f.voice.im[k] - f.restraint[k] * f.sum.im[k];
        const float mean = to.mean[k] + 0.02F * (f.voice_power[k] - to.mean[k]);
        const float recent = to.recent[k] + 0.85F * (f.voice_power[k] - to.recent[k]);
        to.mean[k] = mean;
        to.recent[k] = recent;
        // The mean keeps a chance dip in the voice from counting as a certainty.
        to.variance[k] = recent + 0.004F * mean + f.talker_power[k] + GJ_TINY_POWER;
    }
}

GJ_REALTIME static float phase(const struct gj_phase_bins *bins, struct gj_spectrum sum,
                               struct gj_spectrum difference, size_t count)
{
    const struct gj_phase_bins b = *bins;
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t k = 0; k < count; k++) {
        const struct gj_cross cross = gj_cross_at(sum, difference, k);
        const float re = cross.re, im = cross.im, power = cross.power;
        const float size = sqrtf(re * re + im * im), inverse = 1 / (size + GJ_TINY_POWER);

        // A rising sound has reached the microphones ahead of its echoes, so it counts for more.
        const float onset = power / (power + 2 * b.background[k] + GJ_TINY_POWER);
        b.background[k] += 0.2F * (power - b.background[k]);
        const float weight = b.mask[k] * onset * onset * sqrtf(sqrtf(size));

        b.match.re[k] = 0.5F * b.match.re[k] + weight * (re * inverse);
        b.match.im[k] = 0.5F * b.match.im[k] + weight * (im * inverse);
        b.weight[k] = weight;
        b.cosine[k] = re * inverse;
        total += weight;
    }
    return total;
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
                             const float *reference_power, struct gj_spectrum voice, size_t count)
{
    const struct gj_leak_bins b = *bins;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float voice_power = voice.re[k] * voice.re[k] + voice.im[k] * voice.im[k];
        // No bin counts as more than 30 dB clear of the noise.
        const float weight = 1 / (reference_power[k] + 1e-3F * voice_power + GJ_TINY_POWER);
        b.information[k] = weight * voice_power;
        b.gradient.re[k] = weight * (reference.re[k] * voice.re[k] + reference.im[k] * voice.im[k]);
        b.gradient.im[k] = weight * (reference.im[k] * voice.re[k] - reference.re[k] * voice.im[k]);
    }
}

GJ_REALTIME static void talker(const struct gj_talker_bins *bins,
                               const struct gj_talker_frame *frame, size_t count)
{
    const struct gj_talker_bins b = *bins;
    const struct gj_talker_frame f = *frame;
#pragma omp simd
    for (size_t k = 0; k < count; k++) {
        const float power = gj_larger(
            0.5F * b.power[k], gj_larger(f.sum_share * f.sum[k], f.voice_share * f.voice[k]));
        b.power[k] = power;

        const float recent = b.recent[k] + 0.2F * (f.reference[k] - b.recent[k]);
        const float mean = b.mean[k] + 0.02F * (f.reference[k] - b.mean[k]);
        const float floor = gj_smaller(recent, 1.01F * b.floor[k] + 2e-4F * recent);
        b.recent[k] = recent;
        b.mean[k] = mean;
        b.floor[k] = floor;

        // A steady noise shows as a floor within 10 dB of the mean.
        const float noise = gj_smaller(1e3F, 10 * floor / (mean + GJ_TINY_POWER) + f.rival);
        b.restraint[k] =
            gj_smaller(power, f.sum[k]) / ((f.sum[k] + GJ_TINY_POWER) * (1 + noise * noise));
    }
}

GJ_REALTIME static float share(const float *weight, const float *part, const float *whole,
                               size_t count)
{
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t k = 0; k < count; k++)
        total += weight[k] * part[k] / (part[k] + whole[k] + GJ_TINY_POWER);
    return total;
}

const struct gj_protect_kernels GJ_FOR_ISA(gj_protect_kernels) = {innovate, phase,  block,
                                                                  leak,     talker, share};
