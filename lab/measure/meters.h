// The live meters, worked out from the audio. One thread, not the audio thread, feeds and reads
// them.
#pragma once

#include "dsp/interface/meter_figures.h"

// No level reads lower.
#define GJ_METER_FLOOR_DB (-120.0)

struct gj_meter_block {
    size_t n_frames;                      // any number
    const float *in[GJ_MOST_MICROPHONES]; // NULL for those that are not there
    const float *dry;                     // the engine's delayed sum
    const float *out;
    const float *cleaned; // `out` before the leveller, gain_db and mute
    // The slaved path's `dry` and `cleaned` where it carries the noise alone; otherwise NULL.
    const float *noise_dry, *noise_cleaned;
    bool bypassed, muted; // as set now; the audio may lag behind that
};

struct gj_meters;

// NULL if out of memory.
struct gj_meters *gj_meters_create(double rate);

// Accepts NULL.
void gj_meters_destroy(struct gj_meters *meters);

void gj_meters_feed(struct gj_meters *meters, const struct gj_meter_block *block);

// Meant for about 30 calls a second. With no audio since the last call, the reading is the same.
struct gj_meter_figures gj_meters_read(struct gj_meters *meters);
