#include "dsp/kalman/learner.h"

#include "dsp/base/scalar.h"

#include <string.h>

// A narrow partition fades out over this many bins, because a sharp edge would ring.
enum { EDGE_BINS = 24 };

// Up to about 140 Hz.
enum { MODAL_BINS = 5 };

static const float *take_prior(struct gj_arena *arena, size_t bins, bool narrow, float modes)
{
    float *prior = GJ_TAKE(arena, float, bins);
    for (size_t k = 0; prior && k < bins; k++) {
        const float inside = gj_smaller(1, (float)(bins - 1 - k) / EDGE_BINS);
        prior[k] = (narrow ? inside * inside : 1) + (k < MODAL_BINS ? modes : 0);
    }
    return prior;
}

void gj_learner_init(struct gj_learner *learner, struct gj_arena *arena,
                     const struct gj_convolver *convolver, const struct gj_state_model *model)
{
    const size_t *bins = convolver->bins;
    *learner = (struct gj_learner){
        .kernels = gj_kalman_kernels_for(gj_isa_best()),
        .model = *model,
        .mu = 1,
        .window = gj_window_take(arena, 2 * convolver->grid.hop, convolver->grid.hop),
        .misalignment = GJ_TAKE(arena, float, bins[0]),
        .inverse = GJ_TAKE(arena, float, bins[0]),
    };
    for (int in = 0; in < convolver->inputs; in++)
        learner->gain[in] = gj_spectrum_take(arena, bins[0]);
    gj_process_noise_init(&learner->process_noise, arena, &convolver->grid, model->alertness);
    for (int i = 0; i < convolver->partitions; i++) {
        learner->share[i] = i == 0 ? 1 : model->tail * powf(model->decay, (float)i);
        learner->prior[i] =
            i > 1 && bins[i] == bins[i - 1]
                ? learner->prior[i - 1]
                : take_prior(arena, bins[i], bins[i] < bins[0], i ? model->modes : 0);
        for (int in = 0; in < convolver->inputs; in++) {
            learner->past[in][i] = gj_spectrum_take(arena, bins[0]);
            learner->covariance[in][i] = GJ_TAKE(arena, float, bins[i]);
        }
        if (model->whitened)
            learner->whitened[i] = gj_spectrum_take(arena, bins[i]);
        if (convolver->inputs == 2)
            learner->cross[i] = gj_spectrum_take(arena, bins[i]);
    }
    if (!arena->failed)
        gj_learner_reset(learner, convolver);
}

static void uncross(struct gj_learner *learner, const struct gj_convolver *convolver)
{
    for (int i = 0; i < convolver->partitions && learner->crossed; i++)
        gj_spectrum_clear(learner->cross[i], convolver->bins[i]);
    learner->crossed = false;
}

static void scale_cross(struct gj_learner *learner, const struct gj_convolver *convolver,
                        const float *factors, size_t bins)
{
    const struct gj_array_kernels *array = convolver->transforms[0].array;
    for (int i = 0; i < convolver->partitions && learner->crossed; i++) {
        const struct gj_spectrum cross = learner->cross[i];
        const size_t count = bins < convolver->bins[i] ? bins : convolver->bins[i];
        array->multiply(cross.re, cross.re, factors, count);
        array->multiply(cross.im, cross.im, factors, count);
    }
}

void gj_learner_reset(struct gj_learner *learner, const struct gj_convolver *convolver)
{
    uncross(learner, convolver);
    for (int in = 0; in < convolver->inputs; in++)
        for (int i = 0; i < convolver->partitions; i++)
            convolver->transforms[0].array->scale(learner->covariance[in][i], learner->prior[i],
                                                  learner->share[i], convolver->bins[i]);
}

static struct gj_spectrum reference_for(const struct gj_learner *learner,
                                        const struct gj_convolver *convolver, int input,
                                        int partition)
{
    const size_t ring = (size_t)convolver->partitions;
    return learner->past[input][(learner->frames + ring - (size_t)partition) % ring];
}

void gj_learner_transform(const struct gj_learner *learner, const struct gj_convolver *convolver,
                          const float *frame, struct gj_spectrum to, size_t bins)
{
    // Turned round by the half hop that the frame is early, which puts the lags back in place.
    const struct gj_transform *transform = &convolver->transforms[0];
    const size_t size = transform->size, turn = size / 4;
    const float *window = learner->window;
    transform->array->multiply(transform->samples, frame + turn, window + turn, size - turn);
    transform->array->multiply(transform->samples + size - turn, frame, window, turn);
    gj_transform_forward(transform, to, bins);
}

void gj_learner_take_reference(struct gj_learner *learner, const struct gj_convolver *convolver,
                               const float *const *frames)
{
    learner->frames++;
    for (int in = 0; in < convolver->live_inputs; in++)
        gj_learner_transform(learner, convolver, frames[in],
                             reference_for(learner, convolver, in, 0), convolver->grid.bins);
}

void gj_learner_whiten(struct gj_learner *learner, const struct gj_convolver *convolver,
                       struct gj_spectrum tap)
{
    for (int i = 0; i < convolver->partitions; i++) {
        const size_t bins = convolver->bins[i];
        gj_spectrum_copy(learner->whitened[i], reference_for(learner, convolver, 0, i), bins);
        if (i + 1 < convolver->partitions)
            convolver->transforms[0].kernels->add_product(
                learner->whitened[i], tap, reference_for(learner, convolver, 0, i + 1), bins);
    }
}

static struct gj_kalman_state state_of(const struct gj_learner *learner,
                                       const struct gj_convolver *convolver, int input,
                                       int partition)
{
    return (struct gj_kalman_state){
        .weights = convolver->weights[input][partition],
        .outputs = convolver->outputs,
        .covariance = learner->covariance[input][partition],
        .prior = learner->prior[partition],
        .share = learner->share[partition],
        .bins = convolver->bins[partition],
        .gain = learner->gain[input],
    };
}

struct partition {
    struct gj_kalman_state states[GJ_LEARNER_INPUTS];
    struct gj_spectrum references[GJ_LEARNER_INPUTS];
};

static struct partition partition_at(const struct gj_learner *learner,
                                     const struct gj_convolver *convolver, int index)
{
    struct partition partition = {0};
    for (int in = 0; in < convolver->inputs; in++) {
        partition.states[in] = state_of(learner, convolver, in, index);
        partition.references[in] = learner->model.whitened
                                       ? learner->whitened[index]
                                       : reference_for(learner, convolver, in, index);
    }
    return partition;
}

void gj_learner_update(struct gj_learner *learner, struct gj_convolver *convolver,
                       const struct gj_observation *observations, int watched)
{
    const struct gj_kalman_kernels *kernels = learner->kernels;
    const size_t bins = convolver->grid.bins;
    gj_process_noise_estimate(&learner->process_noise, &observations[watched],
                              partition_at(learner, convolver, 0).references[0]);

    memset(learner->misalignment, 0, bins * sizeof(float));
    if (convolver->live_inputs == 2)
        learner->crossed = true;
    else
        uncross(learner, convolver);
    for (int i = 0; i < convolver->partitions; i++) {
        const struct partition at = partition_at(learner, convolver, i);
        if (learner->crossed)
            kernels->expect_pair(learner->misalignment, at.states, learner->cross[i],
                                 at.references);
        else
            kernels->expect(learner->misalignment, at.states[0].covariance, at.references[0],
                            convolver->bins[i]);
    }
    memcpy(learner->inverse, learner->misalignment, bins * sizeof(float));
    kernels->invert(learner->inverse, observations[watched].variance, learner->model.margin,
                    learner->mu, bins);

    struct gj_kalman_news news = {
        .inverse = learner->inverse,
        .process_noise = learner->process_noise.drift,
        .rates = learner->model.rates,
    };
    for (int out = 0; out < convolver->outputs && out < GJ_KERNEL_OUTPUTS; out++)
        news.error[out] = observations[out].error;
    for (int i = 0; i < convolver->partitions; i++) {
        const struct partition at = partition_at(learner, convolver, i);
        if (learner->crossed) {
            kernels->correct_pair(at.states, learner->cross[i], &news, at.references);
            // A deep voice makes the filter too sure of the modes, and the cross term more so.
            gj_spectrum_clear(learner->cross[i], MODAL_BINS);
        } else {
            kernels->correct(&at.states[0], &news, at.references[0]);
        }
        for (int in = 0; in < convolver->live_inputs; in++)
            for (int out = GJ_KERNEL_OUTPUTS; out < convolver->outputs; out++)
                convolver->transforms[0].kernels->add_product(
                    convolver->weights[in][i][out], learner->gain[in], observations[out].error,
                    convolver->bins[i]);
    }
}

void gj_learner_inflate(struct gj_learner *learner, const struct gj_convolver *convolver,
                        const float *factors, size_t bins)
{
    scale_cross(learner, convolver, factors, bins);
    for (int in = 0; in < convolver->live_inputs; in++)
        for (int i = 0; i < convolver->partitions; i++)
            convolver->transforms[0].array->multiply(learner->covariance[in][i],
                                                     learner->covariance[in][i], factors, bins);
}

void gj_learner_predict(struct gj_learner *learner, struct gj_convolver *convolver,
                        const float *transition)
{
    for (int twice = 0; twice < 2; twice++)
        scale_cross(learner, convolver, transition, convolver->grid.bins);
    for (int in = 0; in < convolver->inputs; in++) {
        for (int i = 0; i < convolver->partitions; i++) {
            const struct gj_kalman_state state = state_of(learner, convolver, in, i);
            learner->kernels->predict(&state, transition);
        }
    }
}
