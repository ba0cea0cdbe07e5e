// Watches how well the estimate fits the microphones, and decides what the filter cannot: the gain
// of the path, whether to subtract at all, and what to do when the path has changed.
//
// The weights are kept for a gain of 1. A turned knob then changes one number, and a muted
// loudspeaker or a jump of the delay takes the gain to nothing and leaves the weights as they were.
#pragma once

#include "dsp/stages/echo/delay_finder.h"

enum gj_remedy {
    GJ_REMEDY_NONE,
    GJ_REMEDY_SHIFT,   // try the same weights at the delay that was found
    GJ_REMEDY_RELEARN, // keep a share of the weights, and learn the rest again
    GJ_REMEDY_RESTART, // at the delay that was found
};

struct gj_supervisor {
    float gain;
    float good_gain; // at which it has lately helped
    float benefit;   // the share of the bins that it has lately emptied
    float evidence;  // a cumulative sum of that, less a cost
    float alone;     // from 0 to 1: the microphones hear nothing but the echo
    bool helping;
    int failures;
};

// Once a hop. `playing`, from 0 to 1, says how far the feed sounds in the frame.
GJ_REALTIME void gj_supervisor_observe(struct gj_supervisor *supervisor,
                                       const struct gj_echo_fit *fit, float playing);

// Whether it fits so well that the delay must be right.
GJ_REALTIME bool gj_supervisor_content(const struct gj_supervisor *supervisor);

// When the finder has found the echo `offset_s` from where the filter has it. Changes the gain to
// suit the remedy.
GJ_REALTIME enum gj_remedy gj_supervisor_advise(struct gj_supervisor *supervisor,
                                                const struct gj_delay_finder *finder,
                                                double offset_s);

GJ_REALTIME void gj_supervisor_restart(struct gj_supervisor *supervisor,
                                       const struct gj_delay_finder *finder);
