#include "dsp/stages/minimum_phase.h"

#include "dsp/base/scalar.h"

#include <string.h>

void gj_minimum_phase_init(struct gj_minimum_phase *design, struct gj_arena *arena,
                           const struct gj_grid *grid, const float *centres_hz, int n_bands)
{
    // 3 ms of taps. Longer ones gave no better scores.
    const size_t size = 3 * grid->hop / 8, bins = size / 2 + 1;
    *design = (struct gj_minimum_phase){
        .bins = bins,
        .n_taps = size / 2,
        .places = GJ_TAKE(arena, struct gj_place, bins),
        .spectrum = gj_spectrum_take(arena, bins),
        .lifter = GJ_TAKE(arena, float, size),
    };
    gj_transform_init(&design->transform, arena, size);
    if (arena->failed)
        return;

    int band = 0;
    for (size_t k = 0; k < bins; k++) {
        const float hz = (float)((double)k * grid->rate / (double)size);
        while (band + 2 < n_bands && hz > centres_hz[band + 1])
            band++;
        const float share = (hz - centres_hz[band]) / (centres_hz[band + 1] - centres_hz[band]);
        design->places[k] = (struct gj_place){band, gj_clip(share, 0, 1)};
    }

    // Folds the cepstrum onto positive time. The taper smooths the gains, so that the taps die out.
    design->lifter[0] = 1;
    for (size_t i = 1; i < size / 2; i++)
        design->lifter[i] = 2 * (1 - 2 * (float)i / (float)size);
}

const float *gj_minimum_phase_taps(struct gj_minimum_phase *design, const float *log_gains)
{
    const struct gj_transform *transform = &design->transform;
    for (size_t k = 0; k < design->bins; k++) {
        const float *pair = log_gains + design->places[k].band;
        design->spectrum.re[k] = pair[0] + design->places[k].share * (pair[1] - pair[0]);
    }
    memset(design->spectrum.im, 0, design->bins * sizeof(float));

    const float *cepstrum = gj_transform_inverse(transform, design->spectrum, design->bins);
    gj_transform_frame(transform, cepstrum, design->lifter, design->spectrum, design->bins);
    transform->kernels->exponential(design->spectrum, design->bins);
    return gj_transform_inverse(transform, design->spectrum, design->bins);
}
