// The bands of the post-filter's gains and of the network: triangles 62.5 Hz apart up to 1 kHz, and
// 6.5% apart from there to 7.6 kHz. They are the same at every sample rate.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/kernels/features.h"
#include "dsp/kernels/recurrent.h"

struct gj_filterbank {
    const struct gj_feature_kernels *kernels;
    size_t bins;    // that the bands reach
    size_t n_bands; // that lie below the Nyquist frequency
    struct gj_band_span spans[GJ_MASK_BANDS];
    float *weights;
    struct gj_band_place {
        int band;    // the one below
        float share; // of the one above
    } * places;      // by bin
};

// Also for the band beyond either end.
GJ_REALTIME double gj_filterbank_centre_hz(int band);

// The band whose centre is nearest.
GJ_REALTIME int gj_filterbank_band(double hz);

// For the spectrum of `size` samples.
void gj_filterbank_init(struct gj_filterbank *bank, struct gj_arena *arena, double rate,
                        size_t size);

// The weighted sum in each band. Bands above the Nyquist frequency get a faint copy of the last
// below it, as after a low-pass filter. `bins` is from an arena.
GJ_REALTIME void gj_filterbank_gather(const struct gj_filterbank *bank, float *bands,
                                      const float *bins);

// Straight lines between the bands, and level beyond the last, for the first `count` bins.
GJ_REALTIME void gj_filterbank_spread(const struct gj_filterbank *bank, float *bins,
                                      const float *bands, size_t count);
