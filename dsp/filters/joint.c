#include "dsp/filters/joint.h"

#include <math.h>
#include <string.h>

// Of one input's prior. Several share the work of the direct sound between them.
#define HEAD_SHARE 0.35F

_Static_assert((int)GJ_MOST_JOINT_INPUTS == (int)GJ_MOST_INPUTS, "the kernels take every input");

void gj_joint_init(struct gj_joint *joint, struct gj_learner *learner, struct gj_arena *arena,
                   const struct gj_convolver *convolver, const struct gj_state_model *model)
{
    struct gj_convolver first_input = *convolver;
    first_input.inputs = 1;
    gj_learner_init(learner, arena, &first_input, model);
    const size_t inputs = (size_t)convolver->inputs;
    joint->kernels = gj_joint_kernels_for(gj_isa_best());
    joint->blend = gj_spectrum_take(arena, convolver->grid.bins);
    joint->zeros = GJ_TAKE(arena, float, convolver->grid.bins);
    for (int i = 0; i < convolver->partitions; i++) {
        const size_t bins = convolver->bins[i];
        joint->states[i] = (struct gj_joint_state){
            .inputs = convolver->inputs,
            .bins = bins,
            .covariance = GJ_TAKE(arena, float, bins *inputs *inputs),
            .gains = GJ_TAKE(arena, float, 2 * inputs * bins),
            .prior = learner->prior[i],
            .share = i == 0 ? HEAD_SHARE : learner->share[i],
        };
        for (size_t in = 0; in < inputs; in++) {
            joint->states[i].weights[in] = convolver->weights[in][i][0];
            joint->past[i][in] = gj_spectrum_take(arena, convolver->grid.bins);
        }
    }
    if (!arena->failed)
        gj_joint_reset(joint, convolver);
}

void gj_joint_reset(struct gj_joint *joint, const struct gj_convolver *convolver)
{
    const size_t entries = (size_t)convolver->inputs * (size_t)convolver->inputs;
    for (int i = 0; i < convolver->partitions; i++)
        memset(joint->states[i].covariance, 0, entries * convolver->bins[i] * sizeof(float));
    gj_joint_predict(joint, convolver, joint->zeros);
}

static const struct gj_spectrum *references_for(const struct gj_joint *joint,
                                                const struct gj_learner *learner,
                                                const struct gj_convolver *convolver, int partition)
{
    const size_t ring = (size_t)convolver->partitions;
    return joint->past[(learner->frames + ring - (size_t)partition) % ring];
}

// Each input enters the blend at another phase, so that it is deaf to no direction.
void gj_joint_take_reference(struct gj_joint *joint, struct gj_learner *learner,
                             const struct gj_convolver *convolver, const float *const *frames)
{
    const struct gj_array_kernels *array = convolver->transforms[0].array;
    const size_t bins = convolver->grid.bins;
    const float share = 1 / sqrtf((float)convolver->inputs);
    learner->frames++;
    const struct gj_spectrum *newest = references_for(joint, learner, convolver, 0);
    gj_spectrum_clear(joint->blend, bins);
    for (int in = 0; in < convolver->inputs; in++) {
        const struct gj_spectrum frame = newest[in];
        gj_learner_transform(learner, convolver, frames[in], frame, bins);
        array->add_scaled(joint->blend.re, in % 2 ? frame.im : frame.re, in % 2 ? -share : share,
                          bins);
        array->add_scaled(joint->blend.im, in % 2 ? frame.re : frame.im, share, bins);
    }
}

void gj_joint_update(struct gj_joint *joint, struct gj_learner *learner,
                     const struct gj_convolver *convolver, const struct gj_observation *observation)
{
    const size_t bins = convolver->grid.bins;
    gj_process_noise_estimate(&learner->process_noise, observation, joint->blend);
    memset(learner->inverse, 0, bins * sizeof(float));
    for (int i = 0; i < convolver->partitions; i++)
        joint->kernels->expect(learner->inverse, &joint->states[i],
                               references_for(joint, learner, convolver, i));
    learner->kernels->invert(learner->inverse, observation->variance, learner->model.margin,
                             learner->mu, bins);
    for (int i = 0; i < convolver->partitions; i++)
        joint->kernels->correct(&joint->states[i], observation->error, learner->inverse,
                                learner->process_noise.drift, learner->model.rates.growth);
}

void gj_joint_predict(struct gj_joint *joint, const struct gj_convolver *convolver,
                      const float *transition)
{
    for (int i = 0; i < convolver->partitions; i++)
        joint->kernels->predict(&joint->states[i], transition);
}
