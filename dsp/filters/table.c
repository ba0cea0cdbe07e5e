#include "dsp/filters/filter.h"

#include <string.h>
#include <strings.h>

#define FILTERS(ROW) \
    ROW(spectral) \
    ROW(fir) \
    ROW(volterra) \
    ROW(perceptron) \
    ROW(rbf) \
    ROW(pwl) \
    ROW(bayes) \
    ROW(hebbian) \
    ROW(sum) \
    ROW(superdirective)

#define DECLARE(name) extern const struct gj_filter gj_filter_##name;
#define POINT_TO(name) &gj_filter_##name,

FILTERS(DECLARE)

const struct gj_filter *const gj_filters[] = {FILTERS(POINT_TO)};
const size_t gj_filter_count = sizeof gj_filters / sizeof gj_filters[0];
_Static_assert(sizeof gj_filters <= GJ_MAX_FILTERS * sizeof(void *), "raise GJ_MAX_FILTERS");

const struct gj_filter *gj_filter_find(const char *name)
{
    for (size_t i = 0; i < gj_filter_count; i++)
        if (strcasecmp(gj_filters[i]->name, name) == 0)
            return gj_filters[i];
    return NULL;
}

unsigned gj_filter_active_tunables(const struct gj_filter *filter, const struct gj_tuning *tuning)
{
    if (!(filter->tunables & GJ_TUNE_RULE))
        return filter->tunables;
    const bool gradient = tuning->rule == GJ_RULE_LMS || tuning->rule == GJ_RULE_NLMS;
    return filter->tunables & ~(gradient ? GJ_TUNE_MEMORY : GJ_TUNE_MU);
}

struct gj_settings gj_settings_default(void)
{
    return (struct gj_settings){
        .filter = gj_filters[0],
        .tuning = gj_filters[0]->defaults,
        .protect = true,
        .condition = true,
        .postfilter_db = 45,
        .delay_ms = 4.95,
        .width_deg = 70,
    };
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
