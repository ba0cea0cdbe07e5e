// Makes a canceller of a model:
//
//     reference -> down -> pre-emphasis -> window -> model -> de-emphasis -> up -> estimate
//     sum -------> down -> pre-emphasis -> delay ----^
//
// The voice never passes through here, so it keeps its whole band at any model's rate.
#include "dsp/base/history.h"
#include "dsp/filters/adapter/load.h"
#include "dsp/filters/adapter/pace.h"
#include "dsp/filters/adapter/plan.h"
#include "dsp/filters/adapter/resampler.h"
#include "dsp/filters/adapter/weights.h"

#include <math.h>
#include <string.h>

// One signal on its way to the model.
struct feed {
    struct gj_resampler down;
    float previous; // for the pre-emphasis
    struct gj_history history;
    size_t lag; // from the newest sample to the oldest that the model needs with it
};

struct path {
    struct feed reference, primary;
    float previous_estimate; // for the de-emphasis
    struct gj_resampler up;
};

struct adapter {
    struct gj_canceller canceller;
    struct gj_arena arena;
    struct gj_settings settings;
    struct gj_plan plan;
    const struct gj_model *model;
    void *state;
    double lambda;
    float emphasis;
    struct gj_envelope envelope;
    struct gj_pace pace;
    struct path paths[GJ_MAX_PATHS];
    float gain[GJ_MAX_CHUNK];
};

// Returns the oldest sample that the model needs, of `count` new ones.
static const float *feed(const struct adapter *adapter, struct feed *feed, const float *in,
                         size_t n_frames, size_t count)
{
    float slow[GJ_MAX_CHUNK];
    if (adapter->plan.resampled) {
        gj_resampler_run(&feed->down, in, n_frames, slow, count);
        in = slow;
    }
    if (adapter->emphasis > 0) {
        float previous = feed->previous;
        for (size_t i = 0; i < count; i++) {
            const float sample = in[i];
            slow[i] = sample - adapter->emphasis * previous;
            previous = sample;
        }
        feed->previous = previous;
        in = slow;
    }
    gj_history_push(&feed->history, in, count);
    return gj_history_last(&feed->history, feed->lag + count);
}

// Under protection a block ends where its weight does.
static void run_model(struct adapter *adapter, struct gj_block block)
{
    const size_t newest = adapter->plan.model.taps - 1;
    if (adapter->settings.condition)
        gj_envelope_follow(&adapter->envelope, block.reference[GJ_PATH_MAIN] + newest,
                           block.primary[GJ_PATH_MAIN], block.count, adapter->gain);

    const bool paced = adapter->settings.protect;
    for (size_t left = block.count; left > 0; left -= block.count) {
        const size_t room = adapter->pace.stretch - adapter->pace.done;
        block.count = paced && room < left ? room : left;
        block.weight = adapter->settings.freeze ? 0 : paced ? adapter->pace.weight : 1;
        block.step = (float)adapter->settings.tuning.mu * fminf(1, block.weight);
        adapter->model->run(adapter->state, &block);
        if (paced)
            gj_pace_observe(&adapter->pace, &block, block.reference[GJ_PATH_MAIN] + newest);

        block.gain += block.count;
        for (int p = 0; p < adapter->plan.model.n_paths; p++) {
            block.reference[p] += block.count;
            block.primary[p] += block.count;
            block.estimate[p] += block.count;
        }
    }
}

static void deemphasise(struct path *path, float emphasis, float *estimate, size_t count)
{
    float previous = path->previous_estimate;
    for (size_t i = 0; i < count; i++)
        estimate[i] = previous = estimate[i] + emphasis * previous;
    path->previous_estimate = previous;
}

GJ_REALTIME static void process(struct gj_canceller *canceller, const struct gj_chunk *chunk,
                                float *const estimate[GJ_MAX_PATHS])
{
    struct adapter *const adapter = (struct adapter *)canceller;
    const bool resampled = adapter->plan.resampled;
    const int n_paths = adapter->plan.model.n_paths;
    const size_t n_frames = chunk->n_frames;
    const size_t count =
        resampled ? gj_resampler_due(&adapter->paths[GJ_PATH_MAIN].primary.down, n_frames)
                  : n_frames;

    float slow_estimate[GJ_MAX_PATHS][GJ_MAX_CHUNK];
    struct gj_block block = {.count = count,
                             .gain = adapter->gain,
                             .talker = chunk->cues->talker,
                             .single_talk = chunk->cues->single_talk,
                             .lambda = adapter->lambda};
    for (int p = 0; p < n_paths; p++) {
        struct path *const path = &adapter->paths[p];
        block.reference[p] = feed(adapter, &path->reference, chunk->reference[p], n_frames, count);
        block.primary[p] = feed(adapter, &path->primary, chunk->sum[p], n_frames, count);
        block.estimate[p] = resampled ? slow_estimate[p] : estimate[p];
    }
    run_model(adapter, block);
    for (int p = 0; p < n_paths; p++) {
        if (adapter->emphasis > 0)
            deemphasise(&adapter->paths[p], adapter->emphasis, block.estimate[p], count);
        if (resampled)
            gj_resampler_run(&adapter->paths[p].up, block.estimate[p], count, estimate[p],
                             n_frames);
    }
}

GJ_REALTIME static void retune(struct gj_canceller *canceller, const struct gj_settings *settings)
{
    struct adapter *const adapter = (struct adapter *)canceller;
    adapter->settings.tuning.mu = settings->tuning.mu;
    adapter->settings.freeze = settings->freeze;
    adapter->lambda = gj_tuning_lambda(&settings->tuning, adapter->plan.model.rate);
    if (adapter->model->retune)
        adapter->model->retune(adapter->state, settings);
}

GJ_REALTIME static void reset(struct gj_canceller *canceller)
{
    struct adapter *const adapter = (struct adapter *)canceller;
    for (int p = 0; p < adapter->plan.model.n_paths; p++) {
        struct path *const path = &adapter->paths[p];
        path->reference.previous = path->primary.previous = path->previous_estimate = 0;
        gj_history_clear(&path->reference.history);
        gj_history_clear(&path->primary.history);
        if (adapter->plan.resampled) {
            gj_resampler_reset(&path->reference.down);
            gj_resampler_reset(&path->primary.down);
            gj_resampler_reset(&path->up);
        }
    }
    gj_envelope_init(&adapter->envelope, adapter->plan.model.rate);
    gj_pace_init(&adapter->pace, adapter->plan.model.rate);
    adapter->model->reset(adapter->state);
}

GJ_REALTIME static struct gj_transfer response(const struct gj_canceller *canceller, double hz)
{
    const struct adapter *const adapter = (const struct adapter *)canceller;
    const double omega = 2 * M_PI * hz / adapter->plan.model.rate;
    if (omega > M_PI)
        return (struct gj_transfer){0};
    struct gj_transfer result = adapter->model->response(adapter->state, omega);
    result.on_reference *= (float complex)cexp(I * omega * adapter->plan.model.lookahead);
    return result;
}

static void destroy(struct gj_canceller *canceller)
{
    gj_arena_free(((struct adapter *)canceller)->arena);
}

static void init_path(struct path *path, const struct gj_plan *plan,
                      const struct gj_canceller_setup *setup, struct gj_arena *arena)
{
    path->reference.lag = plan->model.taps - 1;
    path->primary.lag = plan->model.lookahead;
    if (plan->resampled) {
        const int fast = (int)lround(setup->rate), slow = (int)lround(plan->model.rate);
        const double ratio = (double)fast / slow, reach = plan->reach * ratio;
        const double early = reach + plan->slack, late = early + setup->reference_delay;
        const double rest = (setup->delay - late) / ratio - plan->model.lookahead;
        gj_resampler_init(&path->reference.down,
                          &(struct gj_resampler_setup){fast, slow, reach, early}, arena);
        gj_resampler_init(&path->primary.down,
                          &(struct gj_resampler_setup){fast, slow, reach, late}, arena);
        gj_resampler_init(&path->up, &(struct gj_resampler_setup){slow, fast, plan->reach, rest},
                          arena);
    } else {
        path->reference.lag += plan->slack;
        path->primary.lag = setup->delay;
    }
    gj_history_init(&path->reference.history, arena, path->reference.lag + GJ_MAX_CHUNK);
    gj_history_init(&path->primary.history, arena,
                    path->primary.lag + plan->model.taps + GJ_PRIMARY_PAST + GJ_MAX_CHUNK);
}

// Builds all that takes memory; the arena says whether it could.
static void build(struct adapter *adapter, const struct gj_canceller_setup *setup)
{
    for (int p = 0; p < setup->n_paths; p++)
        init_path(&adapter->paths[p], &adapter->plan, setup, &adapter->arena);
    if (setup->weights) {
        double *const copy = GJ_TAKE(&adapter->arena, double, setup->weights->count);
        if (copy)
            memcpy(copy, setup->weights->values, setup->weights->count * sizeof *copy);
        adapter->plan.model.weights = copy;
    }
    adapter->state = adapter->model->create(&adapter->plan.model, &adapter->arena);
}

static bool check_memory(const struct gj_plan *plan, struct gj_error *error)
{
    const struct gj_filter *const filter = plan->model.settings->filter;
    const double megabytes = filter->model->cost(&plan->model).bytes / (1 << 20);
    return megabytes <= GJ_MAX_FILTER_MEGABYTES ||
           gj_fail(error, "%s would need %.0f MB, and the limit is %d MB: use fewer taps",
                   filter->name, megabytes, GJ_MAX_FILTER_MEGABYTES);
}

struct gj_canceller *gj_adapter_create(const struct gj_canceller_setup *setup,
                                       struct gj_error *error)
{
    static const struct gj_canceller_ops ops = {process, retune, reset, response, destroy};
    const struct gj_settings *const settings = setup->settings;
    struct gj_plan plan;
    if ((setup->weights && !gj_weights_check(setup->weights, settings, setup->rate, error)) ||
        !gj_plan_make(&plan, setup, error) || !check_memory(&plan, error))
        return NULL;

    struct gj_arena arena = {0};
    struct adapter *const adapter = GJ_TAKE(&arena, struct adapter, 1);
    if (!adapter) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    *adapter =
        (struct adapter){{.ops = &ops}, arena, *settings, plan, .model = settings->filter->model};
    adapter->plan.model.settings = &adapter->settings;
    adapter->emphasis = (float)settings->tuning.preemphasis;
    for (size_t i = 0; i < GJ_MAX_CHUNK; i++)
        adapter->gain[i] = 1;
    build(adapter, setup);
    if (adapter->arena.failed) {
        destroy(&adapter->canceller);
        gj_fail(error, "out of memory");
        return NULL;
    }
    retune(&adapter->canceller, settings);
    reset(&adapter->canceller);
    return &adapter->canceller;
}

float complex gj_taps_response(const float *taps, size_t count, double omega)
{
    // Goertzel's recurrence.
    const double twice_cosine = 2 * cos(omega);
    double last = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        const double next = (taps[i] - before) + twice_cosine * last;
        before = last;
        last = next;
    }
    return (float complex)(last - cexp(I * omega) * before);
}
