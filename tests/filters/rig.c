#include "tests/filters/rig.h"
#include "dsp/base/delays.h"

#include "dsp/base/random.h"

#include <sys/param.h>

void set_rate(struct rig *rig, double rate)
{
    rig->rate = rate;
    rig->delay = gj_delays_for(&rig->settings, rate).canceller;
    rig->reference_delay = gj_delays_for(&rig->settings, rate).blocker;
}

struct rig default_rig(const char *filter)
{
    struct rig rig = {48000, gj_settings_default(), .cut = GJ_MAX_CHUNK};
    rig.settings.filter = gj_filter_find(filter);
    rig.settings.tuning = rig.settings.filter->defaults;
    rig.settings.spacing_cm = 10;
    set_rate(&rig, rig.rate);
    return rig;
}

struct rig textbook_rig(const char *filter)
{
    struct rig rig = {8000, default_rig(filter).settings, .cut = GJ_MAX_CHUNK};
    rig.settings.protect = rig.settings.condition = false;
    rig.settings.postfilter_db = rig.settings.delay_ms = 0;
    rig.settings.tuning.preemphasis = 0;
    rig.settings.tuning.rate = GJ_RATE_NATIVE;
    return rig;
}

void set_lambda(struct rig *rig, double lambda)
{
    const double rate = gj_tuning_rate(&rig->settings.tuning, rig->rate);
    rig->settings.tuning.memory_ms = lambda < 1 ? -1000 / (rate * log(lambda)) : 0;
}

struct gj_canceller *try_build(const struct rig *rig, int n_paths, struct gj_error *error)
{
    const struct gj_canceller_setup setup = {.rate = rig->rate,
                                             .n_paths = n_paths,
                                             .settings = &rig->settings,
                                             .weights = rig->weights,
                                             .delay = rig->delay,
                                             .reference_delay = rig->reference_delay};
    return rig->settings.filter->create(&setup, error);
}

struct gj_canceller *build(const struct rig *rig, int n_paths)
{
    struct gj_error error;
    struct gj_canceller *canceller = try_build(rig, n_paths, &error);
    if (!canceller)
        fail_msg("%s", error.text);
    return canceller;
}

void feed(const struct rig *rig, struct gj_canceller *canceller, struct signals main,
          const struct signals *slave, size_t n_frames)
{
    const struct signals *const paths[] = {&main, slave};
    for (size_t at = 0; at < n_frames; at += rig->cut) {
        static const struct gj_cues no_cues;
        struct gj_chunk chunk = {.n_frames = MIN(rig->cut, n_frames - at), .cues = &no_cues};
        float *estimate[GJ_MAX_PATHS] = {0};
        for (int p = 0; p < GJ_MAX_PATHS && paths[p]; p++) {
            chunk.sum[p] = paths[p]->sum + at;
            chunk.difference[p] = chunk.reference[p] = paths[p]->reference + at;
            estimate[p] = paths[p]->estimate + at;
        }
        canceller->ops->process(canceller, &chunk, estimate);
    }
}

void run_once(const struct rig *rig, struct signals signals, size_t n_frames)
{
    struct gj_canceller *canceller = build(rig, 1);
    feed(rig, canceller, signals, NULL, n_frames);
    gj_canceller_destroy(canceller);
}

void fill_uniform(float *samples, size_t count, uint64_t seed)
{
    struct gj_random random = {seed};
    for (size_t i = 0; i < count; i++)
        samples[i] = (float)(2 * gj_random_uniform(&random) - 1);
}

void fill_band(float *samples, size_t count, double rate, uint64_t seed)
{
    enum { N_SECTIONS = 6 };
    const double radius = exp(-M_PI * 1500 / rate), turn = 2 * radius * cos(2 * M_PI * 1000 / rate);
    double past[N_SECTIONS][2] = {0}, energy = 0;
    struct gj_random random = {seed};
    for (size_t i = 0; i < count; i++) {
        double x = gj_random_gaussian(&random);
        for (int k = 0; k < N_SECTIONS; k++) {
            const double y = x + turn * past[k][0] - radius * radius * past[k][1];
            x = y - past[k][1];
            past[k][1] = past[k][0];
            past[k][0] = y;
        }
        samples[i] = (float)x;
        energy += x * x;
    }
    for (size_t i = 0; i < count; i++)
        samples[i] *= (float)sqrt(0.01 * (double)count / energy);
}

void hear_jammer(const float *jammer, int delay, float *sum, float *difference, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const float late = i >= (size_t)delay ? jammer[i - delay] : 0;
        sum[i] = (jammer[i] + late) / 2;
        difference[i] = (jammer[i] - late) / 2;
    }
}

double share_left(const struct rig *rig, struct signals signals, size_t first, size_t end)
{
    double left = 0, whole = 0;
    for (size_t i = first; i < end; i++) {
        const double sum = signals.sum[i - rig->delay];
        left += pow(sum - signals.estimate[i], 2);
        whole += sum * sum;
    }
    return left / whole;
}

double largest_difference(const float *a, const float *b, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        const double difference = fabs((double)a[i] - b[i]);
        if (isnan(difference))
            return difference;
        largest = fmax(largest, difference);
    }
    return largest;
}
