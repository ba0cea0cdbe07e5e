#include "dsp/analysis/direction.h"

#include "dsp/base/scalar.h"

enum { TRANSFORM_SIZE = 1024 };

// Lower bins hardly tell directions apart, and speech has little above.
#define BOTTOM_HZ 400
#define TOP_HZ 7000

void gj_direction_init(struct gj_direction *direction, struct gj_arena *arena,
                       const struct gj_grid *grid)
{
    const double top_hz = fmin(TOP_HZ, 0.45 * grid->rate);
    const size_t bottom = gj_grid_bin(grid, BOTTOM_HZ), top = gj_grid_bin(grid, top_hz);
    const size_t bins = (top + GJ_POOL_BINS - 1) / GJ_POOL_BINS * GJ_POOL_BINS;
    float *mask = GJ_TAKE(arena, float, bins);
    for (size_t k = bottom; mask && k < top; k++)
        mask[k] = 1;
    *direction = (struct gj_direction){
        .kernels = gj_protect_kernels_for(gj_isa_best()),
        .phase = {mask, GJ_TAKE(arena, float, bins), gj_spectrum_take(arena, bins),
                  GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins)},
        .bins = bins,
        .top_hz = top_hz,
        .step_s = (float)(1 / (TRANSFORM_SIZE * grid->bin_hz)),
    };
    gj_transform_init(&direction->transform, arena, TRANSFORM_SIZE);
}

void gj_direction_fit(const struct gj_direction *direction, struct gj_spectrum match, float weight,
                      float fit[GJ_DIRECTION_STEPS])
{
    const struct gj_array_kernels *array = direction->transform.array;
    const float *correlation = gj_transform_inverse(&direction->transform, match, direction->bins);
    const float scale = TRANSFORM_SIZE / 2.0F / (weight + GJ_TINY_POWER);
    array->scale(fit, correlation + TRANSFORM_SIZE - GJ_DIRECTION_REACH, scale, GJ_DIRECTION_REACH);
    array->scale(fit + GJ_DIRECTION_REACH, correlation, scale, GJ_DIRECTION_REACH + 1);
}

struct gj_fit gj_direction_peak(const struct gj_direction *direction,
                                const float curve[GJ_DIRECTION_STEPS])
{
    int step = GJ_DIRECTION_REACH;
    float height = curve[step];
    for (int i = 1; i < GJ_DIRECTION_STEPS - 1; i++) {
        if (curve[i] > height) {
            height = curve[i];
            step = i;
        }
    }
    const float tilt = curve[step + 1] - curve[step - 1];
    const float bend = 2 * height - curve[step - 1] - curve[step + 1];
    const float offset = bend > 0 ? gj_clip(0.5F * tilt / bend, -0.5F, 0.5F) : 0;
    return (struct gj_fit){((float)(step - GJ_DIRECTION_REACH) + offset) * direction->step_s,
                           height + 0.25F * tilt * offset};
}

void gj_direction_find(struct gj_direction *direction, struct gj_spectrum sum,
                       struct gj_spectrum difference)
{
    const struct gj_phase_bins *phase = &direction->phase;
    direction->frame_weight = direction->kernels->phase(phase, sum, difference, direction->bins);
    direction->weight = 0.5F * direction->weight + direction->frame_weight;
    direction->power =
        direction->transform.array->dot(phase->background, phase->mask, direction->bins);
    gj_direction_fit(direction, phase->match, direction->weight, direction->fit);
    const struct gj_fit peak = gj_direction_peak(direction, direction->fit);
    direction->best = peak.height;
    direction->lead_s = peak.lead_s;
}

int gj_direction_step(const struct gj_direction *direction, float lead_s)
{
    return (int)(lead_s / direction->step_s + GJ_DIRECTION_REACH + 0.5F);
}
