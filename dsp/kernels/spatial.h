// The per-bin arithmetic of the analysis.
#pragma once

#include "dsp/kernels/bins.h"

// One frame's phase transform, bin by bin.
struct gj_phase_bins {
    const float *mask;       // 1 in the band that counts, else 0
    struct gj_spectrum turn; // undoes the steering
    float *background;       // the recent power

    // The outputs.
    struct gj_spectrum phase; // between the microphones, as a number of size 1
    float *cosine;            // of the phase after steering
    float *weight;
    float *power;
};

// The two inputs, bin by bin.
struct gj_pair_bins {
    float *background[2]; // the recent powers
    // The outputs.
    struct gj_spectrum phase; // as a number of size 1
    float *rising;            // 1 where either has risen steeply, else 0
};

// Sums over the bins.
struct gj_pair_sums {
    float rises[2];  // steep ones in that input
    float missed[2]; // steep ones in the other, without even a slight one in that input
    float silent[2]; // where it is far below the other
    float power[2];
    float likeness, loudness; // the magnitude times the bin, with and without the phase's cosine
};

// What a frame says about the error of the leak: gradient / information estimates it.
// Powers. The last two keep the talker and their reverberation from counting.
struct gj_harm_frame {
    const float *sum, *output, *talker;
    const float *usual; // the output's mean
};

struct gj_leak_bins {
    float *information;
    struct gj_spectrum gradient;
};

// Powers of the reference.
struct gj_noise_floor {
    float *recent, *mean, *floor;
};

struct gj_spare_frame {
    const float *talker, *sum, *reference; // powers
    float rival;                           // 0 with no rival; from 1 on the desired response is 0
};

// One frame's error, as the update needs it.
struct gj_innovation {
    struct gj_spectrum error; // the voice, less what the canceller is meant to leave
    float *mean, *recent;     // powers of the voice
    float *variance;          // of all in the error that the weights cannot explain
};

struct gj_innovation_frame {
    struct gj_spectrum voice, sum;
    const float *voice_power, *talker_power, *desired;
};

struct gj_spatial_kernels {
    GJ_REALTIME void (*innovate)(const struct gj_innovation *innovation,
                                 const struct gj_innovation_frame *frame, size_t count);
    GJ_REALTIME void (*phase)(const struct gj_phase_bins *bins, struct gj_spectrum sum,
                              struct gj_spectrum difference, size_t count);
    // To numbers of size 1.
    GJ_REALTIME void (*whiten)(struct gj_spectrum to, struct gj_spectrum from, size_t count);
    // match = keep * match + weight * phase. Returns the sum of the weights.
    GJ_REALTIME float (*accumulate)(struct gj_spectrum match, float keep, struct gj_spectrum phase,
                                    const float *weight, size_t count);
    // From bin `first` on.
    GJ_REALTIME struct gj_pair_sums (*compare)(const struct gj_pair_bins *bins,
                                               const struct gj_spectrum inputs[2], size_t first,
                                               size_t count);
    // reference = difference - leak * sum
    GJ_REALTIME void (*block)(struct gj_spectrum reference, struct gj_spectrum difference,
                              struct gj_spectrum leak, struct gj_spectrum sum, size_t count);
    GJ_REALTIME void (*leak)(const struct gj_leak_bins *bins, struct gj_spectrum reference,
                             const float *reference_power, struct gj_spectrum voice,
                             const float *share, size_t count);
    // The talker's power as the larger of two shares, with the room's decay.
    GJ_REALTIME void (*hold)(float *power, const float *sum_share, const float *sum,
                             const float *voice_share, const float *voice, size_t count);
    // The talker's share of the sum, where the reference shows no noise.
    GJ_REALTIME void (*spare)(float *desired, const struct gj_noise_floor *state,
                              const struct gj_spare_frame *frame, size_t count);
    // The weighted mean of the output's excess over the sum, against all four powers: -1 to 1.
    GJ_REALTIME float (*harm)(const struct gj_harm_frame *frame, const float *weight, size_t count);
};

GJ_DECLARE_KERNELS(gj_spatial_kernels)
