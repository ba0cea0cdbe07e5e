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

static int lines_of(const struct gj_gcc *gcc)
{
    return gcc->baselines ? gcc->baselines->count : 1;
}

static struct gj_spectrum line_of(const struct gj_gcc *gcc, struct gj_spectrum all, int line)
{
    return (struct gj_spectrum){all.re + (size_t)line * gcc->bins,
                                all.im + (size_t)line * gcc->bins};
}

struct gj_spectrum gj_gcc_take_match(const struct gj_gcc *gcc, struct gj_arena *arena)
{
    return gj_spectrum_take(arena, (size_t)lines_of(gcc) * gcc->bins);
}

void gj_gcc_init_array(struct gj_gcc *gcc, struct gj_arena *arena, const struct gj_gcc *pair,
                       const struct gj_geometry *geometry)
{
    *gcc = *pair;
    struct gj_baselines *baselines = GJ_TAKE(arena, struct gj_baselines, 1);
    if (!baselines)
        return;
    gj_baselines_init(baselines, geometry, gcc->step_s);
    gcc->baselines = baselines;
    gcc->compass = baselines->compass;
    gcc->frame.phase = gj_gcc_take_match(gcc, arena);
}

void gj_gcc_take_array(struct gj_gcc *gcc, const struct gj_spectrum *phases, const float *signs)
{
    for (int i = 0; i < gcc->baselines->count; i++) {
        const struct gj_baseline *line = &gcc->baselines->lines[i];
        const struct gj_spectrum phase = line_of(gcc, gcc->frame.phase, i);
        const float sign = signs[line->first] * signs[line->second];
        gcc->live[i] = fabsf(sign);
        gcc->features->cross(phase, phases[line->first], phases[line->second], gcc->bins);
        if (sign > 0)
            continue;
        gcc->transform.array->scale(phase.re, phase.re, sign, gcc->bins);
        gcc->transform.array->scale(phase.im, phase.im, sign, gcc->bins);
    }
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
    float weight = 0;
    for (int line = 0; line < lines_of(gcc); line++)
        weight = gcc->kernels->accumulate(line_of(gcc, correlogram->match, line), keep,
                                          line_of(gcc, gcc->frame.phase, line),
                                          share ? gcc->scratch : gcc->frame.weight, gcc->bins);
    correlogram->weight =
        keep * correlogram->weight +
        (share ? UNSHARED * gcc->transform.array->dot(gcc->frame.weight, gcc->frame.mask, gcc->bins)
               : 0) +
        weight;
}

static void fit_lags(const struct gj_gcc *gcc, struct gj_spectrum match, float weight,
                     float fit[GJ_GCC_STEPS])
{
    const struct gj_array_kernels *array = gcc->transform.array;
    const float *lags = gj_transform_inverse(&gcc->transform, match, gcc->bins);
    const float scale = TRANSFORM_SIZE / 2.0F / (weight + GJ_TINY_POWER);
    array->scale(fit, lags + TRANSFORM_SIZE - GJ_GCC_REACH, scale, GJ_GCC_REACH);
    array->scale(fit + GJ_GCC_REACH, lags, scale, GJ_GCC_REACH + 1);
}

// The top of a parabola through the highest step and its neighbours.
static struct gj_peak peak_of(const struct gj_gcc *gcc, const float curve[GJ_GCC_STEPS])
{
    int step = GJ_GCC_REACH;
    float height = curve[step];
    const int reach = gcc->baselines ? gcc->baselines->reach : GJ_GCC_REACH - 1;
    for (int i = GJ_GCC_REACH - reach; i <= GJ_GCC_REACH + reach; i++) {
        if (curve[i] > height) {
            height = curve[i];
            step = i;
        }
    }
    const float offset = gj_peak_offset(curve[step - 1], height, curve[step + 1]);
    return (struct gj_peak){((float)(step - GJ_GCC_REACH) + offset) * gcc->step_s,
                            height + 0.25F * (curve[step + 1] - curve[step - 1]) * offset, 0};
}

static void solve_array(const struct gj_gcc *gcc, struct gj_correlogram *correlogram)
{
    const struct gj_baselines *baselines = gcc->baselines;
    const float live = gcc->transform.array->dot(gcc->live, gcc->live, (size_t)baselines->count);
    float fits[GJ_ELEVATIONS][GJ_GCC_STEPS] = {0};
    for (int line = 0; line < baselines->count; line++) {
        if (gcc->live[line] == 0)
            continue;
        fit_lags(gcc, line_of(gcc, correlogram->match, line), live * correlogram->weight,
                 correlogram->fit);
        gj_baselines_add(baselines, line, correlogram->fit, fits);
    }
    gj_baselines_finish(baselines, fits, correlogram->fit);
    correlogram->peak = peak_of(gcc, correlogram->fit);
    const int top = gj_gcc_step(gcc, correlogram->peak.lead_s);
    for (int elevation = 0; elevation < baselines->elevations; elevation++)
        if (fits[elevation][top] == correlogram->fit[top])
            correlogram->peak.elevation_deg = (float)gj_baselines_elevation_deg(elevation);
}

void gj_gcc_solve(const struct gj_gcc *gcc, struct gj_correlogram *correlogram)
{
    if (gcc->baselines) {
        solve_array(gcc, correlogram);
        return;
    }
    fit_lags(gcc, correlogram->match, correlogram->weight, correlogram->fit);
    correlogram->peak = peak_of(gcc, correlogram->fit);
}

int gj_gcc_step(const struct gj_gcc *gcc, double lead_s)
{
    return (int)(lead_s / gcc->step_s + GJ_GCC_REACH + 0.5);
}
