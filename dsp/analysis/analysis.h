// The side chain. Once a hop it takes spectra of the last two hops and learns from them where the
// talker is and what leaks into the difference. No audio passes through it.
#pragma once

#include "dsp/analysis/leak.h"
#include "dsp/analysis/polarity.h"
#include "dsp/analysis/spacing.h"
#include "dsp/analysis/verdict.h"
#include "dsp/base/history.h"
#include "dsp/base/settings.h"

struct gj_analysis {
    struct gj_grid grid;
    struct gj_cues cues;
    bool protect;
    double told_m;  // the spacing as set; 0 if unknown
    double steer_s; // the lead that steering takes out
    float *window;  // two hops

    // The last frame, lined up in time. The voice is the canceller's output.
    struct gj_spectrum sum, difference, reference, voice;
    float *sum_power, *reference_power, *voice_power; // smoothed over neighbouring bins

    struct gj_direction direction;
    struct gj_spacing spacing;
    struct gj_talker talker; // without protection its bins stay 0
    struct gj_verdict verdict;
    struct gj_leak leak;
    struct gj_polarity polarity;
    bool polarity_wrong;

    struct gj_innovation innovation;
    struct gj_transform transform;
    float *scratch;
};

void gj_analysis_init(struct gj_analysis *analysis, struct gj_arena *arena,
                      const struct gj_grid *grid, const struct gj_settings *settings,
                      const struct gj_calibration *calibration);

GJ_REALTIME void gj_analysis_retune(struct gj_analysis *analysis,
                                    const struct gj_settings *settings);

GJ_REALTIME void gj_analysis_reset(struct gj_analysis *analysis);

// As told, or else as estimated.
GJ_REALTIME double gj_analysis_spacing_m(const struct gj_analysis *analysis);

// Each pointer is to two hops of samples.
GJ_REALTIME void gj_analysis_run(struct gj_analysis *analysis, const float *sum,
                                 const float *difference, const float *voice);
