// Measures the engine on a scene whose talker and noise are known apart (thesis figure 5.8).
//
// The mixture teaches the engine, and the noise alone passes through its slaved path. What the
// mixture's output holds beyond the noise's is counted as the talker. For a linear filter that is
// exact; for a nonlinear one it includes the products of the two.
#pragma once

#include "dsp/base/bands.h"
#include "dsp/base/geometry.h"
#include "dsp/filters/canceller.h"

#include <math.h>
#include <stdint.h>

struct gj_trial_setup {
    double rate;
    const struct gj_settings *settings;
    const struct gj_weights *weights;   // or NULL
    double skip_s;                      // the engine learns from this much before it is measured
    const struct gj_geometry *geometry; // NULL for a pair, or one microphone
};

// Changes are from the plain sum of the microphones to the output. A figure that needs a talker or
// noise is NaN where there is none.
struct gj_trial_result {
    double seconds; // that were measured
    double mse;     // the output's error against the talker, over the variance of the sum's noise
    double tjr_microphones_db, tjr_sum_db, tjr_out_db;
    double talker_band_db[GJ_BANDS], noise_band_db[GJ_BANDS];
    double talker_db, noise_db; // the same, weighted for intelligibility
    double gain_db;             // G_I: equation 5.12, or 5.13 if there is no talker
    double distortion_db;       // the power of the talker's change over the talker's
    uint32_t resets;
};

struct gj_trial;

// NULL, with the cause, on failure.
struct gj_trial *gj_trial_create(const struct gj_trial_setup *setup, struct gj_error *error);

// Accepts NULL.
void gj_trial_destroy(struct gj_trial *trial);

// The noise holds the echo of what the loudspeakers are sent. A feed may be NULL. Each part has
// the geometry's microphones, or else two, of which the second may be NULL in both.
void gj_trial_feed_with_speakers(struct gj_trial *trial, const float *const *talker,
                                 const float *const *noise, const float *const speakers[2],
                                 size_t n_frames);

// The same with no loudspeakers.
void gj_trial_feed(struct gj_trial *trial, const float *const talker[2],
                   const float *const noise[2], size_t n_frames);

// Once, after the last frames. Fails if the scene was silent or not finite.
bool gj_trial_finish(struct gj_trial *trial, struct gj_trial_result *result,
                     struct gj_error *error);

// The gain in TJR from these changes. A talker who is absent counts as unchanged.
static inline double gj_trial_gain_db(double talker_db, double noise_db)
{
    return (isnan(talker_db) ? 0 : talker_db) - noise_db;
}
