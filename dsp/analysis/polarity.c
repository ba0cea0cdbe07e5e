#include "dsp/analysis/polarity.h"

#include <math.h>

#define BOTTOM_HZ 80
#define TOP_HZ 380
#define AGREEMENT_RATE 0.12F
#define SURE 0.5F

// Less than this of the frame is only what the window spills from higher up.
#define LEAST_SHARE 1e-4F

// A test tone has no low frequencies. Until some sound has, one that the sum cancels must do.
#define OPPOSED_FIT (-0.95F)
#define OPPOSED_STEP 0.02F

bool gj_polarity_wrong(struct gj_polarity *polarity, const struct gj_grid *grid,
                       struct gj_spectrum sum, struct gj_spectrum difference,
                       const struct gj_direction *direction, double longest_lead_s)
{
    const double top_hz = fmin(TOP_HZ, 0.25 / longest_lead_s);
    float agreement = 0, weight = GJ_TINY_POWER, power = 0;
    for (size_t k = gj_grid_bin(grid, BOTTOM_HZ); k <= gj_grid_bin(grid, top_hz); k++) {
        const struct gj_cross cross = gj_cross_at(sum, difference, k);
        const float both = cross.power + GJ_TINY_POWER, size = sqrtf(both);
        // The cosine of the phase between the microphones, whatever their gains.
        const float re = cross.re / both, im = cross.im / both;
        agreement += size * re / sqrtf(re * re + im * im + 1e-4F);
        weight += size;
        power += both;
    }
    if (power >= LEAST_SHARE * direction->power)
        polarity->agreement += AGREEMENT_RATE * (agreement / weight - polarity->agreement);
    else if (polarity->agreement < SURE && direction->fit[GJ_DIRECTION_REACH] < OPPOSED_FIT)
        polarity->agreement -= OPPOSED_STEP;
    if (polarity->agreement > -SURE)
        return false;
    polarity->agreement = -polarity->agreement;
    return true;
}
