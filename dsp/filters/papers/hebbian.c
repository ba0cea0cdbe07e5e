// Girolami's recurrent network (eq. 4): each of two outputs is its input plus a filtered copy of
// the other output. Fed the sum and the reference, the first output keeps the talker.
//
// The weights follow eq. 6 for a Laplacian density, which is eq. 7 with E|y| as its scale, or for a
// Gaussian one, which is linear anti-Hebbian learning. `lambda` is the memory of that scale.
#include "dsp/filters/adapter/model.h"
#include "dsp/kernels/taps.h"

#include <math.h>
#include <string.h>

// A protected reference has lost the talker already, so the weights that would do that
// have little to learn, and at the full step they only add noise.
#define PROTECTED_FEEDBACK 0.03
// Under `condition`, no step moves an output by more than this share of its usual size.
#define MOST_MOVE 0.2

enum { VOICE, NOISE, N_NODES };

struct hebbian {
    const struct gj_taps_kernels *kernels;
    const struct gj_model_setup *setup;
    float *weights[N_NODES]; // into each node from the other, oldest lag first
    // The last taps - 1 outputs, then those of the present block.
    float *outputs[GJ_MAX_PATHS][N_NODES];
    double spread[N_NODES]; // sums with forgetting of |y| or y^2
    double n_summed;
};

static struct gj_cost cost(const struct gj_model_setup *setup)
{
    return (struct gj_cost){.products = 14.0 * setup->taps, .scalars = 80};
}

static void *create(const struct gj_model_setup *setup, struct gj_arena *arena)
{
    struct hebbian *const network = GJ_TAKE(arena, struct hebbian, 1);
    if (!network)
        return NULL;
    network->kernels = gj_taps_kernels_for(gj_isa_best());
    network->setup = setup;
    for (int node = 0; node < N_NODES; node++) {
        network->weights[node] = GJ_TAKE(arena, float, setup->taps);
        for (int path = 0; path < setup->n_paths; path++)
            network->outputs[path][node] = GJ_TAKE(arena, float, setup->taps + GJ_MAX_CHUNK);
    }
    return network;
}

GJ_REALTIME static void reset(void *state)
{
    struct hebbian *const network = state;
    const size_t taps = network->setup->taps;
    for (int node = 0; node < N_NODES; node++) {
        memset(network->weights[node], 0, (taps + GJ_TAPS_ALIGN) * sizeof(float));
        for (int path = 0; path < network->setup->n_paths; path++)
            memset(network->outputs[path][node], 0, taps * sizeof(float));
        network->spread[node] = 0;
    }
    network->n_summed = 0;
}

// The weights at lag 0 close a loop, so the two outputs solve a pair of equations.
static void propagate(struct hebbian *network, const struct gj_block *block, int path, size_t s)
{
    const size_t now = network->setup->taps - 1;
    float *const voice = network->outputs[path][VOICE] + s;
    float *const noise = network->outputs[path][NOISE] + s;
    float in[N_NODES] = {block->primary[path][s], block->reference[path][s + now]};
    if (now > 0) {
        in[VOICE] += network->kernels->dot(network->weights[VOICE], noise, now);
        in[NOISE] += network->kernels->dot(network->weights[NOISE], voice, now);
    }
    const float forth = network->weights[VOICE][now], back = network->weights[NOISE][now];
    voice[now] = (in[VOICE] + forth * in[NOISE]) / (1 - forth * back);
    noise[now] = in[NOISE] + back * voice[now];
    block->estimate[path][s] = block->primary[path][s] - voice[now];
}

static void learn(struct hebbian *network, const struct gj_block *block, size_t s)
{
    const size_t taps = network->setup->taps;
    const struct gj_settings *const settings = network->setup->settings;
    const bool linear = settings->tuning.density == GJ_DENSITY_GAUSSIAN;
    float *const *const outputs = network->outputs[GJ_PATH_MAIN];
    network->n_summed = block->lambda * network->n_summed + 1;
    for (int node = 0; node < N_NODES; node++) {
        const float y = outputs[node][s + taps - 1];
        const double score = linear ? y : (y > 0) - (y < 0);
        network->spread[node] = block->lambda * network->spread[node] + score * y;
        const double spread = network->spread[node] / network->n_summed;
        if (spread < 1e-20)
            continue;
        const float *const other = outputs[!node] + s;
        const double step =
            block->step * (node == NOISE && settings->protect ? PROTECTED_FEEDBACK : 1);
        double push = -step * score / spread;
        if (settings->condition)
            push /= 1 + step / MOST_MOVE * network->kernels->dot(other, other, taps) /
                            (linear ? spread : spread * spread);
        network->kernels->add_scaled(network->weights[node], other, taps, (float)push);
    }
}

GJ_REALTIME static void run(void *state, const struct gj_block *block)
{
    struct hebbian *const network = state;
    const int n_paths = network->setup->n_paths;
    for (size_t s = 0; s < block->count; s++) {
        for (int path = 0; path < n_paths; path++)
            propagate(network, block, path, s);
        learn(network, block, s);
    }
    for (int path = 0; path < n_paths; path++)
        for (int node = 0; node < N_NODES; node++)
            memmove(network->outputs[path][node], network->outputs[path][node] + block->count,
                    (network->setup->taps - 1) * sizeof(float));
}

GJ_REALTIME static struct gj_transfer response(void *state, double omega)
{
    const struct hebbian *const network = state;
    const size_t taps = network->setup->taps;
    const float complex forth = gj_taps_response(network->weights[VOICE], taps, omega);
    const float complex back = gj_taps_response(network->weights[NOISE], taps, omega);
    const float complex loop = 1 / (1 - forth * back);
    return (struct gj_transfer){.on_sum = 1 - loop, .on_reference = -forth * loop};
}

static const struct gj_model model = {
    .cost = cost,
    .create = create,
    .reset = reset,
    .run = run,
    .response = response,
};

const struct gj_filter gj_filter_hebbian = {
    .name = "hebbian",
    .summary = "A recurrent network that makes the voice and the noise independent of each other.",
    .tunables = GJ_TUNE_MEMORY | GJ_TUNE_MU | GJ_TUNE_TAPS | GJ_TUNE_DENSITY | GJ_TUNE_PREEMPHASIS |
                GJ_TUNE_RATE,
    .densities = 1 << GJ_DENSITY_LAPLACE | 1 << GJ_DENSITY_GAUSSIAN,
    .defaults = {.memory_ms = 100,
                 .mu = 0.0003,
                 .taps = 256,
                 .density = GJ_DENSITY_LAPLACE,
                 .preemphasis = 0.85,
                 .rate = GJ_RATE_16000},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS, .taps = 1},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS,
             .mu = 1,
             .taps = 8192,
             .preemphasis = GJ_MOST_PREEMPHASIS},
    .create = gj_adapter_create,
    .model = &model,
};
