#include "dsp/analysis/leak.h"

#include "dsp/base/scalar.h"

#define CALIBRATION_STEP_HZ (8000.0 / GJ_CALIBRATION_POINTS)
#define SPEECH_TOP_HZ 7500
#define DELAY_UNIT_HZ 2000 // where the delay's change is measured

// Bins and frames overlap, and reverberation is not noise: each counts as this much of a sample.
#define TRUST 0.08F

#define BAND_PRIOR 0.004F
#define BAND_DRIFT 2.5e-6F
#define QUICK_PRIOR 0.01F
#define GAIN_DRIFT 1e-6F
#define GAIN_FORGETTING 0.02F
#define DELAY_DRIFT 5e-7F

// Where the talker is out of phase between the microphones the true leak has no bound.
#define LARGEST_LEAK 1.5F
#define LARGEST_STEP 0.3F

static double pool_hz(const struct gj_leak *leak)
{
    return GJ_POOL_BINS * leak->grid.bin_hz;
}

static size_t speech_pools(const struct gj_leak *leak)
{
    return gj_grid_bin(&leak->grid, SPEECH_TOP_HZ) / GJ_POOL_BINS + 1;
}

static void spread(struct gj_leak *leak)
{
    leak->bin_kernels->spread(leak->by_bin.re, leak->re, leak->grid.bins);
    leak->bin_kernels->spread(leak->by_bin.im, leak->im, leak->grid.bins);
}

void gj_leak_reset(struct gj_leak *leak, bool keep_gains)
{
    const float ratio = keep_gains ? gj_leak_gain_ratio(leak) : 1;
    for (size_t pool = 0; pool < leak->grid.pools; pool++) {
        leak->re[pool] = (1 - ratio) / (1 + ratio);
        leak->im[pool] = 0;
        leak->variance[pool] = BAND_PRIOR;
    }
    leak->gain_variance = leak->delay_variance = QUICK_PRIOR;
    spread(leak);
}

// The second pass carries the saved gain on above the saved points.
void gj_leak_load(struct gj_leak *leak, const struct gj_calibration *calibration)
{
    for (int pass = 0; pass < 2; pass++) {
        gj_leak_reset(leak, true);
        for (size_t pool = 0; pool < leak->grid.pools; pool++) {
            const size_t point = (size_t)((double)pool * pool_hz(leak) / CALIBRATION_STEP_HZ + 0.5);
            if (point >= GJ_CALIBRATION_POINTS)
                break;
            leak->re[pool] = calibration->leak_re[point];
            leak->im[pool] = calibration->leak_im[point];
        }
    }
    spread(leak);
}

void gj_leak_init(struct gj_leak *leak, struct gj_arena *arena, const struct gj_grid *grid)
{
    *leak = (struct gj_leak){
        .bin_kernels = gj_bin_kernels_for(gj_isa_best()),
        .kernels = gj_protect_kernels_for(gj_isa_best()),
        .grid = *grid,
        .frame = {GJ_TAKE(arena, float, grid->bins), gj_spectrum_take(arena, grid->bins)},
        .by_bin = gj_spectrum_take(arena, grid->bins),
    };
}

void gj_leak_save(const struct gj_leak *leak, struct gj_calibration *calibration)
{
    for (int point = 0; point < GJ_CALIBRATION_POINTS; point++) {
        const float complex value = gj_leak_at(leak, point * CALIBRATION_STEP_HZ);
        calibration->leak_re[point] = gj_clip(crealf(value), -1, 1);
        calibration->leak_im[point] = gj_clip(cimagf(value), -1, 1);
    }
}

float complex gj_leak_at(const struct gj_leak *leak, double hz)
{
    const size_t bin = gj_grid_bin(&leak->grid, hz);
    return leak->by_bin.re[bin] + I * leak->by_bin.im[bin];
}

float gj_leak_gain_ratio(const struct gj_leak *leak)
{
    // in_1 hears the talker as 1 + leak, and in_2 as 1 - leak.
    float first = 0, second = 0;
    for (size_t pool = 1; pool <= speech_pools(leak) / 2; pool++) {
        const float re = leak->re[pool], common = 1 + re * re + leak->im[pool] * leak->im[pool];
        first += common + 2 * re;
        second += common - 2 * re;
    }
    return sqrtf((second + 1e-3F) / (first + 1e-3F));
}

struct evidence {
    float information[GJ_MOST_POOLS], re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
};

// A small change t of gain (real) or of phase (imaginary) moves the leak by t * (1 - leak²).
// Returns the change at DELAY_UNIT_HZ.
static float complex learn_gain_and_delay(struct gj_leak *leak, const struct evidence *evidence,
                                          float leading)
{
    const float pitch = (float)(pool_hz(leak) / DELAY_UNIT_HZ), trust = TRUST * leading;
    float gain_information = 0, gain_gradient = 0, delay_information = 0, delay_gradient = 0;
    for (size_t pool = 0; pool < speech_pools(leak); pool++) {
        const float re = leak->re[pool], im = leak->im[pool], tilt = (float)pool * pitch;
        const float move_re = 1 - re * re + im * im, move_im = -2 * re * im;
        // A very clean band must not outvote all the others.
        const float weight = trust / (1 + 3e-3F * trust * evidence->information[pool]);
        const float information =
            weight * evidence->information[pool] * (move_re * move_re + move_im * move_im);
        gain_information += information;
        delay_information += information * tilt * tilt;
        gain_gradient += weight * (evidence->re[pool] * move_re + evidence->im[pool] * move_im);
        delay_gradient +=
            weight * tilt * (evidence->im[pool] * move_re - evidence->re[pool] * move_im);
    }
    const float gain_variance = 1 / (1 / leak->gain_variance + gain_information);
    const float delay_variance = 1 / (1 / leak->delay_variance + delay_information);

    // A knob can be turned at any time, but a talker sways only while heard.
    leak->gain_variance = gj_smaller(QUICK_PRIOR, gain_variance * (1 + GAIN_FORGETTING) +
                                                      GAIN_DRIFT * (leading + 0.2F));
    leak->delay_variance = delay_variance + DELAY_DRIFT * leading;
    return gain_variance * gain_gradient + I * (delay_variance * delay_gradient);
}

static void learn_bands(struct gj_leak *leak, const struct evidence *evidence, float complex change,
                        float presence)
{
    const float pitch = (float)(pool_hz(leak) / DELAY_UNIT_HZ), trust = TRUST * presence;
    const float t_re = gj_clip(crealf(change), -LARGEST_STEP, LARGEST_STEP);
    const float t_im_per_pool = cimagf(change) * pitch;
    const int pools = (int)leak->grid.pools;
#pragma omp simd
    for (int pool = 0; pool < pools; pool++) {
        // Changes of gain and phase combine as (leak + t) / (1 + leak * t).
        const float re = leak->re[pool], im = leak->im[pool];
        const float t_im = gj_clip(t_im_per_pool * (float)pool, -LARGEST_STEP, LARGEST_STEP);
        const float below_re = 1 + re * t_re - im * t_im, below_im = re * t_im + im * t_re;
        const float inverse = 1 / (below_re * below_re + below_im * below_im);
        const float moved_re = ((re + t_re) * below_re + (im + t_im) * below_im) * inverse;
        const float moved_im = ((im + t_im) * below_re - (re + t_re) * below_im) * inverse;

        const float information = evidence->information[pool];
        const float variance = 1 / (1 / leak->variance[pool] + trust * information);
        const float step = trust * variance;
        const float new_re = moved_re + step * (evidence->re[pool] - information * (moved_re - re));
        const float new_im = moved_im + step * (evidence->im[pool] - information * (moved_im - im));
        const float shrink =
            LARGEST_LEAK / gj_larger(LARGEST_LEAK, sqrtf(new_re * new_re + new_im * new_im));
        leak->re[pool] = shrink * new_re;
        leak->im[pool] = shrink * new_im;
        leak->variance[pool] = variance + BAND_DRIFT * presence;
    }
}

void gj_leak_learn(struct gj_leak *leak, const struct gj_presence *presence,
                   struct gj_spectrum reference, const float *reference_power,
                   struct gj_spectrum voice)
{
    struct evidence evidence = {0};
    // Below this the frame is noise, which in an hour would add up to a false leak.
    const bool heard = presence->leading > 0.02F;
    if (heard) {
        const size_t bins = leak->grid.bins;
        leak->kernels->leak(&leak->frame, reference, reference_power, voice, bins);
        leak->bin_kernels->pool(evidence.information, leak->frame.information, bins);
        leak->bin_kernels->pool(evidence.re, leak->frame.gradient.re, bins);
        leak->bin_kernels->pool(evidence.im, leak->frame.gradient.im, bins);
    }
    const float complex change = learn_gain_and_delay(leak, &evidence, presence->leading);
    if (!heard)
        return;
    learn_bands(leak, &evidence, change, 0.95F * presence->alone + 0.05F * presence->leading);
    spread(leak);
}
