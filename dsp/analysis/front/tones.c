#include "dsp/analysis/front/tones.h"

#include <math.h>

#define PROMINENCE 8 // over the bins just beyond a tone's reach
#define WIDEST_RADIANS 0.5F

// Longer than a rival's vowel stays in one bin.
enum { STEADY_AGE = 20, OLDEST = 40, SKIRT = GJ_TONE_REACH + 1 };

void gj_tones_init(struct gj_tones *tones, struct gj_arena *arena, const struct gj_gcc *gcc)
{
    *tones = (struct gj_tones){.age = GJ_TAKE(arena, unsigned char, gcc->bins)};
}

void gj_tones_find(struct gj_tones *tones, const struct gj_grid *grid, const struct gj_gcc *gcc,
                   float front_s)
{
    const float *power = gcc->frame.background;
    const float radians_per_bin = (float)(2 * M_PI * grid->bin_hz) * front_s;
    tones->count = 0;
    for (size_t k = SKIRT; k + SKIRT < gcc->bins; k++) {
        const bool peak = 2 * power[k] > PROMINENCE * (power[k - SKIRT] + power[k + SKIRT]);
        if (!peak && tones->age[k] == 0)
            continue;
        if (peak && gcc->frame.cosine[k] > cosf(fminf(radians_per_bin * (float)k, WIDEST_RADIANS)))
            tones->age[k] += tones->age[k] < OLDEST;
        else
            tones->age[k] /= 2;
        const bool top = power[k] >= power[k - 1] && power[k] >= power[k + 1];
        if (top && tones->age[k] >= STEADY_AGE && tones->count < GJ_MOST_TONES)
            tones->bins[tones->count++] = k;
    }
}
