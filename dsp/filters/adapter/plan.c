#include "dsp/filters/adapter/plan.h"
#include "dsp/base/delays.h"

#include "dsp/filters/adapter/weights.h"

#include <math.h>

#define LEAST_REACH 1.5
#define MOST_REACH 16.0

// The least of a widened window: so many seconds, or so many taps if they are fewer.
#define WIDE_S 0.008
#define WIDE_TAPS 128.0

static int choose_taps(const struct gj_canceller_setup *setup, double rate, int room)
{
    const struct gj_settings *const settings = setup->settings;
    const enum gj_reach reach = settings->filter->model->reach;
    if (reach == GJ_REACH_WHOLE)
        return 2 * room + 1;
    if (reach == GJ_REACH_WIDENED && settings->protect && !setup->weights)
        return (int)fmax(settings->tuning.taps, fmin(WIDE_TAPS, round(WIDE_S * rate)));
    return settings->tuning.taps;
}

static int choose_lookahead(const struct gj_canceller_setup *setup, int taps, int room)
{
    if (setup->weights)
        return setup->weights->lookahead;
    if (setup->settings->filter->model->reach == GJ_REACH_CAUSAL)
        return 0;
    return (int)fmin(room, (taps - 1) / 2.0);
}

// The engine keeps a part of the delay for itself.
static double least_delay_ms(struct gj_settings settings, double rate, double frames)
{
    for (int tenths = 0; tenths < 10 * GJ_MAX_DELAY_MS; tenths++) {
        settings.delay_ms = tenths / 10.0;
        if (gj_delays_for(&settings, rate).canceller - gj_delays_for(&settings, rate).blocker >=
            frames)
            return settings.delay_ms;
    }
    return GJ_MAX_DELAY_MS;
}

bool gj_plan_make(struct gj_plan *plan, const struct gj_canceller_setup *setup,
                  struct gj_error *error)
{
    const struct gj_settings *const settings = setup->settings;
    const double rate = gj_tuning_rate(&settings->tuning, setup->rate);
    const bool resampled = rate < setup->rate;
    const int frames = setup->delay - setup->reference_delay;
    const double frames_per_sample = setup->rate / rate, budget = frames / frames_per_sample;
    const double least = resampled ? 2 * LEAST_REACH : 0;

    // The most taps that may look ahead.
    const int room = (int)(resampled ? fmax(0, fmin(budget / 2, budget - least)) : budget);
    const int taps = choose_taps(setup, rate, room),
              lookahead = choose_lookahead(setup, taps, room);
    const double reach = resampled ? fmin(MOST_REACH, (budget - lookahead) / 2) : 0;
    *plan = (struct gj_plan){
        .model = {settings, rate, setup->n_paths, taps, lookahead, NULL},
        .resampled = resampled,
        .reach = reach,
        .slack = (int)fmax(0, frames - (lookahead + 2 * reach) * frames_per_sample),
    };
    if (lookahead + least <= budget)
        return true;

    const double needed_ms =
        least_delay_ms(*settings, setup->rate, (lookahead + least) * frames_per_sample);
    if (setup->weights)
        return gj_fail(error, "these weights look ahead: they need delay_ms of %g or more",
                       needed_ms);
    return gj_fail(error, "%s at rate %g needs a longer delay_ms (%g or more), or rate native",
                   settings->filter->name, rate, needed_ms);
}
