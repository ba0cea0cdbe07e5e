#include "dsp/analysis/rtf.h"

#include "dsp/base/scalar.h"

#include <string.h>
#include <sys/param.h>

enum { GAIN_POOLS = 6 }; // to about 3 kHz

// In bins at which the talker is as loud as the reference: what the plain gains count as.
#define PRIOR 1000.0F

// In a hop of speech.
#define FORGETTING 0.005F
#define GAIN_FORGETTING 0.05F

// Where the talker is out of phase between the microphones the true leak has no bound.
#define FAINTEST_SUM 0.2F

static const float sides[2] = {1, -1}; // of a pair's microphones, in the difference

void gj_rtf_init(struct gj_rtf *rtf, struct gj_arena *arena, const struct gj_grid *grid, int count)
{
    const size_t bins = MIN(GJ_RTF_BINS, grid->bins);
    *rtf = (struct gj_rtf){
        .bin_kernels = gj_bin_kernels_for(gj_isa_best()),
        .kernels = gj_spatial_kernels_for(gj_isa_best()),
        .signal = gj_signal_kernels_for(gj_isa_best()),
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
    rtf->gain_information *= kept;
    for (size_t pool = 0; pool < rtf->grid.pools; pool++)
        rtf->information[pool] *= kept;
    for (int mic = 0; mic < rtf->count; mic++) {
        rtf->gains[mic] = kept > 0 ? rtf->gains[mic] : 1;
#pragma omp simd
        for (size_t pool = 0; pool < rtf->grid.pools; pool++) {
            rtf->detail[mic].re[pool] *= kept;
            rtf->detail[mic].im[pool] *= kept;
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

// A very clean pool must not outvote all the others.
static float vote(float information)
{
    return 1 / (1 + information / PRIOR);
}

// The same for every microphone.
static void weigh_frame(struct gj_rtf *rtf, float heard)
{
    gj_rtf_forget(rtf, 1 - FORGETTING * heard);
    rtf->gain_information *= 1 - GAIN_FORGETTING;
    rtf->bin_kernels->pool(rtf->news, rtf->frame.information, rtf->bins);
    for (size_t pool = 0; pool <= rtf->bins / GJ_POOL_BINS; pool++) {
        rtf->information[pool] += rtf->news[pool] *= heard;
        rtf->gain_information += pool < GAIN_POOLS ? vote(rtf->news[pool]) * rtf->news[pool] : 0;
    }
}

// Of one microphone, in `aligned`.
static void add_microphone(struct gj_rtf *rtf, int mic, float sign,
                           const struct gj_rtf_frame *frame)
{
    rtf->kernels->leak(&rtf->frame, rtf->aligned, frame->reference_power, frame->voice,
                       frame->share, rtf->bins);
    if (mic == 0)
        weigh_frame(rtf, frame->heard);
    struct gj_pools cross;
    rtf->bin_kernels->pool(cross.re, rtf->frame.gradient.re, rtf->bins);
    rtf->bin_kernels->pool(cross.im, rtf->frame.gradient.im, rtf->bins);
    const float weight = sign * frame->heard;
    float error = 0;
    for (size_t pool = 0; pool < GAIN_POOLS; pool++)
        error +=
            vote(rtf->news[pool]) * (weight * cross.re[pool] - rtf->gains[mic] * rtf->news[pool]);
    rtf->gains[mic] += error / (rtf->gain_information + PRIOR);
    for (size_t pool = 0; pool <= rtf->bins / GJ_POOL_BINS; pool++) {
        rtf->detail[mic].re[pool] += weight * cross.re[pool] - rtf->gains[mic] * rtf->news[pool];
        rtf->detail[mic].im[pool] += weight * cross.im[pool];
    }
}

void gj_rtf_learn(struct gj_rtf *rtf, const struct gj_spectrum *spectra, const double *delays,
                  const float *signs, const struct gj_rtf_frame *frame)
{
    for (int mic = 0; mic < rtf->count; mic++) {
        align(rtf, mic, spectra[mic], delays[mic]);
        add_microphone(rtf, mic, signs[mic], frame);
    }
}

void gj_rtf_learn_pair(struct gj_rtf *rtf, struct gj_spectrum sum, struct gj_spectrum difference,
                       const struct gj_rtf_frame *frame)
{
    for (int mic = 0; mic < 2; mic++) {
        rtf->signal->mix(rtf->aligned.re, sum.re, 1, difference.re, sides[mic], rtf->bins);
        rtf->signal->mix(rtf->aligned.im, sum.im, 1, difference.im, sides[mic], rtf->bins);
        add_microphone(rtf, mic, 1, frame);
    }
}

void gj_rtf_solve(const struct gj_rtf *rtf, const struct gj_mixing *mixing, const float *signs,
                  struct gj_pools *leaks)
{
    const size_t pools = rtf->grid.pools;
    struct gj_pools rows[GJ_MOST_MICROPHONES];
    memset(rows, 0, (size_t)rtf->count * sizeof *rows);
    for (int mic = 0; mic < rtf->count; mic++) {
        const float gain = rtf->gains[mic];
        for (int row = 0; row < rtf->count; row++) {
            const float weight = signs[mic] * mixing->rows[row][mic];
#pragma omp simd
            for (size_t pool = 0; pool < pools; pool++) {
                rows[row].re[pool] +=
                    weight * (rtf->detail[mic].re[pool] + (rtf->information[pool] + PRIOR) * gain);
                rows[row].im[pool] += weight * rtf->detail[mic].im[pool];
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
            leaks[row - 1].re[pool] = inverse * (rows[row].re[pool] * re + rows[row].im[pool] * im);
            leaks[row - 1].im[pool] = inverse * (rows[row].im[pool] * re - rows[row].re[pool] * im);
        }
    }
}

static double pools_per_point(const struct gj_rtf *rtf)
{
    return 8000.0 / GJ_CALIBRATION_POINTS / (GJ_POOL_BINS * rtf->grid.bin_hz);
}

// The sums are such that, with the prior, they solve to just what was saved.
void gj_rtf_load(struct gj_rtf *rtf, const struct gj_calibration *calibration)
{
    const size_t pools = rtf->bins / GJ_POOL_BINS + 1;
    for (int mic = 0; mic < 2; mic++) {
        struct gj_pools *detail = &rtf->detail[mic];
        float gain = 0;
        for (size_t pool = 0; pool < pools; pool++) {
            const long point =
                MIN(lround((double)pool / pools_per_point(rtf)), GJ_CALIBRATION_POINTS - 1);
            detail->re[pool] = 1 + sides[mic] * calibration->leak_re[point];
            detail->im[pool] = sides[mic] * calibration->leak_im[point];
            gain += pool < GAIN_POOLS ? detail->re[pool] / GAIN_POOLS : 0;
        }
        rtf->gains[mic] = gain;
        for (size_t pool = 0; pool < pools; pool++) {
            rtf->information[pool] = PRIOR;
            detail->re[pool] = 2 * PRIOR * (detail->re[pool] - gain);
            detail->im[pool] *= 2 * PRIOR;
        }
    }
}

void gj_rtf_save(const struct gj_rtf *rtf, struct gj_calibration *calibration)
{
    const struct gj_mixing pair = {{{0.5F, 0.5F}, {0.5F, -0.5F}}};
    struct gj_pools leak;
    gj_rtf_solve(rtf, &pair, (const float[]){1, 1}, &leak);
    for (int point = 0; point < GJ_CALIBRATION_POINTS; point++) {
        const double place = fmin(point * pools_per_point(rtf), (double)rtf->grid.pools - 1);
        const size_t below = (size_t)place, above = (size_t)ceil(place);
        const float way = (float)(place - (double)below);
        calibration->leak_re[point] =
            gj_clip(leak.re[below] + way * (leak.re[above] - leak.re[below]), -1, 1);
        calibration->leak_im[point] =
            gj_clip(leak.im[below] + way * (leak.im[above] - leak.im[below]), -1, 1);
    }
}
