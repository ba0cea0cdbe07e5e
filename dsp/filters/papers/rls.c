// Raising an element of D adds confidence in the weights as they stand, and moves none of them.
// All such priors are renewed at fixed points of the stream and where the level leaps, never where
// a block happens to end.
#include "dsp/filters/papers/rls.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

// The least that D holds for the features of each degree, in samples at the peak level.
typedef double prior[GJ_MAX_DEGREE + 1];

// Below anything that single-precision input can show, even 40 dB under that level.
static const prior faint = {1e-12, 1e-14, 1e-18, 1e-22};
// Keeps the first a priori errors after a leap of level in bounds.
static const prior cautious = {1e-3, 1e-3, 1e-3, 1e-3};
static const prior trained = {10, 10, 10, 10};

// Under protection the nonlinear weights are drawn to zero this firmly. Left free, they fit the
// talker.
#define NONLINEAR_RIDGE 100.0

// Under protection the reference is still taken to hold this share of the sum's power, as a leak of
// the talker that may come at any moment, more while the talker leads, and far more while there
// seems to be nothing else to cancel.
#define LEAK_ALWAYS 0.001
#define LEAK_TALKER 0.002
#define LEAK_SINGLE_TALK 0.2
#define WHITE_LEVEL 0.05       // of the peak
#define MEAN_WEIGHT_RATE 0.004 // for each span
enum { LEAK_ROWS = 8 };        // likewise, at most

// Samples between two renewals of the prior.
enum { SPAN = 64 };
_Static_assert(SPAN <= (int)GJ_PRIMARY_PAST, "the leak's windows lie within the last span");

#define QUIETEST 1e-9

// Above this, the rotations of a whole batch would crowd the cache.
enum { MOST_FEATURES_FOR_WHOLE_BATCH = 400 };

void gj_rls_init(struct gj_rls *rls, const struct gj_features *features,
                 const struct gj_model_setup *setup, struct gj_arena *arena)
{
    const struct gj_givens_kernels *const kernels = gj_givens_kernels_for(gj_isa_best());
    const bool exact = setup->settings->tuning.rule == GJ_RULE_EXACT;
    const size_t batch =
        GJ_GIVENS_BATCH / (features->count > MOST_FEATURES_FOR_WHOLE_BATCH ? 2 : 1);
    *rls = (struct gj_rls){
        .kernels = kernels,
        .features = features,
        .factor = gj_factor_create(kernels, features->count, arena),
        .n_paths = setup->n_paths,
        .a_posteriori = exact,
        .protect = setup->settings->protect,
        .shrink = setup->settings->protect && setup->settings->condition && !setup->weights,
        .start = setup->weights,
        .batch = batch,
        .leak_rows = GJ_TAKE(arena, float, LEAK_ROWS * features->count),
    };
}

void gj_rls_reset(struct gj_rls *rls)
{
    const struct gj_factor *const factor = &rls->factor;
    memset(factor->upper, 0, rls->kernels->size(factor->n_rows) * sizeof *factor->upper);
    for (size_t row = 0; rls->start && row < factor->n_features; row++)
        factor->upper[rls->kernels->place(factor->n_rows, row, factor->n_rows)] = rls->start[row];
    memset(factor->diagonal, 0, factor->n_rows * sizeof *factor->diagonal);
    rls->level = rls->mean_weight = 0;
    rls->done = rls->spike = 0;
}

static void hold_prior(struct gj_rls *rls, const prior regularisation)
{
    double *const diagonal = rls->factor.diagonal;
    double scale = 1;
    for (int degree = 0; degree <= GJ_MAX_DEGREE; degree++) {
        const struct gj_feature_group group = rls->features->by_degree[degree];
        const double least = scale * regularisation[degree];
        for (size_t row = group.first; row < group.first + group.count; row++)
            diagonal[row] = diagonal[row] > least ? diagonal[row] : least;
        scale *= rls->level * rls->level;
    }
    for (size_t row = rls->factor.n_features; row < rls->factor.n_rows; row++)
        diagonal[row] = 1;
}

// The confidence that is added here is in a target of zero, so it dilutes the target's column.
static void shrink_nonlinear(struct gj_rls *rls)
{
    if (!rls->shrink)
        return;
    const struct gj_factor *const factor = &rls->factor;
    const size_t top = rls->kernels->place(factor->n_rows, 0, factor->n_rows);
    const size_t stride = rls->kernels->place(factor->n_rows, 1, factor->n_rows) - top;
    for (size_t row = rls->features->taps; row < factor->n_features; row++) {
        if (factor->diagonal[row] >= NONLINEAR_RIDGE)
            continue;
        factor->upper[top + row * stride] *= factor->diagonal[row] / NONLINEAR_RIDGE;
        factor->diagonal[row] = NONLINEAR_RIDGE;
    }
}

// How many samples from `first` can go in one batch. The level may leap only at the first.
static size_t prepare_batch(struct gj_rls *rls, const struct gj_block *block, size_t first)
{
    const float *const newest = block->reference[GJ_PATH_MAIN] + first + rls->features->taps - 1;
    const float *const gain = block->gain + first;
    const double level = fmax(fabsf(newest[0] * gain[0]), QUIETEST);
    if (level > 2 * rls->level) {
        rls->level = level;
        hold_prior(rls, rls->start ? trained : rls->a_posteriori ? faint : cautious);
        shrink_nonlinear(rls);
    }

    size_t most = block->count - first;
    most = MIN(most, SPAN - rls->done);
    most = MIN(most, rls->batch / rls->n_paths);
    const double limit = 2 * rls->level;
    size_t count = 1;
    while (count < most && fabsf(newest[count] * gain[count]) <= limit)
        count++;
    return count;
}

// A slaved sample is rotated in with no weight, where it meets the weights that the main one does.
// Forgetting is growth of the later samples' weights, undone at the end.
static void run_batch(struct gj_rls *rls, const struct gj_block *block, size_t first, size_t count)
{
    const int n_paths = rls->n_paths;
    const size_t main_slot = rls->a_posteriori ? 0 : n_paths - 1;
    const float *const gain = block->gain + first;
    struct gj_givens_batch batch;
    batch.count = count * n_paths;
    for (int path = 0; path < n_paths; path++) {
        const float *const rows =
            gj_features_expand(rls->features, path, block->reference[path] + first, gain, count);
        for (size_t s = 0, slot = main_slot ^ path; s < count; s++, slot += n_paths) {
            batch.features[slot] = rows + s * rls->features->stride;
            batch.error[slot] = block->primary[path][first + s];
            batch.weight[slot] = 0;
        }
    }
    double weight[GJ_GIVENS_BATCH], growth = 1;
    const double growth_per_sample = 1 / block->lambda;
    for (size_t s = 0; s < count; s++) {
        growth *= growth_per_sample;
        weight[s] = growth * block->weight * gain[s] * gain[s];
        batch.weight[s * n_paths + main_slot] = weight[s];
    }
    batch.decay = 1 / growth;

    rls->kernels->rotate(&rls->factor, &batch);

    for (size_t s = 0; rls->a_posteriori && s < count; s++)
        batch.error[s * n_paths] *= batch.weight[s * n_paths] / weight[s];
    for (int path = 0; path < n_paths; path++)
        for (size_t s = 0, slot = main_slot ^ path; s < count; s++, slot += n_paths)
            block->estimate[path][first + s] =
                (float)(block->primary[path][first + s] - batch.error[slot]);
}

// Teaches the filter to give nothing for some windows of the primary itself. Without this it finds
// huge gains in the pauses, for bands where the reference is weak, and applies them to the talker.
// These rows all get the mean weight, so that the loud moments count most. A spike that walks along
// the rows acts as white noise, and holds the bands where the primary is empty too.
static void penalise_leaks(struct gj_rls *rls, const struct gj_block *block, size_t end)
{
    const size_t taps = rls->features->taps;
    // A short window has few directions to hold, and needs fewer rows.
    const size_t n_rows = taps > SPAN ? LEAK_ROWS : LEAK_ROWS / 2, spacing = SPAN / n_rows;
    const double gain = block->gain[end - 1];
    const double leak =
        LEAK_ALWAYS + LEAK_TALKER * block->talker + LEAK_SINGLE_TALK * block->single_talk;
    rls->mean_weight += MEAN_WEIGHT_RATE * (block->weight - rls->mean_weight);
    const float spike = (float)(WHITE_LEVEL * sqrt((double)taps) * rls->level / gain);
    struct gj_givens_batch batch = {.count = n_rows, .decay = 1};
    for (size_t i = 0; i < n_rows; i++) {
        float *const row = rls->leak_rows + i * rls->features->count;
        memcpy(row, block->primary[GJ_PATH_MAIN] + end - i * spacing - taps, taps * sizeof *row);
        row[rls->spike] += spike;
        rls->spike = (rls->spike + 1) % taps;
        batch.features[i] = row;
        batch.weight[i] = leak * (double)spacing * rls->mean_weight * gain * gain;
    }
    rls->kernels->rotate(&rls->factor, &batch);
}

static void end_span(struct gj_rls *rls, const struct gj_block *block, size_t end)
{
    // The level falls much more slowly than the memory fades, so that speech seldom leaps.
    rls->level = fmax(QUIETEST, rls->level * (1 - fmin(0.5 * (1 - block->lambda), 0.002)));
    rls->done = 0;
    hold_prior(rls, faint);
    shrink_nonlinear(rls);
    if (rls->protect)
        penalise_leaks(rls, block, end);
}

void gj_rls_run(struct gj_rls *rls, const struct gj_block *block)
{
    for (size_t first = 0; first < block->count;) {
        const size_t count = prepare_batch(rls, block, first);
        run_batch(rls, block, first, count);
        first += count;
        rls->done += count;
        if (rls->done == SPAN)
            end_span(rls, block, first);
    }
}

void gj_rls_solve(const struct gj_rls *rls, float *weights)
{
    rls->kernels->solve(&rls->factor, weights);
}
