// A model states its work in three units. Each is timed once on this machine, by running the
// kernel that it stands for.
#include "dsp/filters/adapter/load.h"
#include "dsp/base/delays.h"

#include "dsp/base/clock.h"
#include "dsp/filters/adapter/plan.h"
#include "dsp/kernels/givens.h"
#include "dsp/kernels/taps.h"

#include <math.h>
#include <pthread.h>

enum { TRIAL_FEATURES = 256, TRIAL_SAMPLES = 32, TRIAL_RUNS = 12 };

// For each frame at the engine's rate, whatever the filter.
#define ENGINE_PRODUCTS 3000.0
// For each second of the voice network and its longer post-filter, at any rate.
#define NETWORK_PRODUCTS 9e7
// A pass over a triangular factor costs as much as this many more samples in it.
#define SAMPLES_PER_PASS 4.0
// A state this large has left the caches, and takes about twice as long.
#define SLOW_BYTES 80e6
// The engine cuts a long period into pieces of about this length.
#define PIECE_S 0.004

static struct gj_cost seconds_per_unit;

struct trial {
    struct gj_factor factor;
    float *signal, *weights;
    volatile double sink;
};

static double try_rotations(struct trial *trial)
{
    struct gj_givens_batch batch = {.count = TRIAL_SAMPLES, .decay = 1};
    for (size_t s = 0; s < TRIAL_SAMPLES; s++) {
        batch.features[s] = trial->signal + s;
        batch.weight[s] = 1;
    }
    gj_givens_kernels_for(gj_isa_best())->rotate(&trial->factor, &batch);
    return gj_givens_work(TRIAL_FEATURES) * (TRIAL_SAMPLES + SAMPLES_PER_PASS);
}

static double try_products(struct trial *trial)
{
    const struct gj_descent descent = {.weights = trial->weights,
                                       .n_features = TRIAL_FEATURES,
                                       .count = TRIAL_FEATURES,
                                       .features = trial->signal,
                                       .stride = 1,
                                       .target = trial->signal,
                                       .gain = trial->signal};
    float estimate[TRIAL_FEATURES];
    gj_taps_kernels_for(gj_isa_best())->descend(&descent, estimate);
    return GJ_DESCENT_PRODUCTS * TRIAL_FEATURES * TRIAL_FEATURES;
}

static double try_scalars(struct trial *trial)
{
    double sum = 0;
    for (int i = 0; i < TRIAL_FEATURES * TRIAL_SAMPLES; i++)
        sum += trial->signal[i % TRIAL_FEATURES];
    trial->sink = sum;
    return TRIAL_FEATURES * TRIAL_SAMPLES;
}

static double time_unit(double (*try)(struct trial *), struct trial *trial)
{
    double best = INFINITY;
    for (int run = 0; run < TRIAL_RUNS; run++) {
        const double start = gj_thread_cpu_s(), units = try(trial);
        best = fmin(best, (gj_thread_cpu_s() - start) / units);
    }
    return best;
}

static void calibrate(void)
{
    struct gj_arena arena = {0};
    struct trial trial = {
        .factor = gj_factor_create(gj_givens_kernels_for(gj_isa_best()), TRIAL_FEATURES, &arena),
        .signal = GJ_TAKE(&arena, float, 2 * TRIAL_FEATURES),
        .weights = GJ_TAKE(&arena, float, TRIAL_FEATURES),
    };
    if (!arena.failed) {
        for (size_t i = 0; i < TRIAL_FEATURES; i++)
            trial.factor.diagonal[i] = 1;
        seconds_per_unit = (struct gj_cost){.rotations = time_unit(try_rotations, &trial),
                                            .products = time_unit(try_products, &trial),
                                            .scalars = time_unit(try_scalars, &trial)};
    }
    gj_arena_free(arena);
}

double gj_load_estimate(const struct gj_settings *settings, double rate, int n_paths,
                        int period_frames)
{
    static pthread_once_t calibrated = PTHREAD_ONCE_INIT;
    pthread_once(&calibrated, calibrate);
    const double network = settings->wanted == GJ_WANTED_VOICE ? NETWORK_PRODUCTS : 0;
    const double engine = (rate * ENGINE_PRODUCTS + network) * seconds_per_unit.products;
    if (!settings->filter->model)
        return engine * n_paths;

    // A plan that fails still says how large the model is.
    const struct gj_canceller_setup setup = {.rate = rate,
                                             .n_paths = n_paths,
                                             .settings = settings,
                                             .delay = gj_delays_for(settings, rate).canceller};
    struct gj_plan plan;
    gj_plan_make(&plan, &setup, &(struct gj_error){0});
    const struct gj_cost cost = settings->filter->model->cost(&plan.model);
    const double per_pass = fmin(period_frames / rate, PIECE_S) * plan.model.rate * n_paths;
    const double passes = 1 / fmax(n_paths, fmin(per_pass, TRIAL_SAMPLES));
    const double slowing = 1 + cost.bytes / SLOW_BYTES;
    const double sample =
        cost.rotations * seconds_per_unit.rotations * (1 + SAMPLES_PER_PASS * passes) +
        cost.products * seconds_per_unit.products + cost.scalars * seconds_per_unit.scalars;
    return (engine + sample * slowing * plan.model.rate) * n_paths;
}

bool gj_load_check(const struct gj_settings *settings, double rate, int n_paths, int period_frames,
                   struct gj_error *error)
{
    const double load = gj_load_estimate(settings, rate, n_paths, period_frames);
    return load <= GJ_MAX_LIVE_LOAD ||
           gj_fail(error,
                   "%s would put an estimated load of %.0f%% on one core of this machine, and the "
                   "limit is %.0f%%: use fewer taps or a lower rate, or run it with gjbeam process",
                   settings->filter->name, 100 * load, 100 * GJ_MAX_LIVE_LOAD);
}
