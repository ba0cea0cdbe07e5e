#include "dsp/filters/canceller.h"

#include "dsp/filters/filter.h"
#include "dsp/stages/steer.h"

// More look-ahead does a canceller little good. The rest of the delay goes to the post-filter.
#define MOST_DELAY_S 0.008

// How far the filter that blocks the talker looks ahead.
#define REFERENCE_DELAY_S 0.000375

int gj_canceller_delay(const struct gj_settings *settings, double rate)
{
    const int delay = gj_settings_delay_frames(settings, rate);
    const int left = delay - gj_steer_headroom(delay), most = (int)(MOST_DELAY_S * rate);
    return left < most ? left : most;
}

int gj_canceller_reference_delay(const struct gj_settings *settings, double rate)
{
    const int wanted = settings->protect ? (int)(REFERENCE_DELAY_S * rate + 0.5) : 0;
    const int most = gj_canceller_delay(settings, rate) / 2;
    return wanted < most ? wanted : most;
}

struct gj_canceller *gj_canceller_create(double rate, int n_paths,
                                         const struct gj_settings *settings,
                                         const struct gj_weights *weights, struct gj_error *error)
{
    const struct gj_canceller_setup setup = {
        .rate = rate,
        .n_paths = n_paths,
        .settings = settings,
        .weights = weights,
        .delay = gj_canceller_delay(settings, rate),
        .reference_delay = gj_canceller_reference_delay(settings, rate),
    };
    return settings->filter->create(&setup, error);
}

void gj_canceller_destroy(struct gj_canceller *canceller)
{
    if (canceller)
        canceller->ops->destroy(canceller);
}
