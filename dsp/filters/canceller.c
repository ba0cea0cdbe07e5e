#include "dsp/filters/canceller.h"
#include "dsp/base/delays.h"

#include "dsp/filters/filter.h"

struct gj_canceller *gj_canceller_create(double rate, int n_paths,
                                         const struct gj_settings *settings,
                                         const struct gj_weights *weights, struct gj_error *error)
{
    const struct gj_canceller_setup setup = {
        .rate = rate,
        .n_paths = n_paths,
        .settings = settings,
        .weights = weights,
        .delay = gj_delays_for(settings, rate).canceller,
        .reference_delay = gj_delays_for(settings, rate).blocker,
    };
    return settings->filter->create(&setup, error);
}

void gj_canceller_destroy(struct gj_canceller *canceller)
{
    if (canceller)
        canceller->ops->destroy(canceller);
}
