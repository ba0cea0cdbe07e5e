#include "dsp/protect/direction.h"

#include "dsp/scalar.h"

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

void gj_direction_find(struct gj_direction *direction, struct gj_spectrum sum,
                       struct gj_spectrum difference)
{
    direction->frame_weight =
        direction->kernels->phase(&direction->phase, sum, difference, direction->bins);
    direction->weight = 0.5F * direction->weight + direction->frame_weight;
    const float *correlation =
        gj_transform_inverse(&direction->transform, direction->phase.match, direction->bins);

    float *fit = direction->fit;
    const float scale = 0.5F / (direction->weight + GJ_TINY_POWER);
    const struct gj_array_kernels *array = direction->transform.array;
    direction->power =
        array->dot(direction->phase.background, direction->phase.mask, direction->bins);
    array->scale(fit, correlation + TRANSFORM_SIZE - GJ_DIRECTION_REACH, scale, GJ_DIRECTION_REACH);
    array->scale(fit + GJ_DIRECTION_REACH, correlation, scale, GJ_DIRECTION_REACH + 1);

    int peak = GJ_DIRECTION_REACH;
    float best = fit[peak];
    for (int i = 1; i < GJ_DIRECTION_STEPS - 1; i++) {
        if (fit[i] > best) {
            best = fit[i];
            peak = i;
        }
    }

    // The top of a parabola through the peak and its neighbours.
    const float tilt = fit[peak + 1] - fit[peak - 1];
    const float bend = 2 * best - fit[peak - 1] - fit[peak + 1];
    const float offset = bend > 0 ? gj_clip(0.5F * tilt / bend, -0.5F, 0.5F) : 0;
    direction->best = best + 0.25F * tilt * offset;
    direction->lead_s = ((float)(peak - GJ_DIRECTION_REACH) + offset) * direction->step_s;
}

int gj_direction_step(const struct gj_direction *direction, float lead_s)
{
    return (int)(lead_s / direction->step_s + GJ_DIRECTION_REACH + 0.5F);
}
