// The per-bin arithmetic of dsp/protect/.
#pragma once

#include "dsp/kernels/bins.h"

// One bin of in_1 times the conjugate of in_2, and the mean of their powers.
struct gj_cross {
    float re, im, power;
};

static inline struct gj_cross gj_cross_at(struct gj_spectrum sum, struct gj_spectrum difference,
                                          size_t k)
{
    const float sum_power = sum.re[k] * sum.re[k] + sum.im[k] * sum.im[k];
    const float difference_power =
        difference.re[k] * difference.re[k] + difference.im[k] * difference.im[k];
    return (struct gj_cross){sum_power - difference_power,
                             2 * (difference.im[k] * sum.re[k] - difference.re[k] * sum.im[k]),
                             sum_power + difference_power};
}

// The state of the direction finder, bin by bin.
struct gj_phase_bins {
    const float *mask;        // 1 in the band that counts, else 0
    float *background;        // the recent power
    struct gj_spectrum match; // the weighted phase between the microphones, with half its past
    float *weight;            // this frame's
    float *cosine;            // of this frame's phase
};

// What a frame says about the error of the leak: gradient / information estimates it.
struct gj_leak_bins {
    float *information;
    struct gj_spectrum gradient;
};

struct gj_talker_bins {
    float *power;                 // the talker's, with the room's decay
    float *restraint;             // the share of the sum that a canceller should leave as it is
    float *recent, *mean, *floor; // powers of the reference
};

struct gj_talker_frame {
    const float *sum, *voice, *reference; // powers
    float sum_share, voice_share;         // how much of each is the talker's
    float rival;                          // 0 with no rival; from 1 on it lifts the restraint
};

// One frame's error, as the update needs it.
struct gj_innovation {
    struct gj_spectrum error; // the voice, less what the canceller is meant to leave
    float *mean, *recent;     // powers of the voice
    float *variance;          // of all in the error that the weights cannot explain
};

struct gj_innovation_frame {
    struct gj_spectrum voice, sum;
    const float *voice_power, *talker_power, *restraint;
};

struct gj_protect_kernels {
    GJ_REALTIME void (*innovate)(const struct gj_innovation *innovation,
                                 const struct gj_innovation_frame *frame, size_t count);
    // Returns the sum of the weights.
    GJ_REALTIME float (*phase)(const struct gj_phase_bins *bins, struct gj_spectrum sum,
                               struct gj_spectrum difference, size_t count);
    // reference = difference - leak * sum
    GJ_REALTIME void (*block)(struct gj_spectrum reference, struct gj_spectrum difference,
                              struct gj_spectrum leak, struct gj_spectrum sum, size_t count);
    GJ_REALTIME void (*leak)(const struct gj_leak_bins *bins, struct gj_spectrum reference,
                             const float *reference_power, struct gj_spectrum voice, size_t count);
    GJ_REALTIME void (*talker)(const struct gj_talker_bins *bins,
                               const struct gj_talker_frame *frame, size_t count);
    // The sum of weight * part / (part + whole).
    GJ_REALTIME float (*share)(const float *weight, const float *part, const float *whole,
                               size_t count);
};

GJ_DECLARE_KERNELS(gj_protect_kernels)
