#include "dsp/filters/canceller.h"
#include "dsp/base/delays.h"

#include "dsp/filters/filter.h"

#include <sys/param.h>

// Room for a talker at the side to come out no later than one in front.
#define STEERING_S 0.0006
#define BLOCKER_S 0.000375

// More look-ahead does a canceller less good than it does the post-filter. The papers' filters get
// nearly all that there is, which their trained weights rely on.
#define MOST_CANCELLER_S 0.0045
#define MOST_MODEL_S 0.008

struct gj_delays gj_delays_for(const struct gj_settings *settings, double rate)
{
    const bool model = settings->filter->model != NULL;
    const int whole = gj_settings_delay_frames(settings, rate);
    const int steering = MIN(whole / 8, model ? GJ_INTERPOLATOR_FRAMES : (int)(STEERING_S * rate));
    const int canceller =
        MIN(whole - steering, (int)((model ? MOST_MODEL_S : MOST_CANCELLER_S) * rate));
    const int blocker = settings->protect ? (int)(BLOCKER_S * rate + 0.5) : 0;
    return (struct gj_delays){steering, canceller, whole - steering - canceller,
                              MIN(blocker, canceller / 2)};
}

struct gj_canceller *gj_canceller_create_for(int n_microphones, double rate, int n_paths,
                                             const struct gj_settings *settings,
                                             const struct gj_weights *weights,
                                             struct gj_error *error)
{
    const struct gj_canceller_setup setup = {
        .rate = rate,
        .n_paths = n_paths,
        .n_others = MAX(0, n_microphones - 2),
        .settings = settings,
        .weights = weights,
        .delay = gj_delays_for(settings, rate).canceller,
        .reference_delay = gj_delays_for(settings, rate).blocker,
    };
    return settings->filter->create(&setup, error);
}

struct gj_canceller *gj_canceller_create(double rate, int n_paths,
                                         const struct gj_settings *settings,
                                         const struct gj_weights *weights, struct gj_error *error)
{
    return gj_canceller_create_for(2, rate, n_paths, settings, weights, error);
}

void gj_canceller_destroy(struct gj_canceller *canceller)
{
    if (canceller)
        canceller->ops->destroy(canceller);
}
