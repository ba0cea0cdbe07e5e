// What a filter would cost, known before it is built. Any thread but the audio thread.
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/settings.h"

// The most of one core that the signal path may take live. The rest is for JACK's other clients
// and for the cross-fade, when two filters run at once.
#define GJ_MAX_LIVE_LOAD 0.6

// No filter is built that needs more memory than this, live or on a file.
enum { GJ_MAX_FILTER_MEGABYTES = 1024 };

// The share of one core of this machine that the engine needs in real time, in periods of
// `period_frames`. The first call times the kernels for a few milliseconds; later ones are instant.
double gj_load_estimate(const struct gj_settings *settings, double rate, int n_paths,
                        int period_frames);

// Fails, giving the estimate, if it is above GJ_MAX_LIVE_LOAD.
bool gj_load_check(const struct gj_settings *settings, double rate, int n_paths, int period_frames,
                   struct gj_error *error);
