// The post-filter's gains. In each band the noise that is left in the voice is taken to be a
// multiple of the reference, so a sound that does not reach the reference is never turned down,
// however steady it is. The multiple is learned while nobody is in front.
#pragma once

#include "dsp/realtime.h"

enum { GJ_WIENER_BANDS = 40 }; // at most

struct gj_wiener {
    int n_bands;
    float floor;
    float evidence; // frames without a talker so far
    float loudness; // of the talker, over all bands
    float multiple[GJ_WIENER_BANDS];

    // Powers.
    float voice[GJ_WIENER_BANDS], reference[GJ_WIENER_BANDS], echo[GJ_WIENER_BANDS];
    float talker[GJ_WIENER_BANDS];
    float offered[GJ_WIENER_BANDS], passed[GJ_WIENER_BANDS]; // the talker before and after the cut

    float cut[GJ_WIENER_BANDS];
    float gain[GJ_WIENER_BANDS]; // the cut, with what it takes from the talker on average made up
};

GJ_REALTIME void gj_wiener_reset(struct gj_wiener *wiener, int n_bands, float floor);

// Learns quickly again for a while.
GJ_REALTIME void gj_wiener_relearn(struct gj_wiener *wiener);

// Takes one frame's powers, every half hop, and sets the gains.
GJ_REALTIME void gj_wiener_listen(struct gj_wiener *wiener, const float *voice,
                                  const float *reference);

// From the same frame. `absent` is from 0 to 1.
GJ_REALTIME void gj_wiener_learn(struct gj_wiener *wiener, float absent);

// Leaves a band as it is for this frame, with the neighbours that the filter smears into it.
GJ_REALTIME void gj_wiener_spare(struct gj_wiener *wiener, int band);
