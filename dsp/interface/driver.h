// An engine, driven by settings alone: the driver builds, hands over and frees its cancellers, and
// folds a beam that reaches further than the microphones do. The library, the daemon and the file
// tool all run the engine through it.
//
// The audio thread calls gj_driver_process. Nothing waits for it, and it waits for nothing.
#pragma once

#include "dsp/engine/engine.h"

struct gj_driver;

// The settings hold from the first frame. NULL, with the cause, on failure.
struct gj_driver *gj_driver_create(const struct gj_engine_setup *setup, struct gj_error *error);

// Once the audio thread has left. Accepts NULL.
void gj_driver_destroy(struct gj_driver *driver);

// As gj_engine_process.
GJ_REALTIME void gj_driver_process(struct gj_driver *driver, const struct gj_buffers *paths,
                                   size_t n_frames);

// The next two are for one thread at a time.

// The newest settings take effect in the next gj_driver_process, however many came before. Where
// gj_settings_need_rebuild says so, this builds a canceller, from `weights` unless that is NULL,
// and may run long or fail; nothing has then changed. Otherwise it is realtime-safe.
bool gj_driver_set(struct gj_driver *driver, const struct gj_settings *settings,
                   const struct gj_weights *weights, struct gj_error *error);

// Frees the cancellers that have faded out, which otherwise stay until the next is built. True if
// there are no more to come.
bool gj_driver_tidy(struct gj_driver *driver);

// As gj_engine_reset and gj_engine_aim, in the next gj_driver_process. Any thread.
void gj_driver_reset(struct gj_driver *driver);
void gj_driver_aim(struct gj_driver *driver);

// As gj_engine_report. One thread at a time.
const struct gj_report *gj_driver_report(struct gj_driver *driver);
