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
        .taper = GJ_TAKE(arena, float, n_taps),
    };
    gj_transform_init(&design->transform, arena, size);
    gj_filterbank_init(&design->bank, arena, rate, size);
    if (arena->failed)
        return;

    // The lifter folds the cepstrum onto positive time. The taper fades the later half of the taps.
    for (size_t i = 0; i <= n_taps; i++)
        design->lifter[i] = i == 0 || i == n_taps ? 1 : 2;
    for (size_t i = 0; i < n_taps; i++) {
        const double cosine = cos(M_PI * fmax(0, ((double)i + 0.5) / (double)n_taps - 0.5));
        design->taper[i] = (float)(cosine * cosine);
    }
}

// From the logarithms in the spectrum's real part.
static const float *taps_of(struct gj_minimum_phase *design)
{
    const struct gj_transform *transform = &design->transform;
    memset(design->spectrum.im, 0, design->bins * sizeof(float));
    const float *cepstrum = gj_transform_inverse(transform, design->spectrum, design->bins);
    gj_transform_frame(transform, cepstrum, design->lifter, design->spectrum, design->bins);
    transform->kernels->exponential(design->spectrum, design->bins);
    float *taps = gj_transform_inverse(transform, design->spectrum, design->bins);
    transform->array->multiply(taps, taps, design->taper, design->n_taps);
    return taps;
}

const float *gj_minimum_phase_of_bins(struct gj_minimum_phase *design, const float *gains)
{
    design->bank.kernels->logarithm(design->spectrum.re, gains, GJ_TINY_POWER, 1, design->bins);
    return taps_of(design);
}

const float *gj_minimum_phase_of_bands(struct gj_minimum_phase *design, const float *gains)
{
    float log_gains[GJ_MASK_BANDS];
    design->bank.kernels->logarithm(log_gains, gains, GJ_TINY_POWER, 1, GJ_MASK_BANDS);
    gj_filterbank_spread(&design->bank, design->spectrum.re, log_gains, design->bins);
    return taps_of(design);
}
