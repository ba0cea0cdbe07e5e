// How far the post-filter cuts each band. The noise that is left in the voice is taken to be a
// multiple of the reference, so a sound that does not reach the reference is never turned down,
// however steady it is. The multiple is learned while nobody is in front.
#pragma once

#include "dsp/base/realtime.h"

enum { GJ_WIENER_BANDS = 40 }; // at most

struct gj_wiener {
    int n_bands;
    float floor;
    float evidence; // frames without a talker so far; at 0 it learns quickly
    float multiple[GJ_WIENER_BANDS];

    // Powers.
    float voice[GJ_WIENER_BANDS], recent_voice[GJ_WIENER_BANDS];
    float reference[GJ_WIENER_BANDS], echo[GJ_WIENER_BANDS];
    float noise[GJ_WIENER_BANDS], talker[GJ_WIENER_BANDS];
    float loudness, noisiness; // the last two over all bands
    float masking;

    float raw[GJ_WIENER_BANDS + 2]; // with the end bands doubled
    float cut[GJ_WIENER_BANDS];
};

GJ_REALTIME void gj_wiener_reset(struct gj_wiener *wiener, int n_bands, float floor);

// These three in turn, every half hop: one frame's powers; how surely nobody is in front; the cut.
GJ_REALTIME void gj_wiener_listen(struct gj_wiener *wiener, const float *voice,
                                  const float *reference);
GJ_REALTIME void gj_wiener_learn(struct gj_wiener *wiener, float absent);
GJ_REALTIME void gj_wiener_decide(struct gj_wiener *wiener);
