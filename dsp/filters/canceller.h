// A canceller estimates the noise in the sum of the microphones; the engine subtracts it. It is
// built and destroyed off the audio thread, and belongs to the audio thread in between.
#pragma once

#include "dsp/base/buffers.h"
#include "dsp/base/cues.h"
#include "dsp/base/error.h"
#include "dsp/base/realtime.h"
#include "dsp/base/settings.h"

#include <complex.h>
#include <stddef.h>

struct gj_weights;

struct gj_canceller_setup {
    double rate;
    int n_paths;
    int n_others; // an array's references after the first; a canceller may pass them over
    const struct gj_settings *settings;
    const struct gj_weights *weights; // to start from, or NULL; copied
    int delay;                        // frames by which the estimate must lag `sum`
    int reference_delay;              // frames by which `reference` lags `sum`; at most `delay`
};

// Up to GJ_MAX_CHUNK frames. All samples are finite. The output must not depend on where the
// chunks are cut, beyond rounding.
struct gj_chunk {
    size_t n_frames;
    const float *sum[GJ_MAX_PATHS];        // for a pair (in_1 + in_2) / 2, after steering
    const float *difference[GJ_MAX_PATHS]; // (in_1 - in_2) / 2
    const float *reference[GJ_MAX_PATHS];  // the difference; with `protect`, less the talker
    const float *others[GJ_MAX_PATHS][GJ_MOST_MICROPHONES - 2];
    size_t phase; // frames from the start of the hop to the start of the chunk
    const struct gj_cues *cues;
};

// The estimate at one frequency as a mix of the chunk's signals, with the setup's delays taken out.
struct gj_transfer {
    float complex on_sum, on_difference, on_reference, on_others[GJ_MOST_MICROPHONES - 2];
};

struct gj_canceller;

struct gj_canceller_ops {
    GJ_REALTIME void (*process)(struct gj_canceller *canceller, const struct gj_chunk *chunk,
                                float *const estimate[GJ_MAX_PATHS]);
    // Takes the settings that need no rebuild: memory_ms, mu, freeze, spacing_cm and steer_deg.
    GJ_REALTIME void (*retune)(struct gj_canceller *canceller, const struct gj_settings *settings);
    // Returns to the state after creation. Only dsp/engine/resets.c calls it in a running engine.
    GJ_REALTIME void (*reset)(struct gj_canceller *canceller);
    // For a nonlinear filter, the response to small signals.
    GJ_REALTIME struct gj_transfer (*response)(const struct gj_canceller *canceller, double hz);
    void (*destroy)(struct gj_canceller *canceller);
};

// The first member of each canceller's own state.
struct gj_canceller {
    const struct gj_canceller_ops *ops;
    struct gj_canceller *next_retired; // the hand-over's
};

// Any thread but the audio thread. NULL, with the cause, if the settings cannot be built.
struct gj_canceller *gj_canceller_create(double rate, int n_paths,
                                         const struct gj_settings *settings,
                                         const struct gj_weights *weights, struct gj_error *error);

// The same for any number of microphones, and not only a pair.
struct gj_canceller *gj_canceller_create_for(int n_microphones, double rate, int n_paths,
                                             const struct gj_settings *settings,
                                             const struct gj_weights *weights,
                                             struct gj_error *error);

// Accepts NULL.
void gj_canceller_destroy(struct gj_canceller *canceller);
