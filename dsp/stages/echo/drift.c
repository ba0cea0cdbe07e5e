#include "dsp/stages/echo/drift.h"

#include "dsp/base/scalar.h"

// Variances. 100 ppm is 1.6 microseconds a hop.
#define FIRST_RATE 1.0F
#define DELAY_NOISE 0.01F
#define RATE_NOISE 1e-4F
#define MOST_DELAY_VARIANCE 1e4F

// Neighbouring bins and frames repeat each other, and a correction shows only after two hops.
#define REDUNDANCY 6.0F
#define MOST_STEP 0.4F

#define MOST_DRIFT 5e-4

void gj_drift_reset(struct gj_drift *drift, float deviation_us)
{
    *drift = (struct gj_drift){.delay = deviation_us * deviation_us, .rate = FIRST_RATE};
}

void gj_drift_wait(struct gj_drift *drift, float hops)
{
    if (drift->delay > MOST_DELAY_VARIANCE)
        return;
    drift->delay += hops * (2 * drift->cross + hops * drift->rate + DELAY_NOISE);
    drift->cross += hops * drift->rate;
    drift->rate += hops * RATE_NOISE;
}

void gj_drift_follow(struct gj_drift *drift, const struct gj_regression *timing,
                     struct gj_feeds *feeds)
{
    if (!(timing->energy > 1) || !gj_feeds_adjustable(feeds))
        return;
    const struct gj_grid *grid = &feeds->grid;
    const float radians_per_us = (float)(2e-6 * M_PI * grid->bin_hz); // in the first bin
    const float late_us = -timing->product / timing->energy / radians_per_us;
    const float variance = REDUNDANCY / (timing->energy * radians_per_us * radians_per_us);
    const float inverse = gj_smaller(1 / (drift->delay + variance), MOST_STEP / drift->delay);
    const float delay_gain = drift->delay * inverse, rate_gain = drift->cross * inverse;
    drift->rate -= rate_gain * drift->cross;
    drift->cross *= 1 - delay_gain;
    drift->delay *= 1 - delay_gain;

    const double late = 1e-6 * late_us * grid->rate;
    const double rate = feeds->drift + rate_gain * late / (double)grid->hop;
    feeds->drift = gj_clip((float)rate, (float)-MOST_DRIFT, (float)MOST_DRIFT);
    gj_feeds_shift(feeds, delay_gain * late);
}
