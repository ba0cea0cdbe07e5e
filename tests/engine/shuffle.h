// A control thread that cannot leave the settings alone.
#pragma once

#include "dsp/base/random.h"
#include "dsp/engine/engine.h"

struct shuffle {
    struct gj_engine *engine;
    double rate;
    struct gj_settings settings; // as last sent
    struct gj_random random;
    unsigned sent, built, collected;
};

// With two paths and the default settings. Destroy the engine when done.
struct shuffle shuffle_start(double rate);

// Sends one random change, reset or aim, and collects what has come back.
void shuffle_step(struct shuffle *shuffle);

// Plays a block of noise from one side, as the audio thread. Returns the output's peak.
float shuffle_play(struct gj_engine *engine, struct gj_random *random, size_t n_frames);
enum { SHUFFLE_MOST_FRAMES = 1024 };
