// The engine runs a copy of the filter whose model only writes down what it is shown.
#include "lab/train/train.h"

#include "dsp/engine/engine.h"
#include "dsp/kernels/taps.h"
#include "lab/train/recording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

// By default a network is shown about this many samples.
#define PRESENTATIONS 2e7
enum { LEAST_EPOCHS = 3, MOST_EPOCHS = 1000 };

struct gj_trainer {
    struct gj_filter recorder; // first, so that its model can find the trainer
    struct gj_model recorder_model;
    struct gj_settings settings;
    struct gj_engine *engine;
    struct gj_recording recording;
    size_t capacity;
};

static struct gj_cost no_cost(const struct gj_model_setup *setup)
{
    (void)setup;
    return (struct gj_cost){0};
}

static void *start_recording(const struct gj_model_setup *setup, struct gj_arena *arena)
{
    (void)arena;
    struct gj_trainer *const trainer = (struct gj_trainer *)setup->settings->filter;
    trainer->recording.setup = *setup;
    trainer->recording.setup.settings = &trainer->settings;
    return &trainer->recording;
}

static void keep_recording(void *state)
{
    (void)state;
}

static void record(void *state, const struct gj_block *block)
{
    struct gj_recording *const recording = state;
    const size_t newest = recording->setup.taps - 1;
    for (size_t s = 0; s < block->count; s++, recording->count++) {
        recording->reference[recording->count + newest] =
            block->reference[GJ_PATH_MAIN][s + newest];
        recording->primary[recording->count] = block->primary[GJ_PATH_MAIN][s];
        recording->gain[recording->count] = block->gain[s];
        recording->weight[recording->count] = block->weight;
        block->estimate[GJ_PATH_MAIN][s] = 0;
    }
}

static struct gj_transfer no_response(void *state, double omega)
{
    (void)state;
    (void)omega;
    return (struct gj_transfer){0};
}

static bool is_network(const struct gj_filter *filter)
{
    return filter->model->export_weights != NULL;
}

static bool check_trainable(const struct gj_settings *settings, struct gj_error *error)
{
    const struct gj_filter *const filter = settings->filter;
    const size_t count = gj_weights_count(filter, &settings->tuning);
    if (count == 0)
        return gj_fail(error,
                       "the filter %s has no weights to train: pick fir, volterra, "
                       "perceptron, rbf or pwl",
                       filter->name);
    if (is_network(filter))
        return settings->tuning.mu > 0 || gj_fail(error, "a network learns nothing with mu=0");
    return gj_wiener_check_size(count, error);
}

struct gj_trainer *gj_trainer_create(const struct gj_settings *settings, double rate,
                                     struct gj_error *error)
{
    if (!check_trainable(settings, error))
        return NULL;
    struct gj_trainer *const trainer = malloc(sizeof *trainer);
    if (!trainer) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    *trainer = (struct gj_trainer){
        .recorder = *settings->filter,
        .recorder_model = {.reach = GJ_REACH_CENTRED,
                           .cost = no_cost,
                           .create = start_recording,
                           .reset = keep_recording,
                           .run = record,
                           .response = no_response},
        .settings = *settings,
    };
    trainer->recorder.model = &trainer->recorder_model;
    trainer->settings.tuning.rule = GJ_RULE_LMS; // the lightest, for it is only run frozen
    trainer->settings.postfilter_db = 0;
    trainer->settings.freeze = trainer->settings.bypass = false;

    struct gj_settings recording = trainer->settings;
    recording.filter = &trainer->recorder;
    const struct gj_engine_setup setup = {.rate = rate, .n_paths = 1, .settings = &recording};
    trainer->engine = gj_engine_create(&setup, error);
    if (trainer->engine)
        return trainer;
    free(trainer);
    return NULL;
}

void gj_trainer_destroy(struct gj_trainer *trainer)
{
    if (!trainer)
        return;
    gj_engine_destroy(trainer->engine);
    free(trainer->recording.reference);
    free(trainer->recording.primary);
    free(trainer->recording.gain);
    free(trainer->recording.weight);
    free(trainer);
}

// Keeps zeros past the last sample, where the kernels may read.
static bool reserve(struct gj_trainer *trainer, size_t count)
{
    struct gj_recording *const recording = &trainer->recording;
    const size_t needed = count + recording->setup.taps + GJ_TAPS_ALIGN;
    if (needed <= trainer->capacity)
        return true;
    const size_t capacity = needed + needed / 4;
    float **const arrays[] = {&recording->reference, &recording->primary, &recording->gain,
                              &recording->weight};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++) {
        float *const grown = realloc(*arrays[i], capacity * sizeof *grown);
        if (!grown)
            return false;
        memset(grown + trainer->capacity, 0, (capacity - trainer->capacity) * sizeof *grown);
        *arrays[i] = grown;
    }
    trainer->capacity = capacity;
    return true;
}

bool gj_trainer_feed(struct gj_trainer *trainer, const float *in_1, const float *in_2,
                     size_t n_frames, struct gj_error *error)
{
    const double rate = trainer->recording.setup.rate;
    for (size_t done = 0; done < n_frames; done += GJ_MAX_CHUNK) {
        const size_t most = trainer->recording.count + GJ_MAX_CHUNK;
        if (most > GJ_MAX_TRAINING_SAMPLES)
            return gj_fail(error, "training takes at most %.0f minutes of sound at this rate",
                           floor(GJ_MAX_TRAINING_SAMPLES / rate / 60));
        if (!reserve(trainer, most))
            return gj_fail(error, "out of memory");
        float out[GJ_MAX_CHUNK];
        const struct gj_buffers buffers = {.in = {in_1 + done, in_2 + done}, .out = out};
        gj_engine_process(trainer->engine, &buffers, MIN(n_frames - done, GJ_MAX_CHUNK));
    }
    return true;
}

// Shows a model the recording once, with a step that goes evenly from the first to the last.
// Returns the share of the primary's power that is left.
static double replay(const struct gj_recording *recording, void *state, double first_step,
                     double last_step)
{
    double left = 0, whole = 0;
    float estimate[GJ_MAX_CHUNK];
    for (size_t at = 0; at < recording->count;) {
        const float *const weight = recording->weight + at;
        size_t count = 1;
        while (count < MIN(recording->count - at, GJ_MAX_CHUNK) && weight[count] == *weight)
            count++;
        const double step =
            first_step + (last_step - first_step) * (double)at / (double)recording->count;
        const struct gj_block block = {.count = count,
                                       .reference = {recording->reference + at},
                                       .primary = {recording->primary + at},
                                       .estimate = {estimate},
                                       .gain = recording->gain + at,
                                       .step = (float)step * fminf(1, *weight)};
        recording->setup.settings->filter->model->run(state, &block);
        for (size_t s = 0; s < count; s++, at++) {
            const double primary = recording->primary[at], output = primary - estimate[s];
            left += output * output;
            whole += primary * primary;
        }
    }
    return left / whole;
}

// The step falls from mu to nothing, which reaches a deeper minimum than any fixed one.
static void train_network(const struct gj_recording *recording, void *state,
                          const struct gj_training *training)
{
    const double usual = ceil(PRESENTATIONS / (double)recording->count);
    const int epochs =
        training->epochs ? training->epochs : (int)fmin(fmax(usual, LEAST_EPOCHS), MOST_EPOCHS);
    const double fall = recording->setup.settings->tuning.mu / epochs;
    for (int left = epochs; left > 0; left--) {
        replay(recording, state, fall * left, fall * (left - 1));
        gj_training_report(training, 1 - (left - 1.0) / epochs);
    }
}

static bool check_recording(const struct gj_recording *recording, size_t n_weights,
                            struct gj_error *error)
{
    if (recording->count <= n_weights)
        return gj_fail(error, "%zu samples are too few to train %zu weights", recording->count,
                       n_weights);
    bool differ = false, heard = false;
    for (size_t s = 0; s < recording->count; s++) {
        differ |= recording->reference[s] != 0;
        heard |= recording->primary[s] != 0;
    }
    if (!heard)
        return gj_fail(error, "the sum of the two channels is silent: there is nothing to learn");
    return differ || gj_fail(error, "the two channels are the same: there is nothing to learn");
}

static bool fit(const struct gj_recording *recording, const struct gj_training *training,
                struct gj_weights *weights, double *mse, struct gj_error *error)
{
    const struct gj_filter *const filter = recording->setup.settings->filter;
    struct gj_model_setup setup = recording->setup;
    if (!is_network(filter)) {
        if (!gj_wiener_solve(recording, training, weights->values, error))
            return false;
        setup.weights = weights->values;
    }
    struct gj_arena arena = {0};
    void *const state = filter->model->create(&setup, &arena);
    if (!arena.failed) {
        filter->model->reset(state);
        if (is_network(filter)) {
            train_network(recording, state, training);
            filter->model->export_weights(state, weights->values);
        }
        *mse = replay(recording, state, 0, 0);
    }
    gj_arena_free(arena);
    if (arena.failed)
        return gj_fail(error, "out of memory");
    return isfinite(*mse) ||
           gj_fail(error, "the training diverged: lower mu, or turn condition on");
}

struct gj_weights *gj_trainer_solve(struct gj_trainer *trainer, const struct gj_training *training,
                                    double *mse, struct gj_error *error)
{
    const struct gj_recording *const recording = &trainer->recording;
    const struct gj_settings *const settings = &trainer->settings;
    const size_t count = gj_weights_count(settings->filter, &settings->tuning);
    if (!check_recording(recording, count, error))
        return NULL;
    struct gj_weights *const weights = gj_weights_create(count);
    if (!weights) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    weights->filter = settings->filter;
    weights->tuning = settings->tuning;
    weights->condition = settings->condition;
    weights->rate = recording->setup.rate;
    weights->lookahead = recording->setup.lookahead;
    if (fit(recording, training, weights, mse ? mse : &(double){0}, error))
        return weights;
    gj_weights_destroy(weights);
    return NULL;
}
