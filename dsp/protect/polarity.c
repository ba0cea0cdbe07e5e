#include "dsp/protect/polarity.h"

#include <math.h>

#define BOTTOM_HZ 80
#define TOP_HZ 380
#define AGREEMENT_RATE 0.12F

// Less than this of the frame is only what the window spills from higher up.
#define LEAST_SHARE 1e-4F

bool gj_polarity_wrong(struct gj_polarity *polarity, const struct gj_grid *grid,
                       struct gj_spectrum sum, struct gj_spectrum difference, float total,
                       double longest_lead_s)
{
    const double top_hz = fmin(TOP_HZ, 0.25 / longest_lead_s);
    float agreement = 0, weight = GJ_TINY_POWER, power = 0;
    for (size_t k = gj_grid_bin(grid, BOTTOM_HZ); k <= gj_grid_bin(grid, top_hz); k++) {
        const float sum_power = sum.re[k] * sum.re[k] + sum.im[k] * sum.im[k];
        const float difference_power =
            difference.re[k] * difference.re[k] + difference.im[k] * difference.im[k];
        const float both = sum_power + difference_power + GJ_TINY_POWER, size = sqrtf(both);
        // The cosine of the phase between the microphones, whatever their gains.
        const float re = (sum_power - difference_power) / both;
        const float im = 2 * (difference.im[k] * sum.re[k] - difference.re[k] * sum.im[k]) / both;
        agreement += size * re / sqrtf(re * re + im * im + 1e-4F);
        weight += size;
        power += both;
    }
    if (power < LEAST_SHARE * total)
        return false;
    polarity->agreement += AGREEMENT_RATE * (agreement / weight - polarity->agreement);
    if (polarity->agreement > -0.5F)
        return false;
    polarity->agreement = -polarity->agreement;
    return true;
}
