#include "dsp/stages/blocker.h"

#include "dsp/base/buffers.h"

#include <math.h>
#include <string.h>

#define FADE_S 0.001

void gj_blocker_init(struct gj_blocker *blocker, struct gj_arena *arena, const struct gj_grid *grid)
{
    // The leak's bands are the bins of this transform, so its taps are one period: about 2 ms.
    const size_t size = 2 * grid->hop / GJ_POOL_BINS;
    const int fade_frames = (int)gj_grid_frames(grid, FADE_S);
    *blocker = (struct gj_blocker){
        .pools = grid->pools,
        .window = GJ_TAKE(arena, float, 2 * size),
        .taps = GJ_TAKE(arena, float, size),
    };
    gj_transform_init(&blocker->transform, arena, size);
    gj_fir_init(&blocker->delay, arena, 0, fade_frames);
    gj_fir_init(&blocker->leak, arena, size, fade_frames);

    // In time, straight lines between the bands are a sinc² on either side of lag 0.
    for (size_t i = 0; blocker->window && i < 2 * size; i++) {
        const double x = M_PI * ((double)i - (double)size) / (double)size;
        blocker->window[i] = i == size ? 1 : (float)pow(sin(x) / x, 2);
    }
}

void gj_blocker_retune(struct gj_blocker *blocker, bool on, size_t look_ahead,
                       struct gj_spectrum leak)
{
    if (on == blocker->on && look_ahead == blocker->look_ahead)
        return;
    blocker->on = on;
    blocker->look_ahead = look_ahead;
    gj_fir_set(&blocker->delay, NULL, 0, look_ahead);
    gj_blocker_follow(blocker, leak);
}

void gj_blocker_follow(struct gj_blocker *blocker, struct gj_spectrum leak)
{
    const struct gj_transform *transform = &blocker->transform;
    const size_t size = transform->size, ahead = blocker->look_ahead;
    const float *period = gj_transform_inverse(transform, leak, blocker->pools);
    const float *window = blocker->window + size;
    transform->array->multiply(blocker->taps, period + size - ahead, window - ahead, ahead);
    transform->array->multiply(blocker->taps + ahead, period, window, size - ahead);
    if (!blocker->on)
        memset(blocker->taps, 0, size * sizeof(float));
    gj_fir_set(&blocker->leak, blocker->taps, size, 0);
}

const float *gj_blocker_run(const struct gj_blocker *blocker, const struct gj_history *sum,
                            const struct gj_history *difference, float *scratch, size_t n_frames)
{
    const float *delayed = gj_fir_run(&blocker->delay, difference, scratch, n_frames);
    if (!blocker->on && gj_fade_settled(&blocker->leak.fade))
        return delayed;
    float leak_scratch[GJ_CHUNK_ROOM];
    const float *leak = gj_fir_run(&blocker->leak, sum, leak_scratch, n_frames);
    blocker->leak.fade.kernels->mix(scratch, delayed, 1, leak, -1, n_frames);
    return scratch;
}

void gj_blocker_advance(struct gj_blocker *blocker, size_t n_frames)
{
    gj_fir_advance(&blocker->delay, n_frames);
    gj_fir_advance(&blocker->leak, n_frames);
}
