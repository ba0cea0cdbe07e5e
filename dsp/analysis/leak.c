#include "dsp/analysis/leak.h"

#include "dsp/base/scalar.h"

#include <string.h>
#include <sys/param.h>

#define CALIBRATION_STEP_HZ (8000.0 / GJ_CALIBRATION_POINTS)
#define SPEECH_TOP_HZ 7500
#define DELAY_UNIT_HZ 2000 // where the delay's change is measured

// Bins and frames overlap, and reverberation is not noise: each counts as this much of a sample.
#define TRUST 0.08F

#define BAND_PRIOR 0.004F
#define BAND_DRIFT 2.5e-6F
#define BAND_FORGETTING 1e-3F
#define QUICK_PRIOR 0.01F
#define GAIN_DRIFT 1e-6F
#define GAIN_FORGETTING 0.02F
#define DELAY_DRIFT 5e-7F
#define SAME_PLACE_S 40e-6F
#define NEW_PLACE_S 200e-6F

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

// The leak of microphones that differ only in gain.
static float leak_of_gains(float ratio)
{
    return (1 - ratio) / (1 + ratio);
}

void gj_leak_reset(struct gj_leak *leak, bool keep_gains)
{
    const float ratio = keep_gains ? gj_leak_gain_ratio(leak) : 1;
    for (size_t pool = 0; pool < leak->grid.pools; pool++) {
        leak->re[pool] = leak_of_gains(ratio);
        leak->im[pool] = 0;
        leak->variance[pool] = BAND_PRIOR;
    }
    leak->gain_variance = leak->delay_variance = QUICK_PRIOR;
    leak->delay_s = 0;
    leak->n_places = 0;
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
        .kernels = gj_spatial_kernels_for(gj_isa_best()),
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

struct pooled {
    float information[GJ_MOST_POOLS], re[GJ_MOST_POOLS], im[GJ_MOST_POOLS];
};

// A small change t of gain (real) or of phase (imaginary) moves the leak by t * (1 - leak²).
// Returns the change at DELAY_UNIT_HZ.
static float complex learn_gain_and_delay(struct gj_leak *leak, const struct pooled *evidence,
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

static void learn_bands(struct gj_leak *leak, const struct pooled *evidence, float complex change,
                        float presence)
{
    const float pitch = (float)(pool_hz(leak) / DELAY_UNIT_HZ), trust = TRUST * presence;
    const float t_re = gj_clip(crealf(change), -LARGEST_STEP, LARGEST_STEP);
    const float t_im_per_pool = cimagf(change) * pitch;
    leak->delay_s -= cimagf(change) / ((float)M_PI * DELAY_UNIT_HZ);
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

// Of the places that are remembered, the first that is near; or else their number.
static int find_place(const struct gj_leak *leak, double lead_s)
{
    int place = 0;
    while (place < leak->n_places && fabs(leak->places[place].lead_s - lead_s) > SAME_PLACE_S)
        place++;
    return place;
}

static void remember_place(struct gj_leak *leak, double lead_s)
{
    const int replaced = MIN(find_place(leak, lead_s), GJ_LEAK_PLACES - 1);
    memmove(leak->places + 1, leak->places, replaced * sizeof *leak->places);
    leak->n_places = MAX(leak->n_places, replaced + 1);
    leak->places->lead_s = (float)lead_s;
    memcpy(leak->places->re, leak->re, sizeof leak->re);
    memcpy(leak->places->im, leak->im, sizeof leak->im);
}

// Long waves reach both microphones alike from anywhere, so they show the microphones' own gains.
static void move_to_place(struct gj_leak *leak, double lead_s, float moved)
{
    const int place = find_place(leak, lead_s);
    const bool known = place < leak->n_places;
    const float gains = (leak->re[0] + leak->re[1]) / 2;
    for (size_t pool = 0; pool < leak->grid.pools; pool++) {
        leak->re[pool] = known ? leak->places[place].re[pool]
                               : leak->re[pool] + moved * (gains - leak->re[pool]);
        leak->im[pool] = known ? leak->places[place].im[pool] : (1 - moved) * leak->im[pool];
    }
    leak->delay_s = 0;
}

// Moves the talker's delay between the steering and the leak.
static void hand_over(struct gj_leak *leak, float delay_s)
{
    learn_bands(leak, &(struct pooled){0}, I * (delay_s * (float)M_PI * DELAY_UNIT_HZ), 0);
}

void gj_leak_follow_steering(struct gj_leak *leak, double from_s, double to_s)
{
    const float change_s = (float)(to_s - from_s);
    const float moved = gj_smaller(1, fabsf(change_s) / NEW_PLACE_S);
    if (fabsf(change_s) > SAME_PLACE_S) {
        const float taken_s = leak->delay_s;
        hand_over(leak, taken_s);
        remember_place(leak, from_s + taken_s);
        move_to_place(leak, to_s, moved);
    } else {
        hand_over(leak,
                  gj_clip(change_s, gj_smaller(0, leak->delay_s), gj_larger(0, leak->delay_s)));
    }
    spread(leak);

    // From another place the room and the microphones colour the talker in other ways.
    for (size_t pool = 0; pool < leak->grid.pools; pool++)
        leak->variance[pool] += moved * BAND_PRIOR;
    leak->gain_variance += moved * moved * QUICK_PRIOR;
    leak->delay_variance += moved * moved * QUICK_PRIOR / 10;
}

// Where the talker is faint, the noise would in an hour draw a band far away.
static void forget_bands(struct gj_leak *leak, float share)
{
    const float plain = leak_of_gains(gj_leak_gain_ratio(leak));
#pragma omp simd
    for (size_t pool = 0; pool < leak->grid.pools; pool++) {
        leak->re[pool] += share * (plain - leak->re[pool]);
        leak->im[pool] -= share * leak->im[pool];
    }
}

void gj_leak_learn(struct gj_leak *leak, const struct gj_leak_frame *frame)
{
    struct pooled evidence = {0};
    // Below this the frame is noise, which in an hour would add up to a false leak.
    const bool heard = frame->heard > 0.02F;
    if (heard) {
        const size_t bins = leak->grid.bins;
        leak->kernels->leak(&leak->frame, frame->reference, frame->reference_power, frame->voice,
                            frame->share, bins);
        leak->bin_kernels->pool(evidence.information, leak->frame.information, bins);
        leak->bin_kernels->pool(evidence.re, leak->frame.gradient.re, bins);
        leak->bin_kernels->pool(evidence.im, leak->frame.gradient.im, bins);
    }
    const float complex change = learn_gain_and_delay(leak, &evidence, frame->heard);
    if (!heard)
        return;
    learn_bands(leak, &evidence, change, frame->alone);
    forget_bands(leak, BAND_FORGETTING * frame->alone);
    spread(leak);
}
