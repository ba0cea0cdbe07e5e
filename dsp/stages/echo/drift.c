#include "dsp/stages/echo/drift.h"

#include "dsp/base/scalar.h"

// Variances. 100 ppm is 1.6 microseconds a hop.
#define FIRST_RATE 4.0F
#define LATER_RATE 0.3F
#define DELAY_NOISE 0.01F
#define RATE_NOISE 1e-4F

// A young filter moves with the echo, and hides most of the drift. So the rate stays in doubt for
// the first seconds.
#define YOUNG_RATE_NOISE 5e-3F
#define YOUTH_KEEP 0.985F

#define MOST_DELAY_VARIANCE 1e4F

// Neighbouring bins and frames repeat each other, and a correction shows only after two hops.
#define REDUNDANCY 6.0F
#define MOST_STEP 0.4F

#define JUMP_US 20.0F
#define MOST_DRIFT 5e-4

void gj_drift_reset(struct gj_drift *drift)
{
    *drift = (struct gj_drift){.rate = FIRST_RATE, .youth = 1};
}

void gj_drift_jump(struct gj_drift *drift)
{
    drift->delay = JUMP_US * JUMP_US;
    drift->cross = 0;
    drift->rate = gj_larger(drift->rate, LATER_RATE);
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
    drift->rate += drift->youth * YOUNG_RATE_NOISE;
    drift->youth *= 1 - (1 - YOUTH_KEEP) * gj_smaller(1, delay_gain / (0.25F * MOST_STEP));
    drift->cross *= 1 - delay_gain;
    drift->delay *= 1 - delay_gain;

    const double late = 1e-6 * late_us * grid->rate;
    const double rate = feeds->drift + rate_gain * late / (double)grid->hop;
    feeds->drift = gj_clip((float)rate, (float)-MOST_DRIFT, (float)MOST_DRIFT);
    gj_feeds_shift(feeds, delay_gain * late);
}
