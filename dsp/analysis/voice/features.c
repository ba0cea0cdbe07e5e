// Any change here calls for training the network again.
#include "dsp/analysis/voice/features.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define LEAD_S 0.004 // of the microphones over the output, where the delay allows
#define RANGE 1e-8F  // of a frame's power: a band below this share of it counts as empty

#define FLOOR_RISE 0.003F // bels a frame
#define ECHO_DECAY 0.85F

enum { MEAN_FRAMES = 125, SETTLING_FRAMES = 8 };

// Bins up to 3 kHz, and periods from 1.5 to 14 ms.
enum { PITCH_BINS = 96, SHORTEST_LAG = 12, LONGEST_LAG = 112 };

typedef float band_values[GJ_MASK_BANDS];

void gj_voice_features_init(struct gj_voice_features *features, struct gj_arena *arena,
                            const struct gj_grid *grid)
{
    *features = (struct gj_voice_features){.grid = *grid};
    gj_framer_init(&features->frame, arena, grid->rate, 2 * grid->hop, grid->hop / 4);
    gj_framer_init(&features->onset, arena, grid->rate, grid->hop / 2, grid->hop / 8);
    gj_transform_init(&features->pitch, arena, GJ_PITCH_LAGS);
    features->sum = gj_spectrum_take(arena, features->frame.bank.bins);
    features->scratch = gj_spectrum_take(arena, features->frame.bank.bins);
}

static float total_of(const band_values values)
{
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (int band = 0; band < GJ_MASK_BANDS; band++)
        total += values[band];
    return total;
}

static void to_bels(const struct gj_voice_features *features, band_values levels,
                    const band_values powers, float least)
{
    features->frame.bank.kernels->logarithm(levels, powers, least, (float)M_LOG10E, GJ_MASK_BANDS);
}

static void compare(struct gj_voice_features *features, enum gj_band_feature feature,
                    const band_values level, const band_values against)
{
    features->frame.bank.kernels->contrast(features->inputs.bands[feature], level, against,
                                           GJ_FEATURE_LIMIT, GJ_MASK_BANDS);
}

// The period, in lags, at which the ripple in the output's spectrum repeats best.
static float find_pitch(struct gj_voice_features *features)
{
    const struct gj_bin_kernels *kernels = features->pitch.kernels;
    const struct gj_array_kernels *array = features->pitch.array;
    const struct gj_spectrum ripple = features->scratch;
    float pools[PITCH_BINS / GJ_POOL_BINS + 1];
    features->frame.bank.kernels->fourth_root(ripple.re, features->frame.power, PITCH_BINS);
    kernels->pool(pools, ripple.re, PITCH_BINS);
    kernels->spread(ripple.im, pools, PITCH_BINS);
    array->add_scaled(ripple.re, ripple.im, -1.0F / GJ_POOL_BINS, PITCH_BINS);
    memset(ripple.im, 0, PITCH_BINS * sizeof(float));
    const float size = sqrtf(array->dot(ripple.re, ripple.re, PITCH_BINS) + GJ_TINY_POWER);
    array->scale(ripple.re, ripple.re, 30 / size, PITCH_BINS);

    float *fit = features->periodicity;
    kernels->follow(fit, gj_transform_inverse(&features->pitch, ripple, PITCH_BINS), 0.6F,
                    GJ_PITCH_LAGS / 2);
    int best = SHORTEST_LAG;
    for (int lag = SHORTEST_LAG; lag <= LONGEST_LAG; lag++)
        best = fit[lag] > fit[best] ? lag : best;
    const float period = (float)best + gj_peak_offset(fit[best - 1], fit[best], fit[best + 1]);
    features->inputs.frame[GJ_PITCH_STRENGTH] = 2 * fit[best] - 1;
    features->inputs.frame[GJ_PITCH_OCTAVES] = log2f(period / 48);
    return period;
}

// While the framer holds the output.
static void take_harmonicity(struct gj_voice_features *features)
{
    const struct gj_filterbank *bank = &features->frame.bank;
    float *comb = features->scratch.re, *fit = features->inputs.bands[GJ_HARMONICITY];
    bank->kernels->cosine(comb, 0, find_pitch(features) / GJ_PITCH_LAGS, bank->bins);
    features->pitch.array->multiply(comb, comb, features->frame.power, bank->bins);
    gj_filterbank_gather(bank, fit, comb);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++)
        fit[band] *= 2 / (features->output_power[band] + GJ_TINY_POWER);
}

static void take_reference(struct gj_voice_features *features, const struct gj_history *history,
                           size_t lag, band_values reference)
{
    const struct gj_filterbank *bank = &features->frame.bank;
    float *re = features->inputs.bands[GJ_COHERENCE_RE];
    float *im = features->inputs.bands[GJ_COHERENCE_IM];
    if (!history) {
        memset(reference, 0, sizeof(band_values));
        memset(re, 0, sizeof(band_values));
        memset(im, 0, sizeof(band_values));
        return;
    }
    gj_framer_run(&features->frame, history, lag, reference);
    bank->kernels->cross(features->scratch, features->frame.spectrum, features->sum, bank->bins);
    gj_filterbank_gather(bank, re, features->scratch.re);
    gj_filterbank_gather(bank, im, features->scratch.im);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float scale = 3 / (features->sum_power[band] + reference[band] + GJ_TINY_POWER);
        re[band] *= scale;
        im[band] *= scale;
    }
}

static void take_onset(struct gj_voice_features *features, enum gj_band_feature feature,
                       const struct gj_history *history, size_t lag, const band_values level,
                       float least)
{
    band_values onset;
    gj_framer_run(&features->onset, history, lag, onset);
    to_bels(features, onset, onset, least);
    compare(features, feature, onset, level);
}

// Shifted and clipped so that no echo reads 0.
static void take_echo(struct gj_voice_features *features, const struct gj_history *echo, size_t lag,
                      const band_values output, float least)
{
    float *now = features->inputs.bands[GJ_ECHO_OVER_OUTPUT];
    float *tail = features->inputs.bands[GJ_ECHO_TAIL_OVER_OUTPUT];
    features->inputs.frame[GJ_ECHO_PRESENT] = echo != NULL;
    if (!echo) {
        memset(now, 0, sizeof(band_values));
        memset(tail, 0, sizeof(band_values));
        memset(features->echo_tail, 0, sizeof(band_values));
        return;
    }
    gj_framer_run(&features->frame, echo, lag, now);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++)
        features->echo_tail[band] = gj_larger(now[band], ECHO_DECAY * features->echo_tail[band]);
    to_bels(features, now, now, 1e-3F * least);
    to_bels(features, tail, features->echo_tail, 1e-3F * least);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        now[band] = gj_clip(0.8F * (now[band] - output[band] + 1.5F), 0, GJ_FEATURE_LIMIT);
        tail[band] = gj_clip(0.8F * (tail[band] - output[band] + 1.5F), 0, GJ_FEATURE_LIMIT);
    }
}

// The bounds let a mean catch up at once with a sound that starts out of silence.
static void follow_levels(struct gj_voice_features *features, const band_values output,
                          const band_values reference)
{
    const bool settling = features->frames < SETTLING_FRAMES;
    features->frames += features->frames < MEAN_FRAMES;
    const float rate = settling ? 1 : 1 / (float)features->frames, quick = settling ? 1 : 0.15F;
    const float rise = settling ? 100 : FLOOR_RISE;
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        float mean = features->output_mean[band], other = features->reference_mean[band];
        mean = gj_larger(mean + rate * (output[band] - mean), output[band] - GJ_FEATURE_LIMIT);
        other =
            gj_larger(other + rate * (reference[band] - other), reference[band] - GJ_FEATURE_LIMIT);
        const float recent =
            features->output_recent[band] + quick * (output[band] - features->output_recent[band]);
        features->output_floor[band] =
            gj_larger(gj_smaller(recent, features->output_floor[band] + rise), mean - 3);
        features->output_mean[band] = mean;
        features->reference_mean[band] = other;
        features->output_recent[band] = recent;
    }
}

void gj_voice_features_take(struct gj_voice_features *features, const struct gj_signals *signals,
                            bool keep_every_voice)
{
    const size_t lead = gj_grid_frames(&features->grid, LEAD_S) + signals->blocker;
    const size_t wait = signals->canceller > lead ? signals->canceller - lead : 0;
    const size_t sum_lag = wait + signals->blocker;
    band_values output, sum, reference, overall;

    gj_framer_run(&features->frame, signals->guarded, 0, features->output_power);
    take_harmonicity(features);
    gj_framer_run(&features->frame, signals->sum, sum_lag, features->sum_power);
    gj_spectrum_copy(features->sum, features->frame.spectrum, features->frame.bank.bins);
    take_reference(features, signals->reference, wait, reference);

    const float power = total_of(features->sum_power) + total_of(features->output_power);
    const float least = RANGE * power + GJ_TINY_POWER;
    to_bels(features, output, features->output_power, least);
    to_bels(features, sum, features->sum_power, least);
    to_bels(features, reference, reference, least);
    // After digital silence it starts again, as at the first frame.
    if (power < GJ_TINY_POWER)
        features->frames = 0;
    follow_levels(features, output, reference);
    const float mean = total_of(features->output_mean) / GJ_MASK_BANDS;
    for (int band = 0; band < GJ_MASK_BANDS; band++)
        overall[band] = mean;

    compare(features, GJ_OUTPUT_OVER_MEAN, output, features->output_mean);
    compare(features, GJ_MEAN_OVER_OTHERS, features->output_mean, overall);
    compare(features, GJ_OUTPUT_OVER_FLOOR, output, features->output_floor);
    compare(features, GJ_SUM_OVER_OUTPUT, sum, output);
    compare(features, GJ_LAST_SUM_OVER_OUTPUT, features->frames > 1 ? features->last_sum : sum,
            output);
    compare(features, GJ_REFERENCE_OVER_SUM, reference, sum);
    compare(features, GJ_REFERENCE_OVER_MEAN, reference, features->reference_mean);
    take_onset(features, GJ_OUTPUT_ONSET, signals->guarded, 0, output, least);
    take_onset(features, GJ_SUM_ONSET, signals->sum, wait, sum, least);
    take_echo(features, signals->echo, wait, output, least);
    memcpy(features->last_sum, sum, sizeof sum);
    features->inputs.frame[GJ_KEEP_EVERY_VOICE] = keep_every_voice;
}
