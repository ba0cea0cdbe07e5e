#include "dsp/analysis/gcc_phat.h"

#include "dsp/base/scalar.h"

enum { TRANSFORM_SIZE = 1024 };

// Lower bins hardly tell directions apart, and speech has little above.
#define BOTTOM_HZ 400
#define TOP_HZ 7000

// Each frame weighs at least this much, so that an old peak sinks when no bin has a share.
#define UNSHARED 0.01F

GJ_REALTIME static void undo_steering(struct gj_gcc *gcc, double steer_s)
{
    const float turns = (float)(gcc->bin_hz * steer_s);
    gcc->steer_s = steer_s;
    gcc->features->cosine(gcc->frame.turn.re, 0, turns, gcc->bins);
    gcc->features->cosine(gcc->frame.turn.im, 0.25F, turns, gcc->bins);
}

void gj_gcc_init(struct gj_gcc *gcc, struct gj_arena *arena, const struct gj_grid *grid)
{
    const double top_hz = fmin(TOP_HZ, 0.45 * grid->rate);
    const size_t bottom = gj_grid_bin(grid, BOTTOM_HZ), top = gj_grid_bin(grid, top_hz);
    const size_t bins = (top + GJ_POOL_BINS - 1) / GJ_POOL_BINS * GJ_POOL_BINS;
    float *mask = GJ_TAKE(arena, float, bins);
    for (size_t k = bottom; mask && k < top; k++)
        mask[k] = 1;
    *gcc = (struct gj_gcc){
        .kernels = gj_spatial_kernels_for(gj_isa_best()),
        .features = gj_feature_kernels_for(gj_isa_best()),
        .frame = {mask, gj_spectrum_take(arena, bins), GJ_TAKE(arena, float, bins),
                  gj_spectrum_take(arena, bins), GJ_TAKE(arena, float, bins),
                  GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins)},
        .bins = bins,
        .bin_hz = grid->bin_hz,
        .top_hz = top_hz,
        .step_s = (float)(1 / (TRANSFORM_SIZE * grid->bin_hz)),
        .scratch = GJ_TAKE(arena, float, bins),
    };
    gj_transform_init(&gcc->transform, arena, TRANSFORM_SIZE);
    if (!arena->failed)
        undo_steering(gcc, 0);
}

void gj_gcc_take(struct gj_gcc *gcc, struct gj_spectrum sum, struct gj_spectrum difference,
                 double steer_s)
{
    if (steer_s != gcc->steer_s)
        undo_steering(gcc, steer_s);
    gcc->kernels->phase(&gcc->frame, sum, difference, gcc->bins);
    gcc->power = gcc->transform.array->dot(gcc->frame.background, gcc->frame.mask, gcc->bins);
}

void gj_gcc_add(const struct gj_gcc *gcc, struct gj_correlogram *correlogram, const float *share,
                float keep)
{
    if (share)
        gcc->transform.array->multiply(gcc->scratch, gcc->frame.weight, share, gcc->bins);
    correlogram->weight =
        keep * correlogram->weight +
        (share ? UNSHARED * gcc->transform.array->dot(gcc->frame.weight, gcc->frame.mask, gcc->bins)
               : 0) +
        gcc->kernels->accumulate(correlogram->match, keep, gcc->frame.phase,
                                 share ? gcc->scratch : gcc->frame.weight, gcc->bins);
}

void gj_gcc_solve(const struct gj_gcc *gcc, struct gj_correlogram *correlogram)
{
    const struct gj_array_kernels *array = gcc->transform.array;
    const float *lags = gj_transform_inverse(&gcc->transform, correlogram->match, gcc->bins);
    const float scale = TRANSFORM_SIZE / 2.0F / (correlogram->weight + GJ_TINY_POWER);
    array->scale(correlogram->fit, lags + TRANSFORM_SIZE - GJ_GCC_REACH, scale, GJ_GCC_REACH);
    array->scale(correlogram->fit + GJ_GCC_REACH, lags, scale, GJ_GCC_REACH + 1);
    correlogram->peak = gj_gcc_peak(gcc, correlogram->fit);
}

struct gj_peak gj_gcc_peak(const struct gj_gcc *gcc, const float curve[GJ_GCC_STEPS])
{
    int step = GJ_GCC_REACH;
    float height = curve[step];
    for (int i = 1; i < GJ_GCC_STEPS - 1; i++) {
        if (curve[i] > height) {
            height = curve[i];
            step = i;
        }
    }
    const float offset = gj_peak_offset(curve[step - 1], height, curve[step + 1]);
    return (struct gj_peak){((float)(step - GJ_GCC_REACH) + offset) * gcc->step_s,
                            height + 0.25F * (curve[step + 1] - curve[step - 1]) * offset};
}

int gj_gcc_step(const struct gj_gcc *gcc, double lead_s)
{
    return (int)(lead_s / gcc->step_s + GJ_GCC_REACH + 0.5);
}
