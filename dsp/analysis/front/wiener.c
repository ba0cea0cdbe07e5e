#include "dsp/analysis/front/wiener.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/bins.h"

#define FIRST_MULTIPLE 0.05F
#define LEAST_MULTIPLE 1e-7F
#define MOST_MULTIPLE 40.0F
#define LEARNING_RATE 0.016F

#define ECHO_SHARE 0.6F
#define PAST_SHARE 0.75F // the last frame's talker, in this frame's estimate
#define RELEASE 0.8F

// Noise this far below the talker cannot be heard, and moving a gain for it would bend the talker.
#define MASKED 1.5e-4F

void gj_wiener_reset(struct gj_wiener *wiener, float floor)
{
    *wiener = (struct gj_wiener){.floor = floor};
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        wiener->multiple[band] = FIRST_MULTIPLE;
        wiener->cut[band] = 1;
    }
}

// The noise is overestimated, and more so where the canceller has done little: in a diffuse field
// the reference follows the noise in the voice only loosely.
static inline float overestimation(float multiple)
{
    return 1.25F + 0.8F * multiple / (multiple + 0.5F);
}

void gj_wiener_listen(struct gj_wiener *wiener, const float *voice, const float *reference)
{
    const float masked = MASKED * wiener->masking + GJ_TINY_POWER;
    float loudness = 0, noisiness = 0;
#pragma omp simd reduction(+ : loudness, noisiness)
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        wiener->voice[band] = voice[band];
        wiener->recent_voice[band] += 0.75F * (voice[band] - wiener->recent_voice[band]);
        wiener->reference[band] += 0.7F * (reference[band] - wiener->reference[band]);
        // What a canceller leaves is mostly reverberation, which outlasts the reference.
        wiener->echo[band] += 0.18F * (reference[band] - wiener->echo[band]);
        wiener->noise[band] =
            wiener->multiple[band] * (wiener->reference[band] + ECHO_SHARE * wiener->echo[band]);

        const float overestimate = overestimation(wiener->multiple[band]) * wiener->noise[band];
        const float noise = overestimate * (overestimate / (overestimate + masked));
        const float talker = PAST_SHARE * wiener->talker[band] +
                             (1 - PAST_SHARE) * gj_larger(0, voice[band] - noise) + GJ_TINY_POWER;
        const float gain = talker / (talker + noise);
        wiener->raw[band + 1] = gain;
        wiener->talker[band] = gain * gain * voice[band];
        loudness += wiener->talker[band];
        noisiness += noise;
    }
    wiener->loudness = loudness;
    wiener->noisiness = noisiness;
    wiener->masking = gj_larger(loudness, 0.5F * wiener->masking);
}

void gj_wiener_learn(struct gj_wiener *wiener, float absent)
{
    wiener->evidence = gj_smaller(wiener->evidence + absent, 1e4F);
    const float rate = LEARNING_RATE + 1 / (0.2F * wiener->evidence + 4);
    // A talker can only add to the voice, so too little there is news at any time.
    const float rise = rate * absent, fall = rate * (0.3F + 0.7F * absent);
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float voice = wiener->recent_voice[band], noise = wiener->noise[band];
        const float error = (voice - noise) / (voice + noise + GJ_TINY_POWER);
        const float multiple = wiener->multiple[band] * (1 + error * (error > 0 ? rise : fall));
        wiener->multiple[band] = gj_clip(multiple, LEAST_MULTIPLE, MOST_MULTIPLE);
    }
}

// Lone peaks in a gain are heard as musical noise, so neighbours are averaged and it falls slowly.
void gj_wiener_decide(struct gj_wiener *wiener)
{
    float *raw = wiener->raw;
    raw[0] = raw[1];
    raw[GJ_MASK_BANDS + 1] = raw[GJ_MASK_BANDS];
    const float floor = wiener->floor;
#pragma omp simd
    for (int band = 0; band < GJ_MASK_BANDS; band++) {
        const float gain = (raw[band] + raw[band + 1] + raw[band + 2]) / 3;
        wiener->cut[band] = gj_larger(floor + (1 - floor) * gain, RELEASE * wiener->cut[band]);
    }
}
