#include "dsp/filters/plan.h"

#include "dsp/filters/weights.h"

#include <math.h>

#define LEAST_REACH 1.5
#define MOST_REACH 16.0

// `room` is the most that fits.
static int choose_lookahead(const struct gj_canceller_setup *setup, int room)
{
    if (setup->weights)
        return setup->weights->lookahead;
    switch (setup->settings->filter->model->reach) {
    case GJ_REACH_CENTRED:
        return (int)fmin(room, (setup->settings->tuning.taps - 1) / 2.0);
    case GJ_REACH_WHOLE:
        return room;
    default:
        return 0;
    }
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

    const double room = resampled ? fmax(0, fmin(budget / 2, budget - least)) : budget;
    const int lookahead = choose_lookahead(setup, (int)room);
    const double reach = resampled ? fmin(MOST_REACH, (budget - lookahead) / 2) : 0;
    const bool whole = settings->filter->model->reach == GJ_REACH_WHOLE;
    *plan = (struct gj_plan){
        .model = {settings, rate, setup->n_paths, whole ? 2 * lookahead + 1 : settings->tuning.taps,
                  lookahead, NULL},
        .resampled = resampled,
        .reach = reach,
        .slack = (int)fmax(0, frames - (lookahead + 2 * reach) * frames_per_sample),
    };
    if (lookahead + least <= budget)
        return true;

    const double needed = ceil((lookahead + least) * frames_per_sample) + setup->reference_delay;
    const double needed_ms = ceil(needed * 10000 / setup->rate) / 10;
    if (setup->weights)
        return gj_fail(error, "these weights look ahead: they need delay_ms of %g or more",
                       needed_ms);
    return gj_fail(error, "%s at rate %g needs a longer delay_ms (%g or more), or rate native",
                   settings->filter->name, rate, needed_ms);
}
