#include "dsp/base/filterbank.h"

#include "dsp/base/scalar.h"

#include <sys/param.h>

#define STEP_HZ 62.5
#define TOP_CENTRE_HZ 7600
#define TOP_HZ 8000
#define STOP_BAND 1e-3F

enum { EVEN_BANDS = 16 };

double gj_filterbank_centre_hz(int band)
{
    if (band < EVEN_BANDS)
        return STEP_HZ * (band + 1);
    const double knee_hz = STEP_HZ * EVEN_BANDS;
    return knee_hz * pow(TOP_CENTRE_HZ / knee_hz,
                         (double)(band + 1 - EVEN_BANDS) / (GJ_MASK_BANDS - EVEN_BANDS));
}

int gj_filterbank_band(double hz)
{
    const float knees = (float)(hz / (STEP_HZ * EVEN_BANDS));
    const float steps =
        knees < 1 ? knees * EVEN_BANDS
                  : EVEN_BANDS + (GJ_MASK_BANDS - EVEN_BANDS) * logf(knees) /
                                     logf((float)(TOP_CENTRE_HZ / (STEP_HZ * EVEN_BANDS)));
    return (int)gj_clip(steps - 0.5F, 0, GJ_MASK_BANDS - 1);
}

// A triangle is at least a bin wide on each side, so that none falls between the bins.
static void weigh_bands(struct gj_filterbank *bank, double bin_hz)
{
    float *weights = bank->weights;
    for (int band = 0; band < (int)bank->n_bands; band++) {
        const double centre = gj_filterbank_centre_hz(band) / bin_hz;
        const double below = fmax(1, centre - gj_filterbank_centre_hz(band - 1) / bin_hz);
        const double above = fmax(1, gj_filterbank_centre_hz(band + 1) / bin_hz - centre);
        const size_t first = (size_t)(fmax(0, centre - below) + 1);
        const size_t end = MIN(bank->bins, (size_t)ceil(centre + above));
        bank->spans[band] = (struct gj_band_span){first, end - first};
        for (size_t k = first; k < end; k++) {
            const double offset = (double)k - centre;
            weights[k - first] = (float)(1 - (offset < 0 ? -offset / below : offset / above));
        }
        weights += roundup(end - first, GJ_BAND_STEP);
    }
}

static void place_bins(struct gj_filterbank *bank, double bin_hz, size_t count)
{
    int band = 0;
    for (size_t k = 0; k < count; k++) {
        const double hz = (double)k * bin_hz;
        while (band + 2 < (int)bank->n_bands && hz > gj_filterbank_centre_hz(band + 1))
            band++;
        const double low = gj_filterbank_centre_hz(band), high = gj_filterbank_centre_hz(band + 1);
        bank->places[k] =
            (struct gj_band_place){band, gj_clip((float)((hz - low) / (high - low)), 0, 1)};
    }
}

void gj_filterbank_init(struct gj_filterbank *bank, struct gj_arena *arena, double rate,
                        size_t size)
{
    const double bin_hz = rate / (double)size;
    const size_t bins = MIN(size / 2, (size_t)(TOP_HZ / bin_hz + 0.5));
    *bank = (struct gj_filterbank){
        .kernels = gj_feature_kernels_for(gj_isa_best()),
        .bins = bins,
        .weights = GJ_TAKE(arena, float, 2 * bins + GJ_MASK_BANDS * (GJ_BAND_STEP + 2)),
        .places = GJ_TAKE(arena, struct gj_band_place, size / 2 + 1),
    };
    while (bank->n_bands < GJ_MASK_BANDS &&
           gj_filterbank_centre_hz((int)bank->n_bands) < 0.48 * rate)
        bank->n_bands++;
    if (arena->failed)
        return;
    weigh_bands(bank, bin_hz);
    place_bins(bank, bin_hz, size / 2 + 1);
}

void gj_filterbank_gather(const struct gj_filterbank *bank, float *bands, const float *bins)
{
    bank->kernels->gather(bands, bins, bank->spans, bank->weights, bank->n_bands);
    for (size_t band = bank->n_bands; band < GJ_MASK_BANDS; band++)
        bands[band] = STOP_BAND * bands[bank->n_bands - 1];
}

void gj_filterbank_spread(const struct gj_filterbank *bank, float *bins, const float *bands,
                          size_t count)
{
    const size_t sloped = MIN(count, bank->bins);
    for (size_t k = 0; k < sloped; k++) {
        const float *pair = bands + bank->places[k].band;
        bins[k] = pair[0] + bank->places[k].share * (pair[1] - pair[0]);
    }
    const float top = bands[bank->n_bands - 1];
#pragma omp simd
    for (size_t k = sloped; k < count; k++)
        bins[k] = top;
}
