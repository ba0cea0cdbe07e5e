// The analysis by the network, for `wanted=voice`: from its outputs to gains and evidence.
#pragma once

#include "dsp/analysis/evidence.h"
#include "dsp/analysis/make_up.h"
#include "dsp/analysis/voice/network.h"

struct gj_voice_analysis {
    struct gj_voice_features features;
    struct gj_network network;
    float floor;     // of the gains
    float hindsight; // 0 to 1: how far the look-ahead reaches toward GJ_GAIN_PAST

    // The frames that the network's shares refer to, newest first.
    struct gj_past_frame {
        float output[GJ_MASK_BANDS], sum[GJ_MASK_BANDS]; // powers
        float cuts[GJ_MASK_BANDS];                       // the gains before make-up
        float gains[GJ_MASK_BANDS];
    } past[GJ_HINDSIGHT_FRAMES + 1];
    struct gj_make_up make_up;
    // The talker: the peak of their recent power, the mean of its logarithm while they speak, and
    // their mean spectrum against that peak.
    float envelope, log_level, shape[GJ_MASK_BANDS];
    float quiet, clean, still; // from 0 to 1: how faint the noise is, for three uses
    float lately;              // 1 while they speak, and falling after
    float activity; // the share of the last half second in which they spoke, falling slowly
    float spoken;   // frames behind those means
    float talker_power[GJ_MASK_BANDS], noise_power[GJ_MASK_BANDS]; // the second is in the sum
    float residue_power[GJ_MASK_BANDS];                            // the noise in the output
    float pauses[GJ_MASK_BANDS];                                   // frames behind it
};

void gj_voice_analysis_init(struct gj_voice_analysis *voice, struct gj_arena *arena,
                            const struct gj_grid *grid);

// `look_ahead` is the frames by which the post-filter's sound waits for the gains.
GJ_REALTIME void gj_voice_analysis_retune(struct gj_voice_analysis *voice, float floor,
                                          size_t look_ahead);

// Every half hop: runs the network, and works out the gains, which it returns.
GJ_REALTIME const float *gj_voice_analysis_step(struct gj_voice_analysis *voice,
                                                const struct gj_signals *signals,
                                                bool keep_every_voice, struct gj_band_split *split);

// Once a hop, for the frame that has just ended.
GJ_REALTIME void gj_voice_analysis_judge(const struct gj_voice_analysis *voice,
                                         struct gj_evidence *evidence);
