// Runs a canceller by itself, with no engine around it and so no guard.
#pragma once

#include "dsp/filters/adapter/weights.h"
#include "dsp/filters/filter.h"
#include "tests/support/check.h"

struct rig {
    double rate;
    struct gj_settings settings;
    const struct gj_weights *weights;
    int delay, reference_delay;
    size_t cut; // frames in a chunk
};

// One path. `reference` already lags by the rig's reference_delay.
struct signals {
    const float *sum, *reference;
    float *estimate;
};

// The papers' form of a filter, at 8 kHz.
struct rig textbook_rig(const char *filter);

// A filter's defaults at 48 kHz, with the engine's usual delays.
struct rig default_rig(const char *filter);

// And the delays that the engine would give at that rate.
void set_rate(struct rig *rig, double rate);

void set_lambda(struct rig *rig, double lambda);

struct gj_canceller *try_build(const struct rig *rig, int n_paths, struct gj_error *error);

// Fails the test if it cannot.
struct gj_canceller *build(const struct rig *rig, int n_paths);

// `slave` may be NULL.
void feed(const struct rig *rig, struct gj_canceller *canceller, struct signals main,
          const struct signals *slave, size_t n_frames);

// Builds, feeds and destroys.
void run_once(const struct rig *rig, struct signals signals, size_t n_frames);

void fill_uniform(float *samples, size_t count, uint64_t seed);

// Gaussian noise from about 500 to 2000 Hz, with a power of 0.01.
void fill_band(float *samples, size_t count, double rate, uint64_t seed);

// What two microphones make of a jammer that reaches the second `delay` frames late.
void hear_jammer(const float *jammer, int delay, float *sum, float *difference, size_t count);

// The power left of the sum from frame `first` to `end`, as a share of the sum's.
double share_left(const struct rig *rig, struct signals signals, size_t first, size_t end);

double largest_difference(const float *a, const float *b, size_t count);
