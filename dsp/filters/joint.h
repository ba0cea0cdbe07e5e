// Learns a convolver with several inputs and one output. An array's references sound much alike,
// so each partition keeps the full covariance between them, without which it would learn slowly
// and could not tell close microphones apart. The rest is as in gj_learner, which lends it the
// prior, the window and the process noise.
#pragma once

#include "dsp/kalman/learner.h"
#include "dsp/kernels/joint.h"

struct gj_joint {
    const struct gj_joint_kernels *kernels;
    struct gj_joint_state states[GJ_MOST_PARTITIONS];
    struct gj_spectrum past[GJ_MOST_PARTITIONS][GJ_MOST_JOINT_INPUTS]; // windowed frames: a ring
    struct gj_spectrum blend;                                          // of the newest
    float *zeros;
};

// Sets up the learner too. A failure shows in the arena.
void gj_joint_init(struct gj_joint *joint, struct gj_learner *learner, struct gj_arena *arena,
                   const struct gj_convolver *convolver, const struct gj_state_model *model);

// These are as the learner's of the same names.
GJ_REALTIME void gj_joint_reset(struct gj_joint *joint, const struct gj_convolver *convolver);
GJ_REALTIME void gj_joint_take_reference(struct gj_joint *joint, struct gj_learner *learner,
                                         const struct gj_convolver *convolver,
                                         const float *const *frames);
GJ_REALTIME void gj_joint_update(struct gj_joint *joint, struct gj_learner *learner,
                                 const struct gj_convolver *convolver,
                                 const struct gj_observation *observation);
GJ_REALTIME void gj_joint_predict(struct gj_joint *joint, const struct gj_convolver *convolver,
                                  const float *transition);
