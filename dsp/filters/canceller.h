// A canceller estimates the noise in the sum of the microphones; the engine subtracts it. It is
// built and destroyed off the audio thread, and belongs to the audio thread in between.
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/realtime.h"
#include "dsp/engine/settings.h"

#include <complex.h>
#include <stddef.h>

// The microphones take the first path. A slaved second path passes through the same weights and
// gains but teaches them nothing (thesis figure 5.8).
enum { GJ_PATH_MAIN, GJ_PATH_SLAVE, GJ_MAX_PATHS };

// A buffer of GJ_CHUNK_ROOM floats has room for a chunk and a kernel's last whole vector.
enum { GJ_MAX_CHUNK = 256, GJ_CHUNK_ROOM = GJ_MAX_CHUNK + 16 };

struct gj_analysis;
struct gj_weights;

struct gj_canceller_setup {
    double rate;
    int n_paths;
    const struct gj_settings *settings;
    const struct gj_weights *weights; // to start from, or NULL; copied
    int delay;                        // frames by which the estimate must lag `sum`
    int reference_delay;              // frames by which `reference` lags `sum`; at most `delay`
};

// Up to GJ_MAX_CHUNK frames. All samples are finite. The output must not depend on where the
// chunks are cut, beyond rounding.
struct gj_chunk {
    size_t n_frames;
    const float *sum[GJ_MAX_PATHS];        // (in_1 + in_2) / 2, after steering
    const float *difference[GJ_MAX_PATHS]; // (in_1 - in_2) / 2
    const float *reference[GJ_MAX_PATHS];  // the difference; with `protect`, less the talker
    float talker;                          // 0 to 1: how surely the talker speaks; 0 unprotected
    const struct gj_analysis *analysis;    // spectra of the recent past
};

// The estimate at one frequency as a mix of the chunk's signals, with the setup's delays taken out.
struct gj_response {
    float complex on_sum, on_difference, on_reference;
};

struct gj_canceller;

struct gj_canceller_ops {
    GJ_REALTIME void (*process)(struct gj_canceller *canceller, const struct gj_chunk *chunk,
                                float *const estimate[GJ_MAX_PATHS]);
    // Takes the settings that need no rebuild: memory_ms, mu, freeze, spacing_cm and steer_deg.
    GJ_REALTIME void (*retune)(struct gj_canceller *canceller, const struct gj_settings *settings);
    // Returns to the state after creation.
    GJ_REALTIME void (*reset)(struct gj_canceller *canceller);
    // For a nonlinear filter, the response to small signals.
    GJ_REALTIME struct gj_response (*response)(const struct gj_canceller *canceller, double hz);
    void (*destroy)(struct gj_canceller *canceller);
};

// The first member of each canceller's own state.
struct gj_canceller {
    const struct gj_canceller_ops *ops;
};

// The frames by which the estimate lags the sum, and by which the reference does.
int gj_canceller_delay(const struct gj_settings *settings, double rate);
int gj_canceller_reference_delay(const struct gj_settings *settings, double rate);

// Any thread but the audio thread. NULL, with the cause, if the settings cannot be built.
struct gj_canceller *gj_canceller_create(double rate, int n_paths,
                                         const struct gj_settings *settings,
                                         const struct gj_weights *weights, struct gj_error *error);

// Accepts NULL.
void gj_canceller_destroy(struct gj_canceller *canceller);
