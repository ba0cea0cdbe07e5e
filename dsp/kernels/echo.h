// The per-bin arithmetic of the echo canceller.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/kernels/bins.h"

// A frame at the microphones, and the echo's estimate at a gain of 1. The kernels read the first
// two.
struct gj_echo_frame {
    struct gj_spectrum heard[GJ_MOST_MICROPHONES], estimate[GJ_MOST_MICROPHONES];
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
    float benefit; // the mean over the bins of -1, for all harm, to 1, for all removed
};

struct gj_echo_innovation {
    struct gj_spectrum error[GJ_MOST_MICROPHONES];
    float *recent, *mean; // their power
    float *variance;
};

// The shapes of a loudspeaker's curve. With c the sample clipped at the curve's reach, they are:
enum {
    GJ_SHAPE_LINE,   // the sample itself
    GJ_SHAPE_EVEN,   // c² / reach
    GJ_SHAPE_ODD,    // c |c| / reach
    GJ_SHAPE_HIGH,   // what the sample has beyond 1/2 of the reach
    GJ_SHAPE_MIDDLE, // beyond 1/4
    GJ_SHAPE_LOW,    // beyond 1/8
    GJ_SHAPES,
};

struct gj_curve {
    float reach;
    float amounts[GJ_SHAPES];
};

struct gj_echo_kernels {
    // Passes mid + side and mid - side through the curve, and gives the mid and side of those.
    GJ_REALTIME void (*bend)(float *to_mid, float *to_side, const float *mid, const float *side,
                             const struct gj_curve *curve, size_t count);
    // The sum of Re(a conj(b)) / variance.
    GJ_REALTIME float (*weigh)(struct gj_spectrum a, struct gj_spectrum b, const float *variance,
                               size_t count);
    // cross = keep * cross + a * conj(b). Returns its energy.
    GJ_REALTIME float (*accumulate)(struct gj_spectrum cross, struct gj_spectrum a,
                                    struct gj_spectrum b, float keep, size_t count);
    // Over the bins from `first` to before `end`.
    GJ_REALTIME struct gj_echo_fit (*fit)(const struct gj_echo_frame *frame, float gain,
                                          size_t first, size_t end);
    // error = heard / gain - estimate, and the observation noise.
    GJ_REALTIME void (*innovate)(const struct gj_echo_innovation *innovation,
                                 const struct gj_echo_frame *frame, float gain, size_t count);
};

GJ_DECLARE_KERNELS(gj_echo_kernels)
