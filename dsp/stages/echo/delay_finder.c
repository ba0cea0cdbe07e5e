#include "dsp/stages/echo/delay_finder.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define KEEP 0.93F // a memory of a quarter of a second
#define MEAN_RATE 0.02F
#define QUIET_SHARE 0.02F
#define FLAT_SHARE 1e-3F
#define GAIN_RISE 1.1F

// The peak over the root mean square. Chance gives up to about 4, and a lone path 16.
#define CLEAR_CREST 5.5F
enum { AGREED_HOPS = 4 };

// The correlation is sampled at four times its highest frequency.
enum { POINTS_PER_HOP = 2 * GJ_FINDER_BINS };

void gj_delay_finder_init(struct gj_delay_finder *finder, struct gj_arena *arena,
                          const struct gj_grid *grid)
{
    const size_t lags = (size_t)(GJ_MOST_ECHO_DELAY_S / grid->hop_s + 1.5);
    *finder = (struct gj_delay_finder){
        .kernels = gj_echo_kernels_for(gj_isa_best()),
        .grid = *grid,
        .lags = lags < GJ_MOST_FINDER_LAGS ? lags : GJ_MOST_FINDER_LAGS,
        .mean = {GJ_TAKE(arena, float, GJ_FINDER_BINS), GJ_TAKE(arena, float, GJ_FINDER_BINS)},
        .heard = gj_spectrum_take(arena, GJ_FINDER_BINS),
    };
    gj_transform_init(&finder->transform, arena, 2 * (size_t)POINTS_PER_HOP);
    for (size_t lag = 0; lag < GJ_MOST_FINDER_LAGS; lag++) {
        finder->past[lag] = gj_spectrum_take(arena, GJ_FINDER_BINS);
        finder->cross[lag] = gj_spectrum_take(arena, GJ_FINDER_BINS);
    }
}

void gj_delay_finder_reset(struct gj_delay_finder *finder)
{
    for (size_t lag = 0; lag < finder->lags; lag++)
        gj_spectrum_clear(finder->cross[lag], GJ_FINDER_BINS);
    finder->agreed = 0;
    finder->found = false;
}

// Bins far under their own mean, or under the other bins, count for less. Returns the frame's
// level, as a mean of magnitudes so that no one harmonic decides it.
static float whiten(const struct gj_delay_finder *finder, struct gj_spectrum to,
                    struct gj_spectrum from, float *mean)
{
    float power[GJ_FINDER_BINS], inverse[GJ_FINDER_BINS], total = 0, level = 0;
    finder->transform.kernels->power(power, from, GJ_FINDER_BINS);
    memset(power, 0, GJ_FINDER_FIRST_BIN * sizeof *power);
    finder->transform.kernels->follow(mean, power, MEAN_RATE, GJ_FINDER_BINS);
#pragma omp simd reduction(+ : total, level)
    for (size_t k = 0; k < GJ_FINDER_BINS; k++) {
        total += power[k];
        level += sqrtf(power[k]);
    }
    const float flat = FLAT_SHARE * total / GJ_FINDER_BINS + GJ_TINY_POWER;
#pragma omp simd
    for (size_t k = 0; k < GJ_FINDER_BINS; k++)
        inverse[k] = 1 / sqrtf(power[k] + QUIET_SHARE * mean[k] + flat);
    memset(inverse, 0, GJ_FINDER_FIRST_BIN * sizeof *inverse);
    finder->transform.array->multiply(to.re, from.re, inverse, GJ_FINDER_BINS);
    finder->transform.array->multiply(to.im, from.im, inverse, GJ_FINDER_BINS);
    return level;
}

struct peak {
    size_t lag;
    float height, crest;
    double delay;
};

// Within a little over half a hop of the lag.
static struct peak peak_near(const struct gj_delay_finder *finder, size_t lag)
{
    enum { SIZE = 2 * POINTS_PER_HOP, REACH = POINTS_PER_HOP * 5 / 8 };
    const struct gj_transform *transform = &finder->transform;
    const float *points = gj_transform_inverse(transform, finder->cross[lag], GJ_FINDER_BINS);
    const float height = gj_larger(transform->array->peak(points, REACH),
                                   transform->array->peak(points + SIZE - REACH, REACH));
    if (!(height > 0))
        return (struct peak){0};
    int at = -REACH;
    while (fabsf(points[(at + SIZE) % SIZE]) < height)
        at++;
    const float before = points[(at - 1 + SIZE) % SIZE], after = points[(at + 1 + SIZE) % SIZE];
    const float bend = before - 2 * points[(at + SIZE) % SIZE] + after;
    const float part = bend != 0 ? gj_clip(0.5F * (before - after) / bend, -0.5F, 0.5F) : 0;
    return (struct peak){
        .lag = lag,
        .height = height,
        .crest = height * SIZE / sqrtf(2 * finder->energy[lag] + GJ_TINY_POWER),
        .delay = ((double)lag + (at + (double)part) / POINTS_PER_HOP) * (double)finder->grid.hop,
    };
}

// Transforming every lag would cost too much. The fullest one, the last peak's and one in turn do.
static struct peak highest_peak(const struct gj_delay_finder *finder)
{
    size_t fullest = 0;
    for (size_t lag = 1; lag < finder->lags; lag++)
        if (finder->energy[lag] > finder->energy[fullest])
            fullest = lag;
    const size_t last = (size_t)(fabs(finder->delay) / (double)finder->grid.hop + 0.5);
    const size_t others[] = {last < finder->lags ? last : fullest, finder->turn};
    struct peak best = peak_near(finder, fullest);
    for (size_t i = 0; i < 2; i++) {
        if (others[i] == fullest)
            continue;
        const struct peak other = peak_near(finder, others[i]);
        if (other.height > best.height)
            best = other;
    }
    return best;
}

static size_t place_of(const struct gj_delay_finder *finder, size_t lag)
{
    return (finder->frames + GJ_MOST_FINDER_LAGS - lag) % GJ_MOST_FINDER_LAGS;
}

void gj_delay_finder_take(struct gj_delay_finder *finder, struct gj_spectrum feed)
{
    const size_t newest = ++finder->frames % GJ_MOST_FINDER_LAGS;
    finder->past_level[newest] = whiten(finder, finder->past[newest], feed, finder->mean[0]);
    finder->found = false;
}

void gj_delay_finder_search(struct gj_delay_finder *finder, struct gj_spectrum heard)
{
    const size_t lags = finder->lags;
    const float level = whiten(finder, finder->heard, heard, finder->mean[1]);
    if (finder->searched_frame + 1 != finder->frames)
        gj_delay_finder_reset(finder);
    finder->searched_frame = finder->frames;
    for (size_t lag = 0; lag < lags; lag++)
        finder->energy[lag] =
            finder->kernels->accumulate(finder->cross[lag], finder->heard,
                                        finder->past[place_of(finder, lag)], KEEP, GJ_FINDER_BINS);

    finder->turn = finder->turn + 1 < lags ? finder->turn + 1 : 0;
    const struct peak peak = highest_peak(finder);
    const double point = (double)finder->grid.hop / POINTS_PER_HOP;
    const bool steady = fabs(peak.delay - finder->delay) < 2 * point;
    // A peak that only lingers from before is no news.
    const bool rising = peak.height >= finder->height;
    const float fed = finder->past_level[place_of(finder, peak.lag)];
    if (!steady || peak.crest < CLEAR_CREST || peak.delay < -2 * point) {
        finder->agreed = 0;
    } else if (rising && fed > 0) {
        // A talker adds to what is heard, so the least ratio is the truest.
        const float ratio = level / fed;
        finder->gain = finder->agreed ? gj_smaller(GAIN_RISE * finder->gain, ratio) : ratio;
        finder->agreed += finder->agreed < AGREED_HOPS;
    }
    finder->found = rising && finder->agreed >= AGREED_HOPS;
    finder->delay = peak.delay;
    finder->height = peak.height;
}
