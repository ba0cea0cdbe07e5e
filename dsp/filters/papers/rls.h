// Recursive least squares over a feature vector: the solution of the normal equations (thesis eq.
// 5.9 to 5.11) at every sample. dsp/kernels/givens.h says why it is stable; this adds the prior
// that keeps it so through silence, pure tones and jumps of level.
#pragma once

#include "dsp/filters/papers/features.h"
#include "dsp/kernels/givens.h"

struct gj_rls {
    const struct gj_givens_kernels *kernels;
    const struct gj_features *features;
    struct gj_factor factor;
    int n_paths;
    bool a_posteriori;
    bool protect;
    bool shrink;         // the nonlinear weights
    const double *start; // weights, or NULL
    double level;        // the peak that the prior was last scaled to
    size_t batch;        // most rows in one pass
    size_t done;         // samples of the present span
    double mean_weight;
    float *leak_rows;
    size_t spike; // the tap that the next of those rows has it on
};

void gj_rls_init(struct gj_rls *rls, const struct gj_features *features,
                 const struct gj_model_setup *setup, struct gj_arena *arena);

GJ_REALTIME void gj_rls_reset(struct gj_rls *rls);

GJ_REALTIME void gj_rls_run(struct gj_rls *rls, const struct gj_block *block);

GJ_REALTIME void gj_rls_solve(const struct gj_rls *rls, float *weights);
