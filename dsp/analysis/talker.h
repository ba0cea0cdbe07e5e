// Decides how much of each frame, and of each bin, is the talker. The talker is whoever is in
// front: level and kind of sound play no part.
#pragma once

#include "dsp/analysis/tones.h"

// All from 0 to 1.
struct gj_presence {
    float leading; // the talker is the strongest source
    float alone;   // and there is little else
    float lately;  // `leading`, with the room's decay
    float absent;  // not even a weak source is in front
    float other;   // some other direction leads
};

struct gj_talker {
    struct gj_talker_bins bins;
    struct gj_grid grid;
    int frames;
    float lead_s; // where the talker was last heard
    float usual_lead_s;
    float sharpness; // of the fit in front, averaged
    float rival;     // the share of recent frames that another direction led
    struct gj_presence presence;
    struct gj_tones tones;
};

void gj_talker_init(struct gj_talker *talker, struct gj_arena *arena, const struct gj_grid *grid,
                    const struct gj_direction *direction);

// `doubt` is 0 for a spacing that is known, and 1 for a guess.
GJ_REALTIME void gj_talker_listen(struct gj_talker *talker, const struct gj_direction *direction,
                                  float spacing_m, float doubt);

// After gj_talker_listen, with the frame's smoothed powers.
GJ_REALTIME void gj_talker_weigh(struct gj_talker *talker, const struct gj_protect_kernels *kernels,
                                 const float *sum, const float *voice, const float *reference);
