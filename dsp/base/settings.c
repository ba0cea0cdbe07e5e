#include "dsp/base/settings.h"

#include <math.h>

double gj_tuning_rate(const struct gj_tuning *tuning, double rate)
{
    switch (tuning->rate) {
    case GJ_RATE_16000:
        return fmin(rate, 16000);
    case GJ_RATE_8000:
        return fmin(rate, 8000);
    default:
        return rate;
    }
}

double gj_tuning_lambda(const struct gj_tuning *tuning, double steps_per_s)
{
    return tuning->memory_ms > 0 ? exp(-1000 / (tuning->memory_ms * steps_per_s)) : 1;
}

int gj_settings_delay_frames(const struct gj_settings *settings, double rate)
{
    // Rounded down, so that the setting is never exceeded.
    return (int)(settings->delay_ms * rate / 1000 + 1e-6);
}
