// The default filter: 160 ms of FIR on the reference, learned frequency by frequency.
#include "dsp/base/history.h"
#include "dsp/filters/filter.h"
#include "dsp/filters/joint.h"

#include <math.h>
#include <sys/param.h>

// Below this a memory would hold fewer frames than the filter has partitions.
#define LEAST_LAMBDA_PER_HOP 0.9

// The tail stops at about 8 kHz, above which a room has little reverberation to cancel.
enum { TAIL_PARTITIONS = 9, TAIL_BINS = 256, TRIM_EVERY_HOPS = 3 };

// More references tell a room's echoes apart by direction, and make do with fewer partitions.
enum { MOST_TAILS = 27 };

// Half a hop before the error's frame ends.
enum { REFERENCE_TICK = GJ_ANALYSIS_TICK - GJ_TICKS_PER_HOP / 2 };

// A room's response dies away from one partition to the next.
static const struct gj_state_model room = {
    .tail = 0.35F,
    .decay = 0.75F,
    .margin = 1.3F,
    .rates = {.learned = 1},
    .alertness = {.local = 0.03F, .common = 0.25F},
};

struct spectral {
    struct gj_canceller base;
    struct gj_arena arena;
    double look_ahead_s;
    struct gj_history references[GJ_MOST_INPUTS];
    struct gj_convolver convolver;
    struct gj_learner learner;
    struct gj_joint *joint; // NULL for one reference
};

GJ_REALTIME static void reset(struct gj_canceller *canceller)
{
    struct spectral *self = (struct spectral *)canceller;
    gj_convolver_reset(&self->convolver);
    if (self->joint)
        gj_joint_reset(self->joint, &self->convolver);
    else
        gj_learner_reset(&self->learner, &self->convolver);
}

// The first partition and, in turn, a few of the others.
static void trim(struct gj_convolver *convolver)
{
    for (int in = 0; in < convolver->inputs; in++) {
        gj_convolver_trim(convolver, in, 0);
        for (int i = 1 + (int)((convolver->hops + (size_t)in) % TRIM_EVERY_HOPS);
             i < convolver->partitions; i += TRIM_EVERY_HOPS)
            gj_convolver_trim(convolver, in, i);
    }
}

static void take_references(struct spectral *self)
{
    const float *frames[GJ_MOST_INPUTS] = {0};
    for (int in = 0; in < self->convolver.inputs; in++)
        frames[in] = gj_history_last(&self->references[in], 2 * self->convolver.grid.hop);
    if (self->joint)
        gj_joint_take_reference(self->joint, &self->learner, &self->convolver, frames);
    else
        gj_learner_take_reference(&self->learner, &self->convolver, frames);
}

static void adapt(struct spectral *self, const struct gj_observation *observation)
{
    if (self->joint)
        gj_joint_update(self->joint, &self->learner, &self->convolver, observation);
    else
        gj_learner_update(&self->learner, &self->convolver, observation, 0);
    if (observation->transition && self->joint)
        gj_joint_predict(self->joint, &self->convolver, observation->transition);
    else if (observation->transition)
        gj_learner_predict(&self->learner, &self->convolver, observation->transition);
    trim(&self->convolver);
}

static void tick(struct spectral *self, size_t index, const struct gj_cues *cues)
{
    if (index == REFERENCE_TICK)
        take_references(self);
    if (index != 0)
        return;
    if (cues->learning && self->learner.mu > 0 && self->learner.frames > 0)
        adapt(self, &cues->observation);
    gj_convolver_start_hop(&self->convolver, NULL);
}

GJ_REALTIME static void process(struct gj_canceller *canceller, const struct gj_chunk *chunk,
                                float *const estimate[GJ_MAX_PATHS])
{
    struct spectral *self = (struct spectral *)canceller;
    if (chunk->phase % self->convolver.grid.tick == 0)
        tick(self, chunk->phase / self->convolver.grid.tick, chunk->cues);
    for (int path = 0; path < self->convolver.paths; path++) {
        const float *references[GJ_MOST_INPUTS] = {chunk->reference[path]};
        for (int in = 1; in < self->convolver.inputs; in++)
            references[in] = chunk->others[path][in - 1];
        for (int in = 0; in < self->convolver.inputs && path == GJ_PATH_MAIN; in++)
            gj_history_push(&self->references[in], references[in], chunk->n_frames);
        gj_convolver_run(&self->convolver, path, references, &estimate[path], chunk->phase,
                         chunk->n_frames);
    }
}

GJ_REALTIME static void retune(struct gj_canceller *canceller, const struct gj_settings *settings)
{
    struct spectral *self = (struct spectral *)canceller;
    const double lambda = gj_tuning_lambda(&settings->tuning, 1 / self->convolver.grid.hop_s);
    self->learner.model.rates.growth = (float)(1 / fmax(LEAST_LAMBDA_PER_HOP, lambda));
    self->learner.mu = (float)settings->tuning.mu;
}

// The first partition alone, and smoothed: the others and the fine detail answer the room's echoes,
// and no one direction.
static float complex response_to(const struct spectral *self, int input, double hz)
{
    const struct gj_grid *grid = &self->convolver.grid;
    const struct gj_spectrum head = self->convolver.weights[input][0][0];
    const size_t middle = gj_grid_bin(grid, hz);
    const size_t first = middle - (middle > 0), last = middle + (middle + 1 < grid->bins);
    float complex total = 0;
    for (size_t bin = first; bin <= last; bin++) {
        const double turns = (double)bin * grid->bin_hz * self->look_ahead_s;
        total += (head.re[bin] + I * head.im[bin]) * cexpf(I * (float)(2 * M_PI * turns));
    }
    return total / (float)(last - first + 1);
}

GJ_REALTIME static struct gj_transfer response(const struct gj_canceller *canceller, double hz)
{
    const struct spectral *self = (const struct spectral *)canceller;
    struct gj_transfer transfer = {.on_reference = response_to(self, 0, hz)};
    for (int in = 1; in < self->convolver.inputs; in++)
        transfer.on_others[in - 1] = response_to(self, in, hz);
    return transfer;
}

static void destroy(struct gj_canceller *canceller)
{
    gj_arena_free(((struct spectral *)canceller)->arena);
}

static struct gj_canceller *create(const struct gj_canceller_setup *setup, struct gj_error *error)
{
    static const struct gj_canceller_ops ops = {process, retune, reset, response, destroy};
    const struct gj_grid grid = gj_grid_for(setup->rate);
    struct gj_arena arena = {0};
    struct spectral *self = GJ_TAKE(&arena, struct spectral, 1);
    if (self) {
        const int inputs = 1 + setup->n_others, tails = MIN(TAIL_PARTITIONS, MOST_TAILS / inputs);
        const struct gj_partitioning partitioning = {
            .inputs = inputs, .outputs = 1, .paths = setup->n_paths, .tiers = {{tails, TAIL_BINS}}};
        for (int in = 0; in < inputs; in++)
            gj_history_init(&self->references[in], &arena, 2 * grid.hop + GJ_MAX_CHUNK);
        gj_convolver_init(&self->convolver, &arena, &grid, &partitioning);
        if (inputs == 1)
            gj_learner_init(&self->learner, &arena, &self->convolver, &room);
        else if ((self->joint = GJ_TAKE(&arena, struct gj_joint, 1)))
            gj_joint_init(self->joint, &self->learner, &arena, &self->convolver, &room);
    }
    if (!self || arena.failed) {
        gj_arena_free(arena);
        gj_fail(error, "out of memory");
        return NULL;
    }
    self->base.ops = &ops;
    self->arena = arena;
    self->look_ahead_s = (setup->delay - setup->reference_delay) / setup->rate;
    retune(&self->base, setup->settings);
    return &self->base;
}

const struct gj_filter gj_filter_spectral = {
    .name = "spectral",
    .summary = "A long filter solved frequency by frequency. The best choice in a real room.",
    .tunables = GJ_TUNE_MEMORY | GJ_TUNE_MU,
    .defaults = {.memory_ms = 8000, .mu = 1},
    .least = {.memory_ms = GJ_LEAST_MEMORY_MS},
    .most = {.memory_ms = GJ_MOST_MEMORY_MS, .mu = 1},
    .create = create,
    .needs_ticks = true,
};
