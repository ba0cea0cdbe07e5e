#include "dsp/engine/settings.h"

#include "dsp/filters/filter.h"

#include <math.h>
#include <string.h>

struct gj_settings gj_settings_default(void)
{
    return (struct gj_settings){
        .filter = gj_filters[0],
        .tuning = gj_filters[0]->defaults,
        .protect = true,
        .condition = true,
        .postfilter_db = 14,
        .delay_ms = 4.95,
    };
}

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

// The tunables that differ, of those that a running filter cannot take.
static unsigned changed_structure(const struct gj_tuning *a, const struct gj_tuning *b)
{
    return (a->rule != b->rule) * GJ_TUNE_RULE | (a->taps != b->taps) * GJ_TUNE_TAPS |
           (a->order != b->order) * GJ_TUNE_ORDER |
           (a->odd_only != b->odd_only) * GJ_TUNE_ODD_ONLY | (a->bias != b->bias) * GJ_TUNE_BIAS |
           (a->hidden != b->hidden) * GJ_TUNE_HIDDEN |
           (a->density != b->density) * GJ_TUNE_DENSITY |
           (a->jammer_delay != b->jammer_delay) * GJ_TUNE_JAMMER_DELAY |
           (a->preemphasis != b->preemphasis) * GJ_TUNE_PREEMPHASIS |
           (a->sensitivity_db != b->sensitivity_db) * GJ_TUNE_SENSITIVITY |
           (a->rate != b->rate) * GJ_TUNE_RATE |
           (strcmp(a->weights, b->weights) != 0) * GJ_TUNE_WEIGHTS;
}

bool gj_settings_need_rebuild(const struct gj_settings *before, const struct gj_settings *after)
{
    return before->filter != after->filter || before->protect != after->protect ||
           before->condition != after->condition || before->delay_ms != after->delay_ms ||
           (changed_structure(&before->tuning, &after->tuning) & after->filter->tunables);
}
