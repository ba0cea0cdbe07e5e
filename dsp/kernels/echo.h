// The per-bin arithmetic of the echo canceller.
#pragma once

#include "dsp/kernels/bins.h"

// A frame at the two microphones, and the echo's estimate at a gain of 1.
struct gj_echo_frame {
    struct gj_spectrum heard[2], estimate[2];
    const float *misalignment; // the power by which the estimate is expected to be wrong
    float *usual;              // the estimate's mean power
};

// Sums over the bins and microphones of the error against the estimate, each term weighted by the
// inverse of the error's power. The real part tells of the gain, and the imaginary part, times the
// bin's number, of the timing.
struct gj_echo_fit {
    struct gj_regression {
        float product; // over `energy`, the least-squares coefficient
        float energy;
        float chance; // the variance that `product` would have if the two were unrelated
    } gain, timing;
    float benefit; // each bin adds from -1, for all harm, to 1, for all removed
    float heard_power, error_power, estimate_power;
};

struct gj_echo_innovation {
    struct gj_spectrum error[2];
    float *recent, *mean; // their power
    float *variance;
};

struct gj_echo_kernels {
    // cross = keep * cross + a * conj(b). Returns its energy.
    GJ_REALTIME float (*accumulate)(struct gj_spectrum cross, struct gj_spectrum a,
                                    struct gj_spectrum b, float keep, size_t count);
    GJ_REALTIME struct gj_echo_fit (*fit)(const struct gj_echo_frame *frame, float gain,
                                          size_t first, size_t end);
    // error = heard / gain - estimate, and the observation noise.
    GJ_REALTIME void (*innovate)(const struct gj_echo_innovation *innovation,
                                 const struct gj_echo_frame *frame, float gain, size_t count);
};

GJ_DECLARE_KERNELS(gj_echo_kernels)
