// The analysis by direction alone, for `wanted=any`: whatever sounds in front is the talker.
#pragma once

#include "dsp/analysis/evidence.h"
#include "dsp/analysis/framer.h"
#include "dsp/analysis/front/presence.h"
#include "dsp/analysis/front/tones.h"
#include "dsp/analysis/front/wiener.h"
#include "dsp/analysis/make_up.h"
#include "dsp/analysis/signals.h"

struct gj_front_analysis {
    struct gj_grid grid;
    struct gj_presence presence;
    struct gj_tones tones;
    struct gj_noise_floor reference;
    float tone_lost; // 0 to 1
    int hops;
    float quietest; // recent power in the band that GCC-PHAT takes

    struct gj_framer framer;
    struct gj_wiener wiener;
    struct gj_make_up make_up;
    float gains[GJ_MASK_BANDS];
};

void gj_front_analysis_init(struct gj_front_analysis *front, struct gj_arena *arena,
                            const struct gj_grid *grid, const struct gj_gcc *gcc);

// Forgets the noise.
GJ_REALTIME void gj_front_analysis_reset(struct gj_front_analysis *front);

// `in_beam` is of the sound that leads the frame.
// Once a hop, these two in turn. The second takes the talker's power that follows from the first.
GJ_REALTIME void gj_front_analysis_judge(struct gj_front_analysis *front, const struct gj_gcc *gcc,
                                         const struct gj_correlogram *all, float spacing_m,
                                         bool in_beam, struct gj_evidence *evidence);
GJ_REALTIME void gj_front_analysis_spare(struct gj_front_analysis *front, const struct gj_gcc *gcc,
                                         const struct gj_spare_frame *frame, float *desired);

// Whether the canceller is taking out a tone from the front that leads the frame. The papers'
// filters can, since they do not learn bin by bin.
GJ_REALTIME bool gj_front_analysis_loses_tone(struct gj_front_analysis *front, const float *sum,
                                              const float *output, float power);

// Every half hop: works out the gains.
GJ_REALTIME void gj_front_analysis_step(struct gj_front_analysis *front,
                                        const struct gj_signals *signals, const float *desired,
                                        bool learning);
