#include "dsp/filters/filter.h"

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
