// A model is a filter that works sample by sample on a window of the reference, as the papers'
// filters do. It sees only numbers at its own rate: adapter.c gives it delay, resampling,
// pre-emphasis, level normalisation and protection.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/filters/filter.h"

struct gj_model_setup {
    const struct gj_settings *settings;
    double rate; // the model's own
    int n_paths;
    int taps;
    int lookahead;         // taps that are newer than the primary sample
    const double *weights; // to start from, or NULL; outlives the model
};

enum { GJ_PRIMARY_PAST = 64 };

// Up to GJ_MAX_CHUNK samples. The output must not depend on where blocks are cut, beyond rounding.
struct gj_block {
    size_t count;
    // The window of sample i is the `taps` values from reference[path] + i, oldest first.
    const float *reference[GJ_MAX_PATHS];
    const float *primary[GJ_MAX_PATHS]; // after taps + GJ_PRIMARY_PAST older samples
    float *estimate[GJ_MAX_PATHS];
    // For each sample, what brings its window within -1 to 1; all 1 without `condition`.
    const float *gain;
    // What these samples should count for in a least-squares fit: 1 unprotected, 0 frozen.
    float weight;
    float step;        // mu, less while the weight is below 1
    float talker;      // as in struct gj_chunk
    float single_talk; // the same, but near 0 if any other direction has lately been heard
    double lambda;
};

// The work for one sample on one path.
struct gj_cost {
    double rotations; // elements of a triangular factor
    double products;  // multiply-adds in single precision
    double scalars;   // operations that wait for one another
    double bytes;     // of state, in all
};

enum gj_reach {
    GJ_REACH_CENTRED, // up to half of the taps look ahead
    GJ_REACH_WIDENED, // the same, but under protection and untrained it is wide enough for a room
    GJ_REACH_CAUSAL,  // none does
    GJ_REACH_WHOLE,   // as many taps on each side as the delay allows
};

struct gj_model {
    enum gj_reach reach;
    struct gj_cost (*cost)(const struct gj_model_setup *setup);
    // The adapter checks the arena for failure, then calls `reset`.
    void *(*create)(const struct gj_model_setup *setup, struct gj_arena *arena);
    GJ_REALTIME void (*reset)(void *state);
    GJ_REALTIME void (*run)(void *state, const struct gj_block *block);
    // To small signals, at `omega` radians a sample, with the newest tap as the origin of time.
    GJ_REALTIME struct gj_transfer (*response)(void *state, double omega);

    // The rest may be NULL.
    GJ_REALTIME void (*retune)(void *state, const struct gj_settings *settings);
    size_t (*count_weights)(const struct gj_filter *filter, const struct gj_tuning *tuning);
    void (*export_weights)(const void *state, double *weights);
};

// The `create` of every filter that has a model.
struct gj_canceller *gj_adapter_create(const struct gj_canceller_setup *setup,
                                       struct gj_error *error);

// The response of an FIR filter whose taps are stored oldest first.
GJ_REALTIME float complex gj_taps_response(const float *taps, size_t count, double omega);

#define GJ_MOST_PREEMPHASIS 0.99
