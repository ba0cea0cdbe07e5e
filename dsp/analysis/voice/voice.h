// The analysis by the network, for `wanted=voice`: from its outputs to gains and evidence.
#pragma once

#include "dsp/analysis/evidence.h"
#include "dsp/analysis/voice/network.h"

struct gj_voice_analysis {
    struct gj_voice_features features;
    struct gj_network network;
    float floor;     // of the gains
    float hindsight; // 0 to 1: how far the look-ahead reaches toward GJ_GAIN_PAST

    // The frames that the network's shares refer to, newest first.
    struct gj_past_frame {
        float output[GJ_MASK_BANDS], sum[GJ_MASK_BANDS]; // powers
    } past[GJ_HINDSIGHT_FRAMES + 1];
    float gains[GJ_MASK_BANDS];
    // The talker: the peak of their recent power, the mean of its logarithm while they speak, and
    // their mean spectrum against that peak.
    float envelope, log_level, shape[GJ_MASK_BANDS];
    float quiet;  // from 0 to 1: how faint the noise is
    float spoken; // frames behind those means
    float talker_power[GJ_MASK_BANDS], noise_power[GJ_MASK_BANDS]; // the second is in the sum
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
                                                bool keep_every_voice);

// Once a hop, for the frame that has just ended.
GJ_REALTIME void gj_voice_analysis_judge(const struct gj_voice_analysis *voice,
                                         struct gj_evidence *evidence);
