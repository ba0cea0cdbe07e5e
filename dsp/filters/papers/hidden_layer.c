// A trained set holds, for each unit in turn, its c (oldest tap first), its b and its output
// weight; then, for `pwl`, the linear filter.
#include "dsp/filters/papers/hidden_layer.h"

#include "dsp/base/random.h"

struct network {
    const struct gj_layer_kernels *kernels;
    struct gj_layer layer;
    int n_paths;
    const double *start;
    float *slopes; // by each input, at rest
    bool stale;    // the slopes are
};

static size_t count_weights(const struct gj_filter *filter, const struct gj_tuning *tuning)
{
    const size_t linear = filter->variant == GJ_UNIT_CLIPPED ? tuning->taps : 0;
    return (size_t)tuning->hidden * (tuning->taps + 2) + linear;
}

static float *find_weight(const struct gj_layer *layer, size_t index)
{
    const size_t n = layer->n_inputs, unit = index / (n + 2), within = index % (n + 2);
    if (unit >= layer->n_units)
        return &layer->linear[index - layer->n_units * (n + 2)];
    if (within < n)
        return &layer->inner[within * layer->width + unit];
    return within == n ? &layer->shape[unit] : &layer->outer[unit];
}

// An odd number of cache lines, or a column of a wide layer would fall into a few cache sets.
static size_t padded_width(const struct gj_tuning *tuning)
{
    return (((size_t)tuning->hidden + GJ_TAPS_ALIGN - 1) / GJ_TAPS_ALIGN | 1) * GJ_TAPS_ALIGN;
}

static struct gj_cost cost(const struct gj_model_setup *setup)
{
    const double size = (double)padded_width(&setup->settings->tuning) * (setup->taps + 10);
    return (struct gj_cost){.products = 5 * size, .scalars = 20, .bytes = 12 * size};
}

// Nguyen and Widrow (1990): units of equal steepness face random ways, with their active regions
// spread over inputs from -1 to 1. Gaussians instead lie at random within that cube. The output
// weights start at zero, so that a new filter takes nothing away.
static void draw_unit(double *unit, const struct gj_layer *layer, bool conditioned,
                      struct gj_random *random)
{
    const size_t n = layer->n_inputs;
    double length = 0;
    for (size_t i = 0; i < n; i++) {
        unit[i] = 2 * gj_random_uniform(random) - 1;
        length = hypot(length, unit[i]);
    }
    const double steepness = 0.7 * pow((double)layer->n_units, 1 / (double)n);
    double scale = steepness / length;
    if (layer->unit == GJ_UNIT_TANH) {
        unit[n] = steepness * (2 * gj_random_uniform(random) - 1);
    } else if (layer->unit == GJ_UNIT_GAUSSIAN) {
        scale = conditioned ? 0.25 : 0.5;
        unit[n] = -log(2 * scale * scale * (double)n);
    } else {
        // With no bias, only its steepness sets where a unit clips.
        scale = (1 + 2 * gj_random_uniform(random)) / length;
    }
    for (size_t i = 0; i < n; i++)
        unit[i] *= scale;
}

static void *create(const struct gj_model_setup *setup, struct gj_arena *arena)
{
    const struct gj_settings *const settings = setup->settings;
    const size_t n = setup->taps, width = padded_width(&settings->tuning);
    const struct gj_layer layer = {
        .unit = settings->filter->variant,
        .n_inputs = n,
        .n_units = settings->tuning.hidden,
        .width = width,
        .inner = GJ_TAKE(arena, float, n *width),
        .shape = GJ_TAKE(arena, float, width),
        .outer = GJ_TAKE(arena, float, width),
        .linear = GJ_TAKE(arena, float, n),
        .present = GJ_TAKE(arena, float, width),
        .damped = settings->condition,
    };
    double *const drawn =
        GJ_TAKE(arena, double, count_weights(settings->filter, &settings->tuning));
    float *const slopes = GJ_TAKE(arena, float, n);
    struct network *const network = GJ_TAKE(arena, struct network, 1);
    if (arena->failed)
        return NULL;

    struct gj_random random = {1};
    for (size_t unit = 0; unit < layer.n_units; unit++) {
        layer.present[unit] = 1;
        draw_unit(drawn + unit * (n + 2), &layer, settings->condition, &random);
    }
    *network = (struct network){gj_layer_kernels_for(gj_isa_best()),     layer,  setup->n_paths,
                                setup->weights ? setup->weights : drawn, slopes, true};
    return network;
}

static size_t weights_in(const struct gj_layer *layer)
{
    const size_t linear = layer->unit == GJ_UNIT_CLIPPED ? layer->n_inputs : 0;
    return layer->n_units * (layer->n_inputs + 2) + linear;
}

GJ_REALTIME static void reset(void *state)
{
    struct network *const network = state;
    const struct gj_layer *const layer = &network->layer;
    for (size_t i = 0; i < weights_in(layer); i++)
        *find_weight(layer, i) = (float)network->start[i];
    // A step that was not finite spoils the padding too.
    for (size_t unit = layer->n_units; unit < layer->width; unit++) {
        layer->shape[unit] = layer->outer[unit] = 0;
        for (size_t i = 0; i < layer->n_inputs; i++)
            layer->inner[i * layer->width + unit] = 0;
    }
    for (size_t i = 0; i < GJ_TAPS_ALIGN; i++)
        layer->linear[layer->n_inputs + i] = 0;
    network->stale = true;
}

static void export_weights(const void *state, double *weights)
{
    const struct gj_layer *const layer = &((const struct network *)state)->layer;
    for (size_t i = 0; i < weights_in(layer); i++)
        weights[i] = *find_weight(layer, i);
}

GJ_REALTIME static void run(void *state, const struct gj_block *block)
{
    struct network *const network = state;
    const bool slaved = network->n_paths > 1;
    const size_t count = slaved ? 1 : block->count;
    for (size_t s = 0; s < block->count; s += count)
        for (int path = network->n_paths - 1; path >= 0; path--)
            network->kernels->propagate(&network->layer, block->reference[path] + s,
                                        block->gain + s, block->primary[path] + s,
                                        path == GJ_PATH_MAIN ? block->step : 0, count,
                                        block->estimate[path] + s);
    network->stale = true;
}

// What a unit's c is multiplied by in the gradient of the output at x = 0.
static float slope_at_rest(const struct gj_layer *layer, size_t unit)
{
    const float w = layer->outer[unit], b = layer->shape[unit];
    if (layer->unit == GJ_UNIT_CLIPPED)
        return -2 * w;
    if (layer->unit == GJ_UNIT_TANH)
        return w * (1 - tanhf(b) * tanhf(b));
    float distance = 0;
    for (size_t i = 0; i < layer->n_inputs; i++)
        distance += layer->inner[i * layer->width + unit] * layer->inner[i * layer->width + unit];
    return 2 * w * expf(b - expf(b) * distance);
}

GJ_REALTIME static struct gj_transfer response(void *state, double omega)
{
    struct network *const network = state;
    const struct gj_layer *const layer = &network->layer;
    for (size_t unit = 0; network->stale && unit < layer->n_units; unit++) {
        const float slope = slope_at_rest(layer, unit);
        for (size_t i = 0; i < layer->n_inputs; i++)
            network->slopes[i] = (unit ? network->slopes[i] : layer->linear[i]) +
                                 slope * layer->inner[i * layer->width + unit];
    }
    network->stale = false;
    return (struct gj_transfer){.on_reference =
                                    gj_taps_response(network->slopes, layer->n_inputs, omega)};
}

const struct gj_model gj_network_model = {
    .cost = cost,
    .create = create,
    .reset = reset,
    .run = run,
    .response = response,
    .count_weights = count_weights,
    .export_weights = export_weights,
};
