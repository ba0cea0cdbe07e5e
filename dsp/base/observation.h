// A frame of a canceller's output, as a Kalman filter observes it.
#pragma once

#include "dsp/kernels/bins.h"

struct gj_observation {
    struct gj_spectrum error; // what is still to be cancelled
    const float *variance;    // the power of all in the error that no weights could explain
    float trust;              // 0 to 1: how far a correlated error means that the path has changed
    // By bin, from 0 to 1: the share of the weights that still holds after this hop. NULL is all.
    const float *transition;
};
