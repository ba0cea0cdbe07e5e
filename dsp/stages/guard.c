#include "dsp/stages/guard.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define FADE_OUT_S 0.008
#define FADE_IN_S 0.04

// Per tick.
#define ENERGY_RATE 0.1F
#define PEAK_DECAY 0.95F

#define LOUDER 1.4F
#define MUCH_LOUDER 4.0F

// A tick is long enough for a burst, so no single sample may pass the sum's recent peak by more.
#define PEAK_RATIO 2.0F

enum { RESET_TICKS = 125 }; // half a second

void gj_guard_init(struct gj_guard *guard, const struct gj_grid *grid)
{
    *guard = (struct gj_guard){.array = gj_array_kernels_for(gj_isa_best()), .grid = *grid};
    gj_fade_init(&guard->share, 1);
}

static void fade(struct gj_guard *guard, bool in)
{
    gj_fade_to(&guard->share, in, (int)gj_grid_frames(&guard->grid, in ? FADE_IN_S : FADE_OUT_S));
}

void gj_guard_retune(struct gj_guard *guard, bool on)
{
    guard->on = on;
}

bool gj_guard_closed(const struct gj_guard *guard)
{
    return guard->share.to == 0 && gj_fade_settled(&guard->share);
}

void gj_guard_forgive(struct gj_guard *guard)
{
    guard->harm_ticks = 0;
    guard->voice_energy = guard->dry_energy;
}

void gj_guard_run(const struct gj_guard *guard, int path, const float *dry, float *voice,
                  size_t n_frames)
{
    if (guard->on && path == GJ_PATH_MAIN)
        guard->share.kernels->confine(voice, dry, guard->peak, PEAK_RATIO, n_frames);
    if (gj_fade_blend(&guard->share, dry, voice, voice, n_frames) != voice)
        memcpy(voice, dry, n_frames * sizeof *dry);
}

void gj_guard_advance(struct gj_guard *guard, size_t n_frames)
{
    gj_fade_advance(&guard->share, n_frames);
}

// Returns whether the canceller is doing harm.
static bool judge(struct gj_guard *guard, const struct gj_guard_view *view)
{
    const size_t count = guard->grid.tick;
    guard->peak = gj_larger(PEAK_DECAY * guard->peak, guard->array->peak(view->ahead, count));
    guard->dry_energy +=
        ENERGY_RATE * (guard->array->dot(view->dry, view->dry, count) - guard->dry_energy);
    guard->voice_energy +=
        ENERGY_RATE * (guard->array->dot(view->voice, view->voice, count) - guard->voice_energy);

    if (!view->idle &&
        (view->talker_cancelled || guard->voice_energy > MUCH_LOUDER * guard->dry_energy))
        guard->harm_ticks += guard->harm_ticks < RESET_TICKS;
    else if (guard->harm_ticks > 0)
        guard->harm_ticks--;
    return view->talker_cancelled || guard->voice_energy > LOUDER * guard->dry_energy;
}

bool gj_guard_tick(struct gj_guard *guard, const struct gj_guard_view *view)
{
    const bool harmful = guard->on && judge(guard, view);
    fade(guard, !(harmful || view->idle));
    return guard->on && guard->harm_ticks == RESET_TICKS;
}
