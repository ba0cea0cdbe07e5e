// The network's inputs, from frames that end now. None depends on the level or the sample rate.
// Levels are in bels, and every value lies within ±GJ_FEATURE_LIMIT.
#pragma once

#include "dsp/analysis/framer.h"
#include "dsp/analysis/signals.h"
#include "dsp/base/grid.h"

#define GJ_FEATURE_LIMIT 4

// The output is the canceller's. The sum, the reference and the echo run about 4 ms ahead of it.
enum gj_band_feature {
    GJ_OUTPUT_OVER_MEAN, // its own, of the last second
    GJ_MEAN_OVER_OTHERS, // that mean, against the other bands'
    GJ_OUTPUT_OVER_FLOOR,
    GJ_SUM_OVER_OUTPUT,
    GJ_LAST_SUM_OVER_OUTPUT,
    GJ_REFERENCE_OVER_SUM,
    GJ_REFERENCE_OVER_MEAN,
    GJ_COHERENCE_RE, // of the reference and the sum
    GJ_COHERENCE_IM,
    GJ_OUTPUT_ONSET, // a window of 8 ms against the one of 32 ms
    GJ_SUM_ONSET,
    GJ_HARMONICITY, // how well the output fits a comb at the pitch
    GJ_ECHO_OVER_OUTPUT,
    GJ_ECHO_TAIL_OVER_OUTPUT,
    GJ_BAND_FEATURES,
};

enum gj_frame_feature {
    GJ_KEEP_EVERY_VOICE, // 1, or 0 to keep only the one that is steered to
    GJ_PITCH_STRENGTH,
    GJ_PITCH_OCTAVES,
    GJ_ECHO_PRESENT,
    GJ_FRAME_FEATURES,
};

struct gj_network_inputs {
    float bands[GJ_BAND_FEATURES][GJ_MASK_BANDS];
    float frame[GJ_FRAME_FEATURES];
};

enum { GJ_PITCH_LAGS = 256 };

struct gj_voice_features {
    struct gj_grid grid;
    struct gj_framer frame, onset;
    struct gj_transform pitch;
    struct gj_spectrum sum, scratch;
    int frames; // heard so far, up to a second's worth

    float output_power[GJ_MASK_BANDS], sum_power[GJ_MASK_BANDS], echo_tail[GJ_MASK_BANDS];
    // Levels.
    float last_sum[GJ_MASK_BANDS], output_mean[GJ_MASK_BANDS], reference_mean[GJ_MASK_BANDS];
    float output_recent[GJ_MASK_BANDS], output_floor[GJ_MASK_BANDS];
    float periodicity[GJ_PITCH_LAGS / 2];

    struct gj_network_inputs inputs;
};

void gj_voice_features_init(struct gj_voice_features *features, struct gj_arena *arena,
                            const struct gj_grid *grid);

// Every half hop.
GJ_REALTIME void gj_voice_features_take(struct gj_voice_features *features,
                                        const struct gj_signals *signals, bool keep_every_voice);
