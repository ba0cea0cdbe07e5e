#include "dsp/kalman/learner.h"

#include "dsp/base/scalar.h"

#include <string.h>

// The prior: a room's response dies away from one partition to the next.
#define TAIL_SHARE 0.35F
#define TAIL_DECAY 0.75F

// The tail fades out over this many bins, because a sharp edge would ring.
enum { EDGE_BINS = 24 };

// Neighbouring partitions and frames overlap, which the diagonal form does not know.
#define STEP_MARGIN 1.3F

void gj_learner_init(struct gj_learner *learner, struct gj_arena *arena,
                     const struct gj_convolver *convolver)
{
    const size_t bins = convolver->grid.bins, tail_bins = convolver->tail_bins;
    *learner = (struct gj_learner){
        .kernels = gj_kalman_kernels_for(gj_isa_best()),
        .head_prior = GJ_TAKE(arena, float, bins),
        .tail_prior = GJ_TAKE(arena, float, tail_bins),
        .window = gj_window_take(arena, 2 * convolver->grid.hop, convolver->grid.hop),
        .inverse = GJ_TAKE(arena, float, bins),
    };
    gj_history_init(&learner->reference, arena, 2 * convolver->grid.hop + GJ_MAX_CHUNK);
    gj_process_noise_init(&learner->process_noise, arena, &convolver->grid);
    for (int i = 0; i < GJ_PARTITIONS; i++) {
        learner->past[i] = gj_spectrum_take(arena, bins);
        learner->covariance[i] = GJ_TAKE(arena, float, gj_convolver_bins(convolver, i));
        learner->share[i] = i == 0 ? 1 : TAIL_SHARE * powf(TAIL_DECAY, (float)i);
    }
    if (arena->failed)
        return;
    for (size_t k = 0; k < bins; k++)
        learner->head_prior[k] = 1;
    for (size_t k = 0; k < tail_bins; k++) {
        const float inside = gj_smaller(1, (float)(tail_bins - 1 - k) / EDGE_BINS);
        learner->tail_prior[k] = tail_bins < bins ? inside * inside : 1;
    }
    gj_learner_reset(learner, convolver);
}

static const float *prior_of(const struct gj_learner *learner, int partition)
{
    return partition == 0 ? learner->head_prior : learner->tail_prior;
}

void gj_learner_reset(struct gj_learner *learner, const struct gj_convolver *convolver)
{
    for (int i = 0; i < GJ_PARTITIONS; i++)
        convolver->whole.array->scale(learner->covariance[i], prior_of(learner, i),
                                      learner->share[i], gj_convolver_bins(convolver, i));
}

static struct gj_spectrum reference_for(const struct gj_learner *learner, int partition)
{
    return learner->past[(learner->frames + GJ_PARTITIONS - partition) % GJ_PARTITIONS];
}

void gj_learner_take_reference(struct gj_learner *learner, const struct gj_convolver *convolver)
{
    // Turned round by the half hop that the frame is early, which puts the lags back in place.
    const struct gj_transform *transform = &convolver->whole;
    const size_t size = transform->size, turn = size / 4;
    const float *frame = gj_history_last(&learner->reference, size), *window = learner->window;
    transform->array->multiply(transform->samples, frame + turn, window + turn, size - turn);
    transform->array->multiply(transform->samples + size - turn, frame, window, turn);
    learner->frames++;
    gj_transform_forward(transform, reference_for(learner, 0), convolver->grid.bins);
}

void gj_learner_update(struct gj_learner *learner, struct gj_convolver *convolver,
                       const struct gj_observation *observation)
{
    const struct gj_kalman_kernels *kernels = learner->kernels;
    const size_t bins = convolver->grid.bins;
    gj_process_noise_estimate(&learner->process_noise, observation, reference_for(learner, 0));

    memset(learner->inverse, 0, bins * sizeof(float));
    for (int i = 0; i < GJ_PARTITIONS; i++)
        kernels->expect(learner->inverse, learner->covariance[i], reference_for(learner, i),
                        gj_convolver_bins(convolver, i));
    kernels->invert(learner->inverse, observation->variance, STEP_MARGIN, learner->mu, bins);

    for (int i = 0; i < GJ_PARTITIONS; i++) {
        const struct gj_kalman_step step = {
            .error = observation->error,
            .inverse = learner->inverse,
            .drift = learner->process_noise.drift,
            .prior = prior_of(learner, i),
            .share = learner->share[i],
            .growth = learner->growth,
        };
        kernels->update(&(struct gj_partition){convolver->weights[i], learner->covariance[i]},
                        &step, reference_for(learner, i), gj_convolver_bins(convolver, i));
    }
}
