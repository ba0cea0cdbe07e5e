#include "dsp/post/wiener.h"

#include "dsp/kernels/bins.h"
#include "dsp/scalar.h"

#define FIRST_MULTIPLE 0.05F
#define LEAST_MULTIPLE 1e-7F
#define MOST_MULTIPLE 12.0F
#define LEARNING_RATE 0.016F

#define CAUTION 0.9F // of the predicted noise
#define PAST_SHARE 0.5F
#define RELEASE 0.8F

// Noise this far below the talker cannot be heard, and moving a gain for it would bend the talker.
#define MASKED 1e-4F

void gj_wiener_reset(struct gj_wiener *wiener, int n_bands, float floor)
{
    *wiener = (struct gj_wiener){.n_bands = n_bands, .floor = floor};
    for (int band = 0; band < n_bands; band++) {
        wiener->multiple[band] = FIRST_MULTIPLE;
        wiener->gain[band] = 1;
    }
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
#pragma omp simd
    for (int band = 0; band < wiener->n_bands; band++) {
        const float noise = predicted_noise(wiener, band);
        const float voice = wiener->voice[band] + GJ_TINY_POWER;
        const float error = (voice - noise) / (voice + noise);
        const float multiple = wiener->multiple[band] * (1 + error * (error > 0 ? rise : fall));
        wiener->multiple[band] = gj_clip(multiple, LEAST_MULTIPLE, MOST_MULTIPLE);
    }
}

void gj_wiener_listen(struct gj_wiener *wiener, const float *voice, const float *reference)
{
    const int n_bands = wiener->n_bands;
    const float masked = MASKED * wiener->loudness;
    float padded[GJ_WIENER_BANDS + 2] = {0}, *raw = padded + 1;
    float loudness = 0, total = 0;
#pragma omp simd reduction(+ : loudness, total)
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
        total += raw[band];
    }
    wiener->loudness = gj_larger(loudness, 0.5F * wiener->loudness);

    // Lone peaks in the gain are heard as musical noise, so neighbours are averaged and a gain
    // falls slowly. The lift gives back what the average takes from the talker.
    raw[-1] = raw[0];
    raw[n_bands] = raw[n_bands - 1];
    const float lift = (1 + 0.3F * total / (float)n_bands) / 3;
#pragma omp simd
    for (int band = 0; band < n_bands; band++) {
        const float gain = gj_smaller(1, lift * (raw[band - 1] + raw[band] + raw[band + 1]));
        wiener->gain[band] =
            gj_larger(wiener->floor + (1 - wiener->floor) * gain, RELEASE * wiener->gain[band]);
    }
}
