// How the microphones, once lined up, become one sum and the differences that cancel the talker.
#pragma once

#include "dsp/base/geometry.h"

struct gj_mixing {
    // The first row gives the sum, and each later one a difference.
    float rows[GJ_MOST_MICROPHONES][GJ_MOST_MICROPHONES];
};

// For microphones that are all sound. The rows are orthogonal and of one size, so hiss is as loud
// in each. The first difference is between the two ends of the array.
struct gj_mixing gj_mixing_for(const struct gj_geometry *geometry);

// `signs` are 1, -1 for a microphone to turn over, and 0 for one that the others stand in for.
GJ_REALTIME struct gj_mixing gj_mixing_mend(const struct gj_mixing *sound, const float *signs,
                                            int count);

// The blend of the differences that is most like a pair's, for a talker at these leads: it hears
// every other direction, and is as loud as one difference.
GJ_REALTIME void gj_mixing_view(const struct gj_mixing *sound, const double *leads_s, int count,
                                float *view);
