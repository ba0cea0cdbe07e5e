#include "dsp/stages/echo/correlator.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define KEEP 0.93F // a memory of a quarter of a second
#define MEAN_RATE 0.02F
#define QUIET_SHARE 0.02F
#define FLAT_SHARE 1e-3F

// The peak over the root mean square. Chance gives up to about 4, and a lone path 16.
#define CLEAR_CREST 5.5F

// The correlation is sampled at four times its highest frequency.
enum { BINS = GJ_CORRELATOR_BINS, POINTS_PER_HOP = 2 * BINS };

void gj_correlator_init(struct gj_correlator *correlator, struct gj_arena *arena,
                        const struct gj_grid *grid, double most_delay_s)
{
    const size_t lags = (size_t)(most_delay_s / grid->hop_s + 1.5);
    *correlator = (struct gj_correlator){
        .kernels = gj_echo_kernels_for(gj_isa_best()),
        .hop = grid->hop,
        .lags = lags < GJ_MOST_LAGS ? lags : GJ_MOST_LAGS,
        .mean = GJ_TAKE(arena, float, BINS),
    };
    gj_transform_init(&correlator->transform, arena, 2 * (size_t)POINTS_PER_HOP);
    for (size_t lag = 0; lag < correlator->lags; lag++) {
        correlator->past[lag] = gj_spectrum_take(arena, BINS);
        correlator->cross[lag] = gj_spectrum_take(arena, BINS);
    }
}

void gj_correlator_reset(struct gj_correlator *correlator)
{
    for (size_t lag = 0; lag < correlator->lags; lag++)
        gj_spectrum_clear(correlator->cross[lag], BINS);
    correlator->peak = (struct gj_correlation_peak){0};
}

static size_t place_of(const struct gj_correlator *correlator, size_t lag)
{
    return (correlator->frames + correlator->lags - lag) % correlator->lags;
}

float gj_correlator_level(const struct gj_correlator *correlator, size_t lag)
{
    return correlator->past_level[place_of(correlator, lag)];
}

// Bins far under their own mean, or under the other bins, count for less. The level is a mean of
// magnitudes, so that no one harmonic decides it.
void gj_correlator_take(struct gj_correlator *correlator, struct gj_spectrum frame)
{
    const struct gj_transform *transform = &correlator->transform;
    float power[BINS], inverse[BINS], total = 0, level = 0, *mean = correlator->mean;
    transform->kernels->power(power, frame, BINS);
    memset(power, 0, GJ_CORRELATOR_FIRST_BIN * sizeof *power);
    transform->kernels->follow(mean, power, MEAN_RATE, BINS);
#pragma omp simd reduction(+ : total, level)
    for (size_t k = 0; k < BINS; k++) {
        total += power[k];
        level += sqrtf(power[k]);
    }
    const float flat = FLAT_SHARE * total / BINS + GJ_TINY_POWER;
#pragma omp simd
    for (size_t k = 0; k < BINS; k++)
        inverse[k] = 1 / sqrtf(power[k] + QUIET_SHARE * mean[k] + flat);
    memset(inverse, 0, GJ_CORRELATOR_FIRST_BIN * sizeof *inverse);

    correlator->frames++;
    const size_t newest = place_of(correlator, 0);
    transform->array->multiply(correlator->past[newest].re, frame.re, inverse, BINS);
    transform->array->multiply(correlator->past[newest].im, frame.im, inverse, BINS);
    correlator->past_level[newest] = level;
}

// Within a little over half a hop of the lag.
static struct gj_correlation_peak peak_near(const struct gj_correlator *correlator, size_t lag)
{
    enum { SIZE = 2 * POINTS_PER_HOP, REACH = POINTS_PER_HOP * 5 / 8 };
    const struct gj_transform *transform = &correlator->transform;
    const float *points = gj_transform_inverse(transform, correlator->cross[lag], BINS);
    const float height = gj_larger(transform->array->peak(points, REACH),
                                   transform->array->peak(points + SIZE - REACH, REACH));
    if (!(height > 0))
        return (struct gj_correlation_peak){0};
    int at = -REACH;
    while (fabsf(points[(at + SIZE) % SIZE]) < height)
        at++;
    const float before = points[(at - 1 + SIZE) % SIZE], after = points[(at + 1 + SIZE) % SIZE];
    const float bend = before - 2 * points[(at + SIZE) % SIZE] + after;
    const float part = bend != 0 ? gj_clip(0.5F * (before - after) / bend, -0.5F, 0.5F) : 0;
    return (struct gj_correlation_peak){
        .lag = lag,
        .delay = ((double)lag + (at + (double)part) / POINTS_PER_HOP) * (double)correlator->hop,
        .height = height * SIZE * (1 - KEEP) / (2 * (BINS - GJ_CORRELATOR_FIRST_BIN)),
        .clear = height * SIZE > CLEAR_CREST * sqrtf(2 * correlator->energy[lag] + GJ_TINY_POWER),
    };
}

// Transforming every lag would cost too much. The fullest one, the last peak's and one in turn do.
static struct gj_correlation_peak highest_peak(const struct gj_correlator *correlator)
{
    size_t fullest = 0;
    for (size_t lag = 1; lag < correlator->lags; lag++)
        if (correlator->energy[lag] > correlator->energy[fullest])
            fullest = lag;
    const size_t last = (size_t)(fabs(correlator->peak.delay) / (double)correlator->hop + 0.5);
    const size_t others[] = {last < correlator->lags ? last : fullest, correlator->turn};
    struct gj_correlation_peak best = peak_near(correlator, fullest);
    for (size_t i = 0; i < 2; i++) {
        if (others[i] == fullest || (i > 0 && others[i] == others[0]))
            continue;
        const struct gj_correlation_peak other = peak_near(correlator, others[i]);
        if (other.height > best.height)
            best = other;
    }
    return best;
}

void gj_correlator_search(struct gj_correlator *correlator, const struct gj_correlator *other)
{
    const struct gj_spectrum present = other->past[place_of(other, 0)];
    for (size_t lag = 0; lag < correlator->lags; lag++)
        correlator->energy[lag] = correlator->kernels->accumulate(
            correlator->cross[lag], present, correlator->past[place_of(correlator, lag)], KEEP,
            BINS);
    correlator->turn = correlator->turn + 1 < correlator->lags ? correlator->turn + 1 : 0;
    struct gj_correlation_peak peak = highest_peak(correlator);
    const double point = (double)correlator->hop / POINTS_PER_HOP;
    peak.steady = peak.clear && fabs(peak.delay - correlator->peak.delay) < 2 * point;
    peak.rising = peak.height >= correlator->peak.height;
    correlator->peak = peak;
}
