// Makes a canceller of a model:
//
//     reference -> down -> pre-emphasis -> window -> model -> de-emphasis -> up -> estimate
//     sum -------> down -> pre-emphasis -> delay ----^
//
// The voice never passes through here, so it keeps its whole band at any model's rate.
#include "dsp/analysis.h"
#include "dsp/filters/load.h"
#include "dsp/filters/pace.h"
#include "dsp/filters/plan.h"
#include "dsp/filters/resampler.h"
#include "dsp/filters/weights.h"

#include <math.h>
#include <string.h>

#define SOME_RIVAL 0.01F // share of recent frames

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

struct host {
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
static const float *feed(const struct host *host, struct feed *feed, const float *in,
                         size_t n_frames, size_t count)
{
    float slow[GJ_MAX_CHUNK];
    if (host->plan.resampled) {
        gj_resampler_run(&feed->down, in, n_frames, slow, count);
        in = slow;
    }
    if (host->emphasis > 0) {
        float previous = feed->previous;
        for (size_t i = 0; i < count; i++) {
            const float sample = in[i];
            slow[i] = sample - host->emphasis * previous;
            previous = sample;
        }
        feed->previous = previous;
        in = slow;
    }
    gj_history_push(&feed->history, in, count);
    return gj_history_last(&feed->history, feed->lag + count);
}

// Under protection a block ends where its weight does.
static void run_model(struct host *host, struct gj_block block)
{
    const size_t newest = host->plan.model.taps - 1;
    if (host->settings.condition)
        gj_envelope_follow(&host->envelope, block.reference[GJ_PATH_MAIN] + newest,
                           block.primary[GJ_PATH_MAIN], block.count, host->gain);

    const bool paced = host->settings.protect;
    for (size_t left = block.count; left > 0; left -= block.count) {
        const size_t room = host->pace.stretch - host->pace.done;
        block.count = paced && room < left ? room : left;
        block.weight = host->settings.freeze ? 0 : paced ? host->pace.weight : 1;
        block.step = (float)host->settings.tuning.mu * fminf(1, block.weight);
        host->model->run(host->state, &block);
        if (paced)
            gj_pace_observe(&host->pace, &block, block.reference[GJ_PATH_MAIN] + newest);

        block.gain += block.count;
        for (int p = 0; p < host->plan.model.n_paths; p++) {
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

static void process(struct gj_canceller *canceller, const struct gj_chunk *chunk,
                    float *const estimate[GJ_MAX_PATHS])
{
    struct host *const host = (struct host *)canceller;
    const bool resampled = host->plan.resampled;
    const int n_paths = host->plan.model.n_paths;
    const size_t n_frames = chunk->n_frames;
    const size_t count =
        resampled ? gj_resampler_due(&host->paths[GJ_PATH_MAIN].primary.down, n_frames) : n_frames;

    float slow_estimate[GJ_MAX_PATHS][GJ_MAX_CHUNK];
    struct gj_block block = {
        .count = count, .gain = host->gain, .talker = chunk->talker, .lambda = host->lambda};
    if (chunk->talker > 0)
        block.solo = chunk->talker / (1 + powf(chunk->analysis->talker.rival / SOME_RIVAL, 2));
    for (int p = 0; p < n_paths; p++) {
        struct path *const path = &host->paths[p];
        block.reference[p] = feed(host, &path->reference, chunk->reference[p], n_frames, count);
        block.primary[p] = feed(host, &path->primary, chunk->sum[p], n_frames, count);
        block.estimate[p] = resampled ? slow_estimate[p] : estimate[p];
    }
    run_model(host, block);
    for (int p = 0; p < n_paths; p++) {
        if (host->emphasis > 0)
            deemphasise(&host->paths[p], host->emphasis, block.estimate[p], count);
        if (resampled)
            gj_resampler_run(&host->paths[p].up, block.estimate[p], count, estimate[p], n_frames);
    }
}

static void retune(struct gj_canceller *canceller, const struct gj_settings *settings)
{
    struct host *const host = (struct host *)canceller;
    host->settings.tuning.mu = settings->tuning.mu;
    host->settings.freeze = settings->freeze;
    host->lambda = gj_tuning_lambda(&settings->tuning, host->plan.model.rate);
    if (host->model->retune)
        host->model->retune(host->state, settings);
}

static void reset(struct gj_canceller *canceller)
{
    struct host *const host = (struct host *)canceller;
    for (int p = 0; p < host->plan.model.n_paths; p++) {
        struct path *const path = &host->paths[p];
        path->reference.previous = path->primary.previous = path->previous_estimate = 0;
        gj_history_clear(&path->reference.history);
        gj_history_clear(&path->primary.history);
        if (host->plan.resampled) {
            gj_resampler_reset(&path->reference.down);
            gj_resampler_reset(&path->primary.down);
            gj_resampler_reset(&path->up);
        }
    }
    gj_envelope_init(&host->envelope, host->plan.model.rate);
    gj_pace_init(&host->pace, host->plan.model.rate);
    host->model->reset(host->state);
}

static struct gj_response response(const struct gj_canceller *canceller, double hz)
{
    const struct host *const host = (const struct host *)canceller;
    const double omega = 2 * M_PI * hz / host->plan.model.rate;
    if (omega > M_PI)
        return (struct gj_response){0};
    struct gj_response result = host->model->response(host->state, omega);
    result.on_reference *= (float complex)cexp(I * omega * host->plan.model.lookahead);
    return result;
}

static void destroy(struct gj_canceller *canceller)
{
    gj_arena_free(((struct host *)canceller)->arena);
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
static void build(struct host *host, const struct gj_canceller_setup *setup)
{
    for (int p = 0; p < setup->n_paths; p++)
        init_path(&host->paths[p], &host->plan, setup, &host->arena);
    if (setup->weights) {
        double *const copy = GJ_TAKE(&host->arena, double, setup->weights->count);
        if (copy)
            memcpy(copy, setup->weights->values, setup->weights->count * sizeof *copy);
        host->plan.model.weights = copy;
    }
    host->state = host->model->create(&host->plan.model, &host->arena);
}

static bool check_memory(const struct gj_plan *plan, struct gj_error *error)
{
    const struct gj_filter *const filter = plan->model.settings->filter;
    const double megabytes = filter->model->cost(&plan->model).bytes / (1 << 20);
    return megabytes <= GJ_MAX_FILTER_MEGABYTES ||
           gj_fail(error, "%s would need %.0f MB, and the limit is %d MB: use fewer taps",
                   filter->name, megabytes, GJ_MAX_FILTER_MEGABYTES);
}

struct gj_canceller *gj_host_create(const struct gj_canceller_setup *setup, struct gj_error *error)
{
    static const struct gj_canceller_ops ops = {process, retune, reset, response, destroy};
    const struct gj_settings *const settings = setup->settings;
    struct gj_plan plan;
    if ((setup->weights && !gj_weights_check(setup->weights, settings, setup->rate, error)) ||
        !gj_plan_make(&plan, setup, error) || !check_memory(&plan, error))
        return NULL;

    struct gj_arena arena = {0};
    struct host *const host = GJ_TAKE(&arena, struct host, 1);
    if (!host) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    *host = (struct host){{&ops}, arena, *settings, plan, .model = settings->filter->model};
    host->plan.model.settings = &host->settings;
    host->emphasis = (float)settings->tuning.preemphasis;
    for (size_t i = 0; i < GJ_MAX_CHUNK; i++)
        host->gain[i] = 1;
    build(host, setup);
    if (host->arena.failed) {
        destroy(&host->canceller);
        gj_fail(error, "out of memory");
        return NULL;
    }
    retune(&host->canceller, settings);
    reset(&host->canceller);
    return &host->canceller;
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
