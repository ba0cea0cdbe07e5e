// Turns down, band by band, the noise that the canceller has left. It adds no delay: the gains
// come from frames that end now, and are applied as a minimum-phase filter.
#pragma once

#include "dsp/fir.h"
#include "dsp/post/minimum_phase.h"
#include "dsp/post/wiener.h"

struct gj_postfilter {
    struct gj_grid grid;
    struct gj_transform transform; // one hop long
    float *window, *power;
    struct gj_spectrum spectrum;
    size_t edges[GJ_WIENER_BANDS + 1]; // bins
    float centres_hz[GJ_WIENER_BANDS];
    struct gj_wiener wiener;
    struct gj_minimum_phase design;
    struct gj_fir fir; // run this on the voice
};

void gj_postfilter_init(struct gj_postfilter *postfilter, struct gj_arena *arena,
                        const struct gj_grid *grid);

GJ_REALTIME void gj_postfilter_retune(struct gj_postfilter *postfilter, double deepest_db);

GJ_REALTIME void gj_postfilter_reset(struct gj_postfilter *postfilter);

GJ_REALTIME static inline bool gj_postfilter_on(const struct gj_postfilter *postfilter)
{
    return postfilter->wiener.floor < 1;
}

// Every half hop, with one hop of each signal. `absent` is negative to learn nothing.
GJ_REALTIME void gj_postfilter_update(struct gj_postfilter *postfilter, const float *voice,
                                      const float *reference, float absent);

// In place of an update: lets the voice through as it is.
GJ_REALTIME void gj_postfilter_open(struct gj_postfilter *postfilter);

GJ_REALTIME float gj_postfilter_gain(const struct gj_postfilter *postfilter, double hz);
