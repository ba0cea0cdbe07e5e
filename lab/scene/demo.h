// The demo's endless scene: a talker in front, and a rival who walks about a simulated room.
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/realtime.h"

#include <stddef.h>

struct gj_demo;

// Any thread but the audio thread: it reads the speech from disk. Takes about 7 MB at any rate.
// NULL, with the cause, on failure.
struct gj_demo *gj_demo_create(double rate, struct gj_error *error);

// Accepts NULL.
void gj_demo_destroy(struct gj_demo *demo);

// The next frames at the two microphones, and the same without the talker for the slaved path.
GJ_REALTIME void gj_demo_read(struct gj_demo *demo, float *const mixture[2], float *const noise[2],
                              size_t n_frames);
