// The prediction-error method, for a filter in a closed loop. What of the talker can be predicted
// from the last frame is in the reference too, and would be learned as echo. So each bin has a
// one-tap predictor of the error, and all that the filter learns from is passed through its
// inverse.
#pragma once

#include "dsp/base/transform.h"
#include "dsp/kernels/echo.h"

struct gj_whitener {
    const struct gj_bin_kernels *kernels;
    size_t bins;
    int n_mics;
    struct gj_spectrum tap; // a frame plus this times the last one is white
    struct gj_spectrum product;
    float *power;
    struct gj_spectrum last_heard[GJ_MOST_MICROPHONES], last_estimate[GJ_MOST_MICROPHONES], spare;
};

void gj_whitener_init(struct gj_whitener *whitener, struct gj_arena *arena, size_t bins,
                      int n_mics);

// Whether the error is made of many steady tones.
GJ_REALTIME bool gj_whitener_hears_note(const struct gj_whitener *whitener);

// Once a hop. Learns the tap from the microphones' errors, and whitens the frame in place.
GJ_REALTIME void gj_whitener_run(struct gj_whitener *whitener, const struct gj_echo_frame *frame,
                                 float gain);
