// The whole signal path, from one to eight microphones to one voice.
//
// Two threads may use an engine at once. The audio thread calls gj_engine_process. One control
// thread calls the rest; neither waits for the other. An off-line caller plays both parts.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/base/buffers.h"
#include "dsp/filters/filter.h"

struct gj_engine;

struct gj_engine_setup {
    double rate;  // GJ_MIN_RATE to GJ_MAX_RATE
    int n_paths;  // 1, or 2 with a slaved path
    bool limiter; // keep the outputs within full scale
    const struct gj_settings *settings;
    const struct gj_weights *weights;         // or NULL
    const struct gj_calibration *calibration; // or NULL
    const struct gj_geometry *geometry;       // copied; NULL for a pair, or for one microphone
};

// NULL, with the cause, on failure. Several threads may each create engines at once.
struct gj_engine *gj_engine_create(const struct gj_engine_setup *setup, struct gj_error *error);

// Once the audio thread has left. Frees the cancellers that it holds. Accepts NULL.
void gj_engine_destroy(struct gj_engine *engine);

// Takes one struct gj_buffers for each path, and any number of frames. Flushes denormals while it
// runs.
GJ_REALTIME void gj_engine_process(struct gj_engine *engine, const struct gj_buffers *paths,
                                   size_t n_frames);

// A canceller for gj_engine_update. Any thread but the audio thread. NULL, with the cause, if the
// settings cannot be built.
struct gj_canceller *gj_engine_create_canceller(const struct gj_engine *engine,
                                                const struct gj_settings *settings,
                                                const struct gj_weights *weights,
                                                struct gj_error *error);

// Sends settings, which take effect at the start of the next gj_engine_process. They bring a new
// canceller if and only if gj_settings_need_rebuild says so against the settings sent before.
// Of several, only the newest take effect.
GJ_REALTIME void gj_engine_update(struct gj_engine *engine, const struct gj_settings *settings,
                                  struct gj_canceller *canceller);

// A canceller that is finished with, or that never ran, to be destroyed; NULL if there is none.
struct gj_canceller *gj_engine_collect(struct gj_engine *engine);

// Makes the canceller and the calibration start afresh. Any thread.
GJ_REALTIME void gj_engine_reset(struct gj_engine *engine);

// Listens for three seconds, then reports where the voice was. Any thread.
GJ_REALTIME void gj_engine_aim(struct gj_engine *engine);

// The newest report; one is made about 30 times a second of audio. Valid until the next call. The
// directions, the gains and the beam cost time, so they are worked out only from the first call on.
const struct gj_report *gj_engine_report(struct gj_engine *engine);
