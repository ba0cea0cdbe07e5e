// Holds a public-address output under a ceiling just over the talker's recent peaks, and tells when
// the sound presses against it as a howl would.
#pragma once

#include "dsp/base/grid.h"
#include "dsp/base/history.h"
#include "dsp/base/transform.h"

#include <stdbool.h>

enum { GJ_HOWL_WAIT_HOPS = 16 };

struct gj_howl {
    struct gj_grid grid;
    struct gj_transform transform;
    struct gj_history offered; // before the ceiling
    struct gj_spectrum frame;
    float *window;
    // A howl has a lower crest than a voice, so it passes the second long before the first.
    struct gj_loudness {
        float peak, rms; // of a hop
    } talker;
    struct gj_loudness
        waiting[GJ_HOWL_WAIT_HOPS]; // hops that may yet prove to be a howl's start; newest first
    float envelope, release;
    struct gj_loudness recent; // the most of the last few hops
    int pure_hops;             // for which it has been one tone, louder than the talker
    float pressure;            // hops spent over the talker, less those under
};

void gj_howl_init(struct gj_howl *howl, struct gj_arena *arena, const struct gj_grid *grid);

// Starts from a guess at the talker's peaks.
GJ_REALTIME void gj_howl_reset(struct gj_howl *howl, float talker_peak);

// When the output gain changes by this factor.
GJ_REALTIME void gj_howl_scale(struct gj_howl *howl, float factor);

GJ_REALTIME void gj_howl_limit(struct gj_howl *howl, float *samples, size_t n_frames);

enum gj_howl_sign {
    GJ_HOWL_CALM,
    GJ_HOWL_LOUD, // it has been over the talker for a tenth of a second
    GJ_HOWL_TONE, // and is one tone, or is at full scale
};

// Once a hop. It learns the talker's loudness while `trusting`.
GJ_REALTIME enum gj_howl_sign gj_howl_watch(struct gj_howl *howl, bool trusting);

// The talker seems to have spoken up, so the ceiling goes up a step.
GJ_REALTIME void gj_howl_give_way(struct gj_howl *howl);

// So loud a sound was surely the talker.
GJ_REALTIME void gj_howl_accept(struct gj_howl *howl, struct gj_loudness sound);
