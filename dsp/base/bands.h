// The third-octave bands of speech, from 160 Hz to 8 kHz.
#pragma once

#include "dsp/base/realtime.h"

#include <stddef.h>

enum { GJ_BANDS = 18 };

extern const double gj_band_centre_hz[GJ_BANDS];

// Each band's share in the intelligibility of average speech (ANSI S3.5-1997, table 3).
extern const double gj_band_importance[GJ_BANDS];

// How many bands have their centre at or below the Nyquist frequency.
GJ_REALTIME int gj_band_count(double rate);

// The mean of those bands' figures, weighted by importance.
GJ_REALTIME double gj_bands_weigh(const double db[GJ_BANDS], double rate);

// Measures the power in each band of one frame.
struct gj_band_analyser;

// A frame is the shortest power of two that lasts `least_s`. NULL if out of memory.
struct gj_band_analyser *gj_band_analyser_create(double rate, double least_s);

// Accepts NULL.
void gj_band_analyser_destroy(struct gj_band_analyser *analyser);

size_t gj_band_analyser_frames(const struct gj_band_analyser *analyser);

// Mean squares, so a full-scale sine gives 0.5 in its band.
void gj_band_analyser_run(struct gj_band_analyser *analyser, const float *frame,
                          double power[GJ_BANDS]);
