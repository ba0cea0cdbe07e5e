#include "dsp/filters/adapter/weights.h"

#include "dsp/filters/adapter/model.h"

#include <stdlib.h>

struct gj_weights *gj_weights_create(size_t count)
{
    struct gj_weights *const weights = calloc(1, sizeof *weights + count * sizeof(double));
    if (weights)
        weights->count = count;
    return weights;
}

void gj_weights_destroy(struct gj_weights *weights)
{
    free(weights);
}

size_t gj_weights_count(const struct gj_filter *filter, const struct gj_tuning *tuning)
{
    return filter->tunables & GJ_TUNE_WEIGHTS ? filter->model->count_weights(filter, tuning) : 0;
}

void gj_weights_shape(const struct gj_weights *weights, struct gj_tuning *tuning)
{
    tuning->taps = weights->tuning.taps;
    tuning->order = weights->tuning.order;
    tuning->odd_only = weights->tuning.odd_only;
    tuning->bias = weights->tuning.bias;
    tuning->hidden = weights->tuning.hidden;
    tuning->preemphasis = weights->tuning.preemphasis;
    tuning->rate = weights->tuning.rate;
}

bool gj_weights_check(const struct gj_weights *weights, const struct gj_settings *settings,
                      double rate, struct gj_error *error)
{
    if (weights->filter != settings->filter)
        return gj_fail(error, "these weights are for the filter %s, not %s", weights->filter->name,
                       settings->filter->name);

    const struct gj_tuning *const trained = &weights->tuning, *const wanted = &settings->tuning;
    const struct {
        const char *name;
        double trained, wanted;
    } shape[] = {
        {"taps", trained->taps, wanted->taps},
        {"order", trained->order, wanted->order},
        {"odd_only", trained->odd_only, wanted->odd_only},
        {"bias", trained->bias, wanted->bias},
        {"hidden", trained->hidden, wanted->hidden},
        {"preemphasis", trained->preemphasis, wanted->preemphasis},
        {"condition", weights->condition, settings->condition},
        {"rate", weights->rate, gj_tuning_rate(wanted, rate)},
    };
    for (size_t i = 0; i < sizeof shape / sizeof shape[0]; i++)
        if (shape[i].trained != shape[i].wanted)
            return gj_fail(error, "these weights were trained with %s=%g, not %g", shape[i].name,
                           shape[i].trained, shape[i].wanted);

    const size_t count = gj_weights_count(settings->filter, wanted);
    return weights->count == count ||
           gj_fail(error, "there are %zu weights, and this filter has %zu", weights->count, count);
}
