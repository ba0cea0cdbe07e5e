#include "dsp/stages/make_up.h"

#include "dsp/base/scalar.h"
#include "dsp/kernels/bins.h"

#define KEEP 0.995F // 1.6 s
#define LEARNED_FRAMES 50
#define MOST_POWER_GAIN 6.0F

// The talker under the noise is cut hardest and cannot be seen. This multiple of the noise stands
// in for it.
#define HIDDEN 1.2F

// Frames count by their ratio of talker to noise, up to this, so one bang cannot outweigh a minute.
#define MOST_RATIO 50

// With nobody speaking, this brings the gain back to 1.
#define IDLE_SHARE 0.003F

void gj_make_up_learn(struct gj_make_up *make_up, const struct gj_wiener *wiener, float absent)
{
    const float share = wiener->loudness / (wiener->loudness + wiener->noisiness + GJ_TINY_POWER);
    // Until the noise has been learned, it looks like a talker.
    const float learned = wiener->evidence / (wiener->evidence + LEARNED_FRAMES);
    const float present = learned * share * (1 - absent * (1 - share));
#pragma omp simd
    for (int band = 0; band < wiener->n_bands; band++) {
        const float ratio = wiener->voice[band] / (wiener->noise[band] + GJ_TINY_POWER);
        const float talker = present * (gj_clip(ratio - 1, 0, MOST_RATIO) + HIDDEN);
        const float cut = wiener->cut[band];
        make_up->offered[band] = KEEP * make_up->offered[band] + talker + IDLE_SHARE;
        make_up->passed[band] = KEEP * make_up->passed[band] + cut * cut * talker + IDLE_SHARE;
    }
}

void gj_make_up_apply(const struct gj_make_up *make_up, const struct gj_wiener *wiener,
                      float *gains)
{
#pragma omp simd
    for (int band = 0; band < wiener->n_bands; band++) {
        const float lost =
            (make_up->offered[band] + GJ_TINY_POWER) / (make_up->passed[band] + GJ_TINY_POWER);
        const float gain = sqrtf(gj_smaller(lost, MOST_POWER_GAIN));
        // A band that holds only noise must not end up louder than it came in.
        const float sure =
            wiener->talker[band] / (wiener->talker[band] + 2 * wiener->noise[band] + GJ_TINY_POWER);
        gains[band] = gj_smaller(wiener->cut[band] * gain, 1 + (gain - 1) * sure * sure);
    }
}
