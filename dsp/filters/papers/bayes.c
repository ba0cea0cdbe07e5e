// The best possible filter for one jammer J whose samples are independent, of known density p, and
// reach the second microphone `jammer_delay` samples late (thesis section 5.1 and appendix D).
//
// The reference gives every difference v[i] = J(k) - J(k - i delay) in the window, so only z = J(k)
// is unknown. Its mean under the product of all p(z - v[i]) is eq. D.9, and the sum holds z - x(k).
#include "dsp/base/scalar.h"
#include "dsp/filters/adapter/model.h"

#include <assert.h>
#include <math.h>

enum { MOST_TAPS = 256, MOST_POINTS = MOST_TAPS + 1 };

#define SCALE_MEMORY_S 0.25
#define TRUST_MEMORY_S 2.0

struct bayes {
    const struct gj_model_setup *setup;
    int n_points;
    float *linear; // the Gaussian jammer's filter, which stands for all in the response
    // Running means: the reference's power, and its correlation at the jammer's delay.
    double reference_power, correlation;
    // Running sums of the estimate times the primary, and times itself.
    double agreement, energy;
};

static double highest(const double *v, int n)
{
    double most = v[0];
    for (int i = 1; i < n; i++)
        most = v[i] > most ? v[i] : most;
    return most;
}

// Eq. D.10.
GJ_REALTIME static double uniform_mean(const double *v, int n)
{
    double least = v[0];
    for (int i = 1; i < n; i++)
        least = v[i] < least ? v[i] : least;
    return (least + highest(v, n)) / 2;
}

// Eq. D.12.
GJ_REALTIME static double exponential_mean(const double *v, int n)
{
    return highest(v, n) + 1.0 / n;
}

GJ_REALTIME static double gaussian_mean(const double *v, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++)
        sum += v[i];
    return sum / n;
}

// With t = n (z - max v), the density is a polynomial in t times exp(-t). mass[k] is the integral
// of its term in t^k, rescaled after each factor so that it stays in range.
GJ_REALTIME static double gamma_mean(const double *v, int n)
{
    const double top = highest(v, n);
    double mass[MOST_POINTS + 1];
    mass[0] = 1;
    for (int i = 0; i < n; i++) {
        const double gap = n * (top - v[i]), scale = 1 / (gap + n);
        mass[i + 1] = 0;
        for (int k = i + 1; k > 0; k--)
            mass[k] = (gap * mass[k] + k * mass[k - 1]) * scale;
        mass[0] *= gap * scale;
    }
    double total = 0, moment = 0;
    for (int k = 0; k <= n; k++) {
        total += mass[k];
        moment += (k + 1) * mass[k];
    }
    return top + moment / total / n;
}

static void sort(double *v, const double *from, int n)
{
    v[0] = from[0];
    for (int i = 1; i < n; i++) {
        const double value = from[i];
        int place = i;
        for (; place > 0 && v[place - 1] > value; place--)
            v[place] = v[place - 1];
        v[place] = value;
    }
}

// The density is exponential between neighbouring points, and highest at their median. This
// integrates it outward from there, one way, until it has died away.
static void add_laplace_side(const double *v, int n, int way, double *total, double *moment)
{
    double height = 1;
    for (int beyond = (n - 1) / 2; beyond >= 0 && height > 1e-9; beyond--) {
        const int i = way > 0 ? n - 1 - beyond : beyond;
        const double steepness = n - 2 * beyond, length = beyond > 0 ? fabs(v[i + way] - v[i]) : 0;
        const double next = beyond > 0 ? height * exp(-steepness * length) : 0;
        const double mass = (height - next) / steepness;
        *total += mass;
        *moment += mass * v[i] + way * (mass - next * length) / steepness;
        height = next;
    }
}

GJ_REALTIME static double laplace_mean(const double *points, int n)
{
    double v[MOST_POINTS];
    assert(n >= 2);
    sort(v, points, n);
    // An even number of points leaves a plateau between the middle two.
    const double low = v[(n - 1) / 2], high = v[n / 2];
    double total = high - low, moment = total * (low + high) / 2;
    add_laplace_side(v, n, 1, &total, &moment);
    add_laplace_side(v, n, -1, &total, &moment);
    return moment / total;
}

// As table 5.1 defines them. The uniform and Gaussian filters do not depend on the scale.
static const struct density {
    GJ_REALTIME double (*mean_given)(const double *v, int n);
    double mean, variance;
} densities[] = {
    [GJ_DENSITY_UNIFORM] = {uniform_mean, 0, 1},
    [GJ_DENSITY_EXPONENTIAL] = {exponential_mean, 1, 1},
    [GJ_DENSITY_LAPLACE] = {laplace_mean, 0, 2},
    [GJ_DENSITY_GAMMA] = {gamma_mean, 2, 2},
    [GJ_DENSITY_GAUSSIAN] = {gaussian_mean, 0, 1},
};

static int count_points(const struct gj_model_setup *setup)
{
    return (setup->taps - 1) / setup->settings->tuning.jammer_delay + 2;
}

static struct gj_cost cost(const struct gj_model_setup *setup)
{
    const double n = count_points(setup);
    const int density = setup->settings->tuning.density;
    if (density == GJ_DENSITY_LAPLACE)
        return (struct gj_cost){.scalars = n * (15 + n / 6)};
    return (struct gj_cost){.scalars = 20 + n * (density == GJ_DENSITY_GAMMA ? 5 + n / 3 : 2)};
}

static void *create(const struct gj_model_setup *setup, struct gj_arena *arena)
{
    float *const linear = GJ_TAKE(arena, float, setup->taps);
    struct bayes *const bayes = GJ_TAKE(arena, struct bayes, 1);
    if (arena->failed)
        return NULL;
    const int n = count_points(setup), delay = setup->settings->tuning.jammer_delay;
    for (int i = 1; i < n; i++)
        linear[setup->taps - 1 - (i - 1) * delay] = 2.F * (float)(n - i) / (float)n - (i == 1);
    *bayes = (struct bayes){.setup = setup, .n_points = n, .linear = linear};
    return bayes;
}

GJ_REALTIME static void reset(void *state)
{
    struct bayes *const bayes = state;
    bayes->reference_power = bayes->correlation = bayes->agreement = bayes->energy = 0;
}

// Real noise seldom fits the model, and the filter would then add noise or cancel the talker. So
// under protection the estimate counts only as far as it matches the primary, and the reference
// has the correlation of -1/2 at the jammer's delay that differences of independent samples have.
static double trust(const struct bayes *bayes)
{
    if (!bayes->setup->settings->protect)
        return 1;
    const double match = bayes->agreement / (bayes->energy + 1e-30);
    const float whiteness = bayes->n_points > 2 ? (float)(-5 * bayes->correlation - 1) : 1;
    return gj_clip((float)match, 0, 1) * gj_clip(whiteness, 0, 1);
}

// `x` points at the newest sample of the reference.
static double estimate_sum(const struct bayes *bayes, const float *x)
{
    const struct gj_settings *const settings = bayes->setup->settings;
    const struct density *const density = &densities[settings->tuning.density];
    // Conditioning has taken the jammer's mean away, and its scale is then measured.
    const double lost_mean = settings->condition ? density->mean : 0;
    const double scale =
        settings->condition ? sqrt(2 * bayes->reference_power / density->variance) + 1e-20 : 1;
    const double twice = 2 / scale;
    double v[MOST_POINTS];
    v[0] = 0;
    for (ptrdiff_t i = 1; i < bayes->n_points; i++)
        v[i] = v[i - 1] + twice * x[(1 - i) * settings->tuning.jammer_delay];
    return scale * (density->mean_given(v, bayes->n_points) - lost_mean) - *x;
}

GJ_REALTIME static void run(void *state, const struct gj_block *block)
{
    struct bayes *const bayes = state;
    const struct gj_model_setup *const setup = bayes->setup;
    const double scale_rate = 1 / (SCALE_MEMORY_S * setup->rate);
    const double trust_rate = 1 / (TRUST_MEMORY_S * setup->rate);
    const int lag = bayes->n_points > 2 ? setup->settings->tuning.jammer_delay : 0;
    for (size_t s = 0, newest = setup->taps - 1; s < block->count; s++, newest++) {
        const float *const x = block->reference[GJ_PATH_MAIN] + newest;
        bayes->reference_power += scale_rate * ((double)*x * *x - bayes->reference_power);
        const double y = estimate_sum(bayes, x), share = trust(bayes);
        block->estimate[GJ_PATH_MAIN][s] = (float)(share * y);
        if (setup->n_paths > 1)
            block->estimate[GJ_PATH_SLAVE][s] =
                (float)(share * estimate_sum(bayes, block->reference[GJ_PATH_SLAVE] + newest));

        if (block->weight > 0) {
            const double product = *x * x[-lag] / (bayes->reference_power + 1e-30);
            bayes->correlation += scale_rate * (product - bayes->correlation);
            const double weighted = y * block->weight * block->gain[s] * block->gain[s];
            bayes->agreement +=
                weighted * block->primary[GJ_PATH_MAIN][s] - trust_rate * bayes->agreement;
            bayes->energy += weighted * y - trust_rate * bayes->energy;
        }
    }
}

GJ_REALTIME static struct gj_transfer response(void *state, double omega)
{
    const struct bayes *const bayes = state;
    const float complex linear = gj_taps_response(bayes->linear, bayes->setup->taps, omega);
    return (struct gj_transfer){.on_reference = (float)trust(bayes) * linear};
}

static const struct gj_model model = {
    .reach = GJ_REACH_CAUSAL,
    .cost = cost,
    .create = create,
    .reset = reset,
    .run = run,
    .response = response,
};

const struct gj_filter gj_filter_bayes = {
    .name = "bayes",
    .summary = "The best possible filter for white noise of a known density and delay. For "
               "experiments, not for rooms.",
    .tunables =
        GJ_TUNE_TAPS | GJ_TUNE_DENSITY | GJ_TUNE_JAMMER_DELAY | GJ_TUNE_PREEMPHASIS | GJ_TUNE_RATE,
    .densities = (1 << sizeof densities / sizeof densities[0]) - 1,
    .defaults = {.memory_ms = 1000,
                 .mu = 0.01,
                 .taps = 9,
                 .density = GJ_DENSITY_UNIFORM,
                 .jammer_delay = 1},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS, .taps = 1, .jammer_delay = 1},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS,
             .mu = 2,
             .taps = MOST_TAPS,
             .jammer_delay = MOST_TAPS,
             .preemphasis = GJ_MOST_PREEMPHASIS},
    .create = gj_adapter_create,
    .model = &model,
};
