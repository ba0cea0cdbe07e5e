// The side chain. No audio passes through it. Every half hop it works out the post-filter's gains.
// Once a hop it takes spectra of the last two hops, and learns from them where the talker is and
// what leaks into the difference. All that it finds goes into the cues.
#pragma once

#include "dsp/analysis/array/array.h"
#include "dsp/analysis/front/front.h"
#include "dsp/analysis/pair.h"
#include "dsp/analysis/rtf.h"
#include "dsp/analysis/spacing.h"
#include "dsp/analysis/tracker.h"
#include "dsp/analysis/voice/voice.h"
#include "dsp/base/cues.h"
#include "dsp/base/settings.h"

enum { GJ_PAIR_TICK = 2 };

struct gj_analysis {
    struct gj_grid grid;
    struct gj_cues cues;
    bool protect, frozen, by_voice, enhancing, postfiltering;
    bool lone;    // there is one microphone
    bool resting; // the sound teaches nothing, for now
    bool placed;  // the geometry was given; otherwise it is a pair's, of any spacing
    struct gj_geometry geometry;
    struct gj_mixing mixing;                   // while all microphones are sound
    float signs[GJ_MOST_MICROPHONES];          // as for gj_mixing_mend
    double elevation_deg, heard_elevation_deg; // the talker's, over a round array
    double told_m;                             // the spacing as set; 0 if unknown
    double leads_s[2];                         // what steering took out one and two hops ago
    int hops, unsteady_hops;
    float harm;    // how far the canceller has lately made the noise louder
    float *window; // two hops

    // The last frame, lined up in time. The output is the canceller's.
    struct gj_spectrum sum, difference, reference, output;
    float *sum_power, *reference_power, *output_power; // smoothed over neighbouring bins
    float *talker_power;

    struct gj_gcc gcc;
    struct gj_correlogram all; // of every sound; only for `spacing` and `front`
    struct gj_voice_analysis voice;
    struct gj_front_analysis front;
    struct gj_evidence evidence;
    struct gj_spacing spacing;
    struct gj_tracker tracker;
    struct gj_rtf rtf;
    struct gj_pools leaks[GJ_MOST_MICROPHONES - 1];
    struct gj_spectrum leak; // in the view, by bin
    struct gj_pair pair;
    struct gj_array_analysis *array; // takes the place of `pair` and `spacing`; or NULL

    struct gj_innovation innovation;
    float *transition;
    struct gj_transform transform;
    float *scratch;
};

// `geometry` may be NULL.
void gj_analysis_init(struct gj_analysis *analysis, struct gj_arena *arena,
                      const struct gj_grid *grid, const struct gj_geometry *geometry,
                      const struct gj_calibration *calibration);

// `look_ahead` is the frames by which the post-filter's sound waits for the gains.
GJ_REALTIME void gj_analysis_retune(struct gj_analysis *analysis,
                                    const struct gj_settings *settings, size_t look_ahead);

GJ_REALTIME void gj_analysis_reset(struct gj_analysis *analysis);

// Says whether there is one microphone, as the next chunk comes.
GJ_REALTIME void gj_analysis_count_inputs(struct gj_analysis *analysis, bool lone);

// As told, or else as estimated. For an array, from end to end.
GJ_REALTIME double gj_analysis_spacing_m(const struct gj_analysis *analysis);

// The GCC-PHAT that places sounds.
GJ_REALTIME static inline const struct gj_gcc *gj_analysis_gcc(const struct gj_analysis *analysis)
{
    return analysis->array ? &analysis->array->gcc : &analysis->gcc;
}

// When a chunk has ended on tick `index` of the hop. The gains are new at every odd tick, what
// is known of the inputs at GJ_PAIR_TICK, and the other cues at GJ_ANALYSIS_TICK.
GJ_REALTIME void gj_analysis_tick(struct gj_analysis *analysis, size_t index,
                                  const struct gj_signals *signals);
