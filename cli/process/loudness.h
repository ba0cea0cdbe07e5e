// Brings a whole sound to an integrated loudness (ITU-R BS.1770) by one gain, with a limiter for
// true peaks of -1 dB. The sound waits in a scratch file meanwhile.
#pragma once

#include "dsp/base/error.h"

#include <stddef.h>

struct loudness;

// Takes over the descriptor `scratch`. NULL, with the cause, on failure.
struct loudness *loudness_create(int rate, int scratch, struct gj_error *error);

// Accepts NULL.
void loudness_destroy(struct loudness *loudness);

bool loudness_take(struct loudness *loudness, const float *samples, size_t count,
                   struct gj_error *error);

size_t loudness_frames(const struct loudness *loudness);

// Once, after the last samples: finds the gain. `reached_lufs` is as near as the limiter allows, or
// -INFINITY for a sound too short or too faint to measure, which gets no gain.
bool loudness_aim(struct loudness *loudness, double target_lufs, bool is_lossy,
                  double *reached_lufs, struct gj_error *error);

// Then gives the result from its start. Returns how many samples: 0 at the end, -1 on failure.
long loudness_give(struct loudness *loudness, float *samples, size_t most, struct gj_error *error);
