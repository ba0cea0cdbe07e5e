#include "dsp/stages/minimum_phase.h"

#include <math.h>
#include <string.h>

void gj_minimum_phase_init(struct gj_minimum_phase *design, struct gj_arena *arena, double rate,
                           size_t n_taps)
{
    const size_t size = 2 * n_taps, bins = n_taps + 1;
    *design = (struct gj_minimum_phase){
        .bins = bins,
        .n_taps = n_taps,
        .spectrum = gj_spectrum_take(arena, bins),
        .lifter = GJ_TAKE(arena, float, size),
    };
    gj_transform_init(&design->transform, arena, size);
    gj_filterbank_init(&design->bank, arena, rate, size);
    if (arena->failed)
        return;

    // Folds the cepstrum onto positive time. The taper smooths the gains, so that the taps die out.
    design->lifter[0] = 1;
    for (size_t i = 1; i < n_taps; i++)
        design->lifter[i] = 2 * (1 - powf((float)i / (float)n_taps, 3));
}

const float *gj_minimum_phase_taps(struct gj_minimum_phase *design, const float *gains)
{
    const struct gj_transform *transform = &design->transform;
    float log_gains[GJ_MASK_BANDS];
    design->bank.kernels->logarithm(log_gains, gains, GJ_TINY_POWER, 1, GJ_MASK_BANDS);
    gj_filterbank_spread(&design->bank, design->spectrum.re, log_gains, design->bins);
    memset(design->spectrum.im, 0, design->bins * sizeof(float));

    const float *cepstrum = gj_transform_inverse(transform, design->spectrum, design->bins);
    gj_transform_frame(transform, cepstrum, design->lifter, design->spectrum, design->bins);
    transform->kernels->exponential(design->spectrum, design->bins);
    return gj_transform_inverse(transform, design->spectrum, design->bins);
}
