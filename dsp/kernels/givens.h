// Recursive least squares by square-root-free Givens rotations (Gentleman, 1973).
//
// The weighted correlation matrix of the features is kept as U' D U, with U unit upper triangular
// and D diagonal, so it cannot cease to be positive. One more column of U belongs to the target.
// Rotating a sample in leaves its exact a priori error in that column.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"
#include "dsp/kernels/isa.h"

#include <stddef.h>

enum {
    GJ_GIVENS_TILE = 4,   // rows of U that are rotated together
    GJ_GIVENS_BATCH = 64, // most samples in one pass over U
};

// All arrays come from an arena.
struct gj_factor {
    size_t n_features;
    size_t n_rows;     // n_features, rounded up to whole tiles
    double *upper;     // U, as the kernels' `size` and `place` lay it out
    double *diagonal;  // D: n_rows values above 0
    double *rotations; // scratch: 2 * GJ_GIVENS_BATCH * n_rows
};

struct gj_givens_batch {
    size_t count;
    const float *features[GJ_GIVENS_BATCH]; // each readable for one vector past its end
    // In: the target. Out: the a priori error.
    double error[GJ_GIVENS_BATCH];
    // In: the sample's weight; 0 filters it and learns nothing. Out: multiplied by the ratio of
    // the a posteriori error to the a priori one.
    double weight[GJ_GIVENS_BATCH];
    double decay; // multiplies D afterwards
};

struct gj_givens_kernels {
    // The doubles in U, and the index of one of them. Column n_rows is the target's.
    GJ_REALTIME size_t (*size)(size_t n_rows);
    GJ_REALTIME size_t (*place)(size_t n_rows, size_t row, size_t column);
    GJ_REALTIME void (*rotate)(const struct gj_factor *factor, struct gj_givens_batch *batch);
    // The least-squares weights, n_features of them.
    GJ_REALTIME void (*solve)(const struct gj_factor *factor, float *weights);
};

GJ_DECLARE_KERNELS(gj_givens_kernels)

// All zero: D must be set before use.
static inline struct gj_factor gj_factor_create(const struct gj_givens_kernels *kernels,
                                                size_t n_features, struct gj_arena *arena)
{
    const size_t n_rows = (n_features + GJ_GIVENS_TILE - 1) / GJ_GIVENS_TILE * GJ_GIVENS_TILE;
    return (struct gj_factor){n_features, n_rows, GJ_TAKE(arena, double, kernels->size(n_rows)),
                              GJ_TAKE(arena, double, n_rows),
                              GJ_TAKE(arena, double, n_rows * 2 * GJ_GIVENS_BATCH)};
}

// The elements that one sample passes, with those near the diagonal counted for their extra work.
static inline double gj_givens_work(double n_features)
{
    return n_features * (n_features + 60) / 2;
}
