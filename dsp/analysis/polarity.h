// Notices a reversed microphone. Long waves reach both microphones nearly in phase from any
// direction, so at low frequencies the difference can outweigh the sum in no other way.
#pragma once

#include "dsp/analysis/direction.h"

struct gj_polarity {
    float agreement; // from -1 to 1; starts at 0
};

// True when in_2 should be turned over.
GJ_REALTIME bool gj_polarity_wrong(struct gj_polarity *polarity, const struct gj_grid *grid,
                                   struct gj_spectrum sum, struct gj_spectrum difference,
                                   const struct gj_direction *direction, double longest_lead_s);
