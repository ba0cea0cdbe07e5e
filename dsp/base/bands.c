#include "dsp/base/bands.h"

#include "dsp/base/arena.h"
#include "dsp/base/fft.h"
#include "dsp/kernels/array.h"

#include <math.h>

const double gj_band_centre_hz[GJ_BANDS] = {160,  200,  250,  315,  400,  500,  630,  800,  1000,
                                            1250, 1600, 2000, 2500, 3150, 4000, 5000, 6300, 8000};

const double gj_band_importance[GJ_BANDS] = {0.0083, 0.0095, 0.0150, 0.0289, 0.0440, 0.0578,
                                             0.0653, 0.0711, 0.0818, 0.0844, 0.0882, 0.0898,
                                             0.0868, 0.0844, 0.0771, 0.0527, 0.0364, 0.0185};

int gj_band_count(double rate)
{
    int count = 0;
    while (count < GJ_BANDS && gj_band_centre_hz[count] <= rate / 2)
        count++;
    return count;
}

double gj_bands_weigh(const double db[GJ_BANDS], double rate)
{
    double sum = 0, importance = 0;
    for (int band = 0; band < gj_band_count(rate); band++) {
        sum += gj_band_importance[band] * db[band];
        importance += gj_band_importance[band];
    }
    return sum / importance;
}

struct gj_band_analyser {
    struct gj_arena arena;
    const struct gj_array_kernels *kernels;
    struct gj_fft *fft;
    size_t n_frames;
    float *window, *windowed;
    float complex *spectrum;
    double edges[GJ_BANDS + 1]; // in bins, where bin k reaches from k to k + 1
};

// Hann, scaled so that the bins' powers add up to the mean square.
static void fill_window(float *window, size_t size)
{
    const double scale = sqrt(2 / 0.375) / (double)size;
    for (size_t i = 0; i < size; i++)
        window[i] = (float)(scale * (0.5 - 0.5 * cos(2 * M_PI * (double)i / (double)size)));
}

struct gj_band_analyser *gj_band_analyser_create(double rate, double least_s)
{
    const size_t size = (size_t)1 << (int)ceil(log2(rate * least_s));
    struct gj_arena arena = {0};
    struct gj_band_analyser *analyser = GJ_TAKE(&arena, struct gj_band_analyser, 1);
    if (!analyser)
        return NULL;
    analyser->window = GJ_TAKE(&arena, float, size);
    analyser->windowed = GJ_TAKE(&arena, float, size);
    analyser->spectrum = GJ_TAKE(&arena, float complex, size / 2 + 1);
    analyser->arena = arena;
    analyser->fft = gj_fft_create(size);
    if (arena.failed || !analyser->fft) {
        gj_band_analyser_destroy(analyser);
        return NULL;
    }
    analyser->kernels = gj_array_kernels_for(gj_isa_best());
    analyser->n_frames = size;
    fill_window(analyser->window, size);
    // The exact centres are 10^(n / 10) Hz, from n = 22.
    for (int edge = 0; edge <= GJ_BANDS; edge++)
        analyser->edges[edge] = fmin(pow(10, (21.5 + edge) / 10) / rate, 0.5) * (double)size + 0.5;
    return analyser;
}

void gj_band_analyser_destroy(struct gj_band_analyser *analyser)
{
    if (!analyser)
        return;
    gj_fft_destroy(analyser->fft);
    gj_arena_free(analyser->arena);
}

size_t gj_band_analyser_frames(const struct gj_band_analyser *analyser)
{
    return analyser->n_frames;
}

// The power in the part of a bin that lies below an edge.
static double power_below(const float complex *spectrum, double edge)
{
    const float complex bin = spectrum[(size_t)edge];
    return (edge - (double)(size_t)edge) * (crealf(bin) * crealf(bin) + cimagf(bin) * cimagf(bin));
}

void gj_band_analyser_run(struct gj_band_analyser *analyser, const float *frame,
                          double power[GJ_BANDS])
{
    analyser->kernels->multiply(analyser->windowed, frame, analyser->window, analyser->n_frames);
    gj_fft_forward(analyser->fft, analyser->windowed, analyser->spectrum);
    for (int band = 0; band < GJ_BANDS; band++) {
        const double low = analyser->edges[band], high = analyser->edges[band + 1];
        const float *parts = (const float *)(analyser->spectrum + (size_t)low);
        const double whole = analyser->kernels->dot(parts, parts, 2 * ((size_t)high - (size_t)low));
        power[band] = fmax(whole - power_below(analyser->spectrum, low) +
                               power_below(analyser->spectrum, high),
                           0);
    }
}
