// A Wiener gain for each band, with the decision-directed estimate of the talker (Ephraim and
// Malah, 1984). The noise that is left in the voice is taken to be a multiple of the reference, so
// a sound that does not reach the reference is never turned down, however steady it is. The
// multiple is learned while nobody is in front.
#pragma once

#include "dsp/kernels/recurrent.h"

struct gj_wiener {
    float floor;
    float evidence; // frames without a talker so far; at 0 it learns quickly
    float multiple[GJ_MASK_BANDS];

    // Powers.
    float voice[GJ_MASK_BANDS], recent_voice[GJ_MASK_BANDS];
    float reference[GJ_MASK_BANDS], echo[GJ_MASK_BANDS];
    float noise[GJ_MASK_BANDS], talker[GJ_MASK_BANDS];
    float loudness, noisiness; // the last two over all bands
    float masking;

    float raw[GJ_MASK_BANDS + 2]; // with the end bands doubled
    float cut[GJ_MASK_BANDS];
};

GJ_REALTIME void gj_wiener_reset(struct gj_wiener *wiener, float floor);

// These three in turn, every half hop: one frame's powers; how surely nobody is in front; the cut.
GJ_REALTIME void gj_wiener_listen(struct gj_wiener *wiener, const float *voice,
                                  const float *reference);
GJ_REALTIME void gj_wiener_learn(struct gj_wiener *wiener, float absent);
GJ_REALTIME void gj_wiener_decide(struct gj_wiener *wiener);
