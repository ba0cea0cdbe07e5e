#include "dsp/post/wiener.h"

#include "dsp/kernels/bins.h"
#include "dsp/scalar.h"

#define FIRST_MULTIPLE 0.05F
#define LEAST_MULTIPLE 1e-7F
#define MOST_MULTIPLE 12.0F
#define LEARNING_RATE 0.016F

#define CAUTION 1.25F // of the predicted noise
#define PAST_SHARE 0.6F
#define MAKE_UP_RATE 0.005F
#define MOST_MAKE_UP 2.0F // in power
#define RELEASE 0.8F

// Noise this far below the talker cannot be heard, and moving a gain for it would bend the talker.
#define MASKED 1.5e-4F

enum { SPARED_NEIGHBOURS = 2 };

void gj_wiener_reset(struct gj_wiener *wiener, int n_bands, float floor)
{
    *wiener = (struct gj_wiener){.n_bands = n_bands, .floor = floor};
    for (int band = 0; band < n_bands; band++) {
        wiener->multiple[band] = FIRST_MULTIPLE;
        wiener->cut[band] = wiener->gain[band] = 1;
    }
}

void gj_wiener_relearn(struct gj_wiener *wiener)
{
    wiener->evidence = 0;
}

void gj_wiener_spare(struct gj_wiener *wiener, int band)
{
    for (int near = band - SPARED_NEIGHBOURS; near <= band + SPARED_NEIGHBOURS; near++)
        if (near >= 0 && near < wiener->n_bands)
            wiener->cut[near] = wiener->gain[near] = 1;
}

// What a canceller leaves is mostly reverberation, which outlasts the reference.
static inline float predicted_noise(const struct gj_wiener *wiener, int band)
{
    return wiener->multiple[band] * (wiener->reference[band] + 0.6F * wiener->echo[band]) +
           GJ_TINY_POWER;
}

void gj_wiener_learn(struct gj_wiener *wiener, float absent)
{
    wiener->evidence = gj_smaller(wiener->evidence + absent, 1e4F);
    const float rate = LEARNING_RATE + 1 / (0.3F * wiener->evidence + 5);
    // A talker can only add to the voice, so too little there is news at any time.
    const float rise = rate * absent, fall = rate * (0.3F + 0.7F * absent);
    const float present = MAKE_UP_RATE * (1 - absent);
#pragma omp simd
    for (int band = 0; band < wiener->n_bands; band++) {
        const float noise = predicted_noise(wiener, band);
        const float voice = wiener->voice[band] + GJ_TINY_POWER;
        const float error = (voice - noise) / (voice + noise);
        const float multiple = wiener->multiple[band] * (1 + error * (error > 0 ? rise : fall));
        wiener->multiple[band] = gj_clip(multiple, LEAST_MULTIPLE, MOST_MULTIPLE);

        const float talker = gj_larger(0, voice - noise), cut = wiener->cut[band];
        wiener->offered[band] += present * (talker - wiener->offered[band]);
        wiener->passed[band] += present * (cut * cut * talker - wiener->passed[band]);
    }
}

void gj_wiener_listen(struct gj_wiener *wiener, const float *voice, const float *reference)
{
    const int n_bands = wiener->n_bands;
    const float masked = MASKED * wiener->loudness;
    float padded[GJ_WIENER_BANDS + 2] = {0}, *raw = padded + 1;
    float loudness = 0;
#pragma omp simd reduction(+ : loudness)
    for (int band = 0; band < n_bands; band++) {
        wiener->voice[band] += 0.75F * (voice[band] - wiener->voice[band]);
        wiener->reference[band] += 0.7F * (reference[band] - wiener->reference[band]);
        wiener->echo[band] += 0.18F * (reference[band] - wiener->echo[band]);

        const float predicted = CAUTION * predicted_noise(wiener, band);
        const float noise = predicted * (predicted / (predicted + masked));
        const float talker = PAST_SHARE * wiener->talker[band] +
                             (1 - PAST_SHARE) * gj_larger(0, voice[band] - noise);
        raw[band] = (talker + GJ_TINY_POWER) / (talker + GJ_TINY_POWER + noise);
        wiener->talker[band] = raw[band] * raw[band] * voice[band];
        loudness += wiener->talker[band];
    }
    wiener->loudness = gj_larger(loudness, 0.5F * wiener->loudness);

    // Lone peaks in the gain are heard as musical noise, so neighbours are averaged and a gain
    // falls slowly.
    raw[-1] = raw[0];
    raw[n_bands] = raw[n_bands - 1];
#pragma omp simd
    for (int band = 0; band < n_bands; band++) {
        const float gain = (raw[band - 1] + raw[band] + raw[band + 1]) / 3;
        wiener->cut[band] =
            gj_larger(wiener->floor + (1 - wiener->floor) * gain, RELEASE * wiener->cut[band]);
        const float lost =
            (wiener->offered[band] + GJ_TINY_POWER) / (wiener->passed[band] + GJ_TINY_POWER);
        wiener->gain[band] = wiener->cut[band] * sqrtf(gj_clip(lost, 1, MOST_MAKE_UP));
    }
}
