#include "dsp/analysis/array/rtf.h"

#include "dsp/base/scalar.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_BINS = 256, GAIN_POOLS = 6 }; // to about 8 and 3 kHz

// In bins at which the talker is as loud as the reference: what the plain gains count as.
#define PRIOR 1000.0F
#define GAIN_PRIOR 1000.0F
#define FORGETTING 0.005F // in a hop of speech

// Where the talker is out of phase between the microphones the true leak has no bound.
#define FAINTEST_SUM 0.2F

void gj_rtf_init(struct gj_rtf *rtf, struct gj_arena *arena, const struct gj_grid *grid, int count)
{
    const size_t bins = MIN(MOST_BINS, grid->bins);
    *rtf = (struct gj_rtf){
        .bin_kernels = gj_bin_kernels_for(gj_isa_best()),
        .kernels = gj_spatial_kernels_for(gj_isa_best()),
        .features = gj_feature_kernels_for(gj_isa_best()),
        .grid = *grid,
        .count = count,
        .bins = bins,
        .frame = {GJ_TAKE(arena, float, bins), gj_spectrum_take(arena, bins)},
        .aligned = gj_spectrum_take(arena, bins),
    };
    for (int mic = 0; mic < count; mic++) {
        rtf->turns[mic] = gj_spectrum_take(arena, bins);
        rtf->delays[mic] = INFINITY;
    }
    gj_rtf_forget(rtf, 0);
}

void gj_rtf_forget(struct gj_rtf *rtf, float kept)
{
    for (size_t pool = 0; pool < rtf->grid.pools; pool++)
        rtf->information[pool] *= kept;
    for (int mic = 0; mic < rtf->count; mic++) {
        rtf->gains[mic] = kept > 0 ? rtf->gains[mic] : 0;
#pragma omp simd
        for (size_t pool = 0; pool < rtf->grid.pools; pool++) {
            rtf->cross[mic].re[pool] *= kept;
            rtf->cross[mic].im[pool] *= kept;
        }
    }
}

static void align(struct gj_rtf *rtf, int mic, struct gj_spectrum spectrum, double delay)
{
    const struct gj_spectrum turn = rtf->turns[mic];
    if (delay != rtf->delays[mic]) {
        const float turns = (float)(rtf->grid.bin_hz * delay / rtf->grid.rate);
        rtf->delays[mic] = delay;
        rtf->features->cosine(turn.re, 0, turns, rtf->bins);
        rtf->features->cosine(turn.im, 0.25F, turns, rtf->bins);
    }
    gj_spectrum_clear(rtf->aligned, rtf->bins);
    rtf->bin_kernels->add_product(rtf->aligned, spectrum, turn, rtf->bins);
}

static void add_pools(const struct gj_rtf *rtf, float *sums, const float *bins, float weight)
{
    float pools[GJ_MOST_POOLS];
    rtf->bin_kernels->pool(pools, bins, rtf->bins);
    for (size_t pool = 0; pool <= rtf->bins / GJ_POOL_BINS; pool++)
        sums[pool] += weight * pools[pool];
}

void gj_rtf_learn(struct gj_rtf *rtf, const struct gj_spectrum *spectra, const double *delays,
                  const struct gj_leak_frame *frame)
{
    gj_rtf_forget(rtf, 1 - FORGETTING * frame->heard);
    for (int mic = 0; mic < rtf->count; mic++) {
        align(rtf, mic, spectra[mic], delays[mic]);
        rtf->kernels->leak(&rtf->frame, rtf->aligned, frame->reference_power, frame->voice,
                           frame->share, rtf->bins);
        add_pools(rtf, rtf->cross[mic].re, rtf->frame.gradient.re, frame->heard);
        add_pools(rtf, rtf->cross[mic].im, rtf->frame.gradient.im, frame->heard);
    }
    add_pools(rtf, rtf->information, rtf->frame.information, frame->heard);
}

// A mean over the pools, in which a very clean one does not outvote all the others.
static float gain_of(const struct gj_rtf *rtf, int mic, float sign)
{
    const float known = sign * rtf->gains[mic] > 0 ? rtf->gains[mic] : sign;
    float total = GAIN_PRIOR * known, information = GAIN_PRIOR;
    for (size_t pool = 0; pool < GAIN_POOLS; pool++) {
        const float weight = 1 / (1 + rtf->information[pool] / (100 * GAIN_PRIOR));
        total += weight * rtf->cross[mic].re[pool];
        information += weight * rtf->information[pool];
    }
    return total / information;
}

void gj_rtf_solve(struct gj_rtf *rtf, const struct gj_mixing *mixing, const float *signs)
{
    const size_t pools = rtf->grid.pools;
    struct gj_pools rows[GJ_MOST_MICROPHONES];
    memset(rows, 0, (size_t)rtf->count * sizeof *rows);
    for (int mic = 0; mic < rtf->count; mic++) {
        const float gain = rtf->gains[mic] = gain_of(rtf, mic, signs[mic]);
        for (int row = 0; row < rtf->count; row++) {
            const float weight = mixing->rows[row][mic];
#pragma omp simd
            for (size_t pool = 0; pool < pools; pool++) {
                rows[row].re[pool] += weight * (rtf->cross[mic].re[pool] + PRIOR * gain);
                rows[row].im[pool] += weight * rtf->cross[mic].im[pool];
            }
        }
    }
    const struct gj_pools *sum = rows;
    for (int row = 1; row < rtf->count; row++) {
#pragma omp simd
        for (size_t pool = 0; pool < pools; pool++) {
            const float re = sum->re[pool], im = sum->im[pool];
            const float faintest = FAINTEST_SUM * (rtf->information[pool] + PRIOR);
            const float inverse = 1 / gj_larger(re * re + im * im, faintest * faintest);
            rtf->leaks[row - 1].re[pool] =
                inverse * (rows[row].re[pool] * re + rows[row].im[pool] * im);
            rtf->leaks[row - 1].im[pool] =
                inverse * (rows[row].im[pool] * re - rows[row].re[pool] * im);
        }
    }
}
