#include "dsp/filters/papers/regression.h"

#include "dsp/filters/papers/rls.h"

struct regression {
    const struct gj_model_setup *setup;
    struct gj_features features;
    float *weights;
    bool recursive; // RLS or exact: `weights` is then solved for only when it is needed
    bool stale;
    struct gj_rls rls;
};

static bool is_recursive(const struct gj_tuning *tuning)
{
    return tuning->rule == GJ_RULE_RLS || tuning->rule == GJ_RULE_EXACT;
}

static size_t count_weights(const struct gj_filter *filter, const struct gj_tuning *tuning)
{
    return gj_features_shape(filter, tuning, tuning->taps).count;
}

static struct gj_cost cost(const struct gj_model_setup *setup)
{
    const struct gj_settings *const settings = setup->settings;
    const double n =
        (double)gj_features_shape(settings->filter, &settings->tuning, setup->taps).count;
    const double rows = 4 * n * GJ_FEATURE_ROWS * setup->n_paths;
    // A product costs as much to make as to use.
    if (!is_recursive(&settings->tuning))
        return (struct gj_cost){
            .products = GJ_DESCENT_PRODUCTS * (2 * n - setup->taps), .scalars = 10, .bytes = rows};
    // Protection adds rows of its own.
    return (struct gj_cost){.rotations = gj_givens_work(n) * (settings->protect ? 1.15 : 1),
                            .bytes = rows + 4 * n * (n + 300)};
}

static void *create(const struct gj_model_setup *setup, struct gj_arena *arena)
{
    struct regression *const model = GJ_TAKE(arena, struct regression, 1);
    if (!model)
        return NULL;
    model->setup = setup;
    gj_features_init(&model->features, setup, arena);
    model->weights = GJ_TAKE(arena, float, model->features.count);
    model->recursive = is_recursive(&setup->settings->tuning);
    if (model->recursive)
        gj_rls_init(&model->rls, &model->features, setup, arena);
    return model;
}

GJ_REALTIME static void reset(void *state)
{
    struct regression *const model = state;
    for (size_t i = 0; i < model->features.count; i++)
        model->weights[i] = model->setup->weights ? (float)model->setup->weights[i] : 0;
    // A step that was not finite spoils the padding too.
    for (size_t i = 0; i < GJ_TAPS_ALIGN; i++)
        model->weights[model->features.count + i] = 0;
    model->stale = false;
    if (model->recursive)
        gj_rls_reset(&model->rls);
}

static void refresh_weights(struct regression *model)
{
    if (model->stale)
        gj_rls_solve(&model->rls, model->weights);
    model->stale = false;
}

// LMS and NLMS, or with a step of 0 any rule while it is frozen.
static void descend(struct regression *model, const struct gj_block *block, size_t first,
                    size_t count)
{
    const struct gj_features *const features = &model->features;
    const float *const gain = block->gain + first;
    const float *rows[GJ_MAX_PATHS] = {0};
    for (int path = 0; path < model->setup->n_paths; path++)
        rows[path] =
            gj_features_expand(features, path, block->reference[path] + first, gain, count);

    const struct gj_settings *const settings = model->setup->settings;
    struct gj_descent descent = {
        .weights = model->weights,
        .n_features = features->count,
        .count = rows[GJ_PATH_SLAVE] ? 1 : count,
        .stride = features->stride,
        .step = block->step,
        .normalise = settings->tuning.rule == GJ_RULE_NLMS,
        .softening = settings->condition ? 1e-4F * (float)features->taps : 1e-12F,
    };
    for (size_t s = 0; s < count; s += descent.count) {
        if (rows[GJ_PATH_SLAVE])
            block->estimate[GJ_PATH_SLAVE][first + s] = features->kernels->dot(
                model->weights, rows[GJ_PATH_SLAVE] + s * features->stride, features->count);
        descent.features = rows[GJ_PATH_MAIN] + s * features->stride;
        descent.target = block->primary[GJ_PATH_MAIN] + first + s;
        descent.gain = gain + s;
        features->kernels->descend(&descent, block->estimate[GJ_PATH_MAIN] + first + s);
    }
}

GJ_REALTIME static void run(void *state, const struct gj_block *block)
{
    struct regression *const model = state;
    if (model->recursive && block->weight > 0) {
        gj_rls_run(&model->rls, block);
        model->stale = true;
        return;
    }
    refresh_weights(model);
    const size_t most = model->features.stride == 1 ? GJ_MAX_CHUNK : GJ_FEATURE_ROWS;
    for (size_t first = 0; first < block->count; first += most)
        descend(model, block, first, block->count - first < most ? block->count - first : most);
}

GJ_REALTIME static struct gj_transfer response(void *state, double omega)
{
    struct regression *const model = state;
    refresh_weights(model);
    return (struct gj_transfer){.on_reference =
                                    gj_taps_response(model->weights, model->features.taps, omega)};
}

#define REGRESSION \
    .cost = cost, .create = create, .reset = reset, .run = run, .response = response, \
    .count_weights = count_weights

const struct gj_model gj_fir_model = {.reach = GJ_REACH_CENTRED, REGRESSION};
const struct gj_model gj_volterra_model = {.reach = GJ_REACH_WIDENED, REGRESSION};
