#include "dsp/post/make_up.h"

#include "dsp/kernels/bins.h"
#include "dsp/scalar.h"

#define RATE 0.008F // a second or two of speech
#define LEARNED_FRAMES 50
#define MOST_POWER_GAIN 6.0F

// The talker under the noise is cut hardest and cannot be seen. This multiple of the noise stands
// in for it.
#define HIDDEN 1.5F

// With nobody speaking, these bring the gain slowly back to 1.
#define IDLE_RATE 0.05F
#define IDLE_SHARE 0.004F

void gj_make_up_learn(struct gj_make_up *make_up, const struct gj_wiener *wiener, float absent)
{
    // Loud frames count for more, but not by their power, or one bang would outweigh a minute.
    const float total = wiener->loudness + wiener->noisiness + GJ_TINY_POWER;
    const float scale = RATE / powf(total, 0.65F), share = wiener->loudness / total;
    // Until the noise has been learned, it looks like a talker.
    const float learned = wiener->evidence / (wiener->evidence + LEARNED_FRAMES);
    const float present = learned * share * (1 - absent * (1 - share)),
                keep = 1 - RATE * (present + IDLE_RATE);
#pragma omp simd
    for (int band = 0; band < wiener->n_bands; band++) {
        const float noise = wiener->noise[band];
        const float talker = present * (gj_larger(0, wiener->voice[band] - noise) + HIDDEN * noise);
        const float idle = IDLE_SHARE * noise, cut = wiener->cut[band];
        make_up->offered[band] = keep * make_up->offered[band] + scale * (talker + idle);
        make_up->passed[band] = keep * make_up->passed[band] + scale * (cut * cut * talker + idle);
    }
}

void gj_make_up_apply(const struct gj_make_up *make_up, const struct gj_wiener *wiener,
                      float *gains)
{
#pragma omp simd
    for (int band = 0; band < wiener->n_bands; band++) {
        const float lost =
            (make_up->offered[band] + GJ_TINY_POWER) / (make_up->passed[band] + GJ_TINY_POWER);
        gains[band] = wiener->cut[band] * sqrtf(gj_smaller(lost, MOST_POWER_GAIN));
    }
}
