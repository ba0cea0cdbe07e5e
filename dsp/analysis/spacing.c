#include "dsp/analysis/spacing.h"

#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#include <string.h>

#define UNKNOWN_M 0.11F
#define LEAST_M 0.03F
#define MOST_M 0.3F
#define MEMORY_FRAMES 300

// A head between the microphones makes them disagree as if they were much further apart.
#define MOST_DIFFUSE_M 0.2F

// In a room's tail the mean cosine falls to one half at this over the spacing.
#define HALF_AGREEMENT_HZ_M 88

// Between these a diffuse sound hardly agrees at any spacing, so what does is direct. The bass has
// less of that, since a voice beams less there and a room rings more.
#define TREBLE_HZ 2000
#define TOP_HZ 6000
#define DIRECT_SHARE 0.65F

// A source seldom stands quite in line with the microphones.
#define WIDEST_SINE 0.88F

#define LEADING 0.3F // the height of a peak

// Ratios of powers.
#define DYING 0.35F
#define ABOVE_FLOOR 4
#define FLOOR_RISE 1.01F
enum { SETTLING_HOPS = 10 };

void gj_spacing_init(struct gj_spacing *spacing, struct gj_arena *arena, const struct gj_grid *grid,
                     float prior_m)
{
    spacing->grid = *grid;
    spacing->bins = gj_grid_bin(grid, TOP_HZ);
    float **const arrays[] = {&spacing->power, &spacing->recent, &spacing->floor, &spacing->cosines,
                              &spacing->counts};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        *arrays[i] = GJ_TAKE(arena, float, spacing->bins);
    if (!arena->failed)
        gj_spacing_reset(spacing, prior_m);
}

void gj_spacing_reset(struct gj_spacing *spacing, float prior_m)
{
    spacing->learned = prior_m > 0;
    spacing->prior_m = prior_m > 0 ? gj_clip(prior_m, LEAST_M, MOST_M) : UNKNOWN_M;
    spacing->metres = spacing->prior_m;
    spacing->seen_m = spacing->treble_fit = spacing->treble_count = 0;
    memset(spacing->cosines, 0, spacing->bins * sizeof(float));
    memset(spacing->counts, 0, spacing->bins * sizeof(float));
}

float gj_spacing_learned_m(const struct gj_spacing *spacing)
{
    return spacing->learned ? spacing->metres : 0;
}

// Counts bins while the lowest agreement so far is above one half, and softly, to be steady. The
// prior stands in each as one frame.
static float half_agreement_hz(const struct gj_spacing *spacing)
{
    const float *cosines = spacing->cosines, *counts = spacing->counts;
    const float pitch = (float)spacing->grid.bin_hz * spacing->prior_m / HALF_AGREEMENT_HZ_M;
    const size_t first = gj_grid_bin(&spacing->grid, 200);
    float bins = (float)first - 0.5F, lowest = 1;
    for (size_t k = first; k + 2 < spacing->bins && lowest > 0.4F; k++) {
        float cosine = gj_larger(0, 1 - 0.5F * pitch * (float)k), count = 1;
        for (size_t near = k - 2; near <= k + 2; near++) {
            cosine += cosines[near];
            count += counts[near];
        }
        lowest = gj_smaller(lowest, cosine / count);
        bins += gj_clip(0.5F + 5 * (lowest - 0.5F), 0, 1);
    }
    return bins * (float)spacing->grid.bin_hz;
}

// Returns whether any bin counted.
static bool gather_tails(struct gj_spacing *spacing, const struct gj_gcc *gcc, float usable)
{
    const float *power = gcc->frame.power, *recent = spacing->recent, *smooth = spacing->power;
    const float *cosine = gcc->frame.phase.re, *turn = gcc->frame.turn.re;
    float *floor = spacing->floor, *cosines = spacing->cosines, *counts = spacing->counts;
    const size_t bins = spacing->bins;
    gcc->transform.kernels->smooth(spacing->power, power, bins);
    gcc->transform.kernels->smooth(spacing->recent, gcc->frame.background, bins);
    if (spacing->settled_hops < SETTLING_HOPS) {
        spacing->settled_hops++;
        memcpy(floor, recent, bins * sizeof *floor);
    }
    const int treble = (int)gj_grid_bin(&spacing->grid, TREBLE_HZ);
    const float *steered = gcc->frame.cosine;
    const float direct =
        DIRECT_SHARE * gj_larger(0, spacing->treble_fit / (spacing->treble_count + 1));
    float total = 0, treble_fit = 0, treble_count = 0;
#pragma omp simd reduction(+ : total, treble_fit, treble_count)
    for (int k = 0; k < (int)bins; k++) {
        floor[k] = gj_smaller(recent[k], gj_larger(FLOOR_RISE * floor[k], 1e-5F * recent[k]));
        const float loud = power[k] > ABOVE_FLOOR * floor[k] ? usable : 0;
        const float tail = smooth[k] < DYING * recent[k] ? loud : 0, high = k < treble ? 0 : tail;
        const float weight = tail * (1 - direct), keep = 1 - weight / MEMORY_FRAMES;
        cosines[k] = keep * cosines[k] + weight * (cosine[k] - direct * turn[k]);
        counts[k] = keep * counts[k] + weight * (1 - direct);
        total += tail;
        treble_fit += high * steered[k];
        treble_count += high;
    }
    const float keep = MEMORY_FRAMES / (MEMORY_FRAMES + treble_count);
    spacing->treble_fit = keep * spacing->treble_fit + treble_fit;
    spacing->treble_count = keep * spacing->treble_count + treble_count;
    return total > 0;
}

void gj_spacing_learn(struct gj_spacing *spacing, const struct gj_gcc *gcc, struct gj_peak peak,
                      float other)
{
    const float path_m = fabsf(peak.lead_s) * (float)GJ_SOUND_M_PER_S;
    const float trust = gj_clip(peak.height / LEADING - 1, 0, 1);
    spacing->seen_m += 0.05F * trust * trust * gj_larger(0, path_m - spacing->seen_m);
    // The direct sound of any other source cannot be taken out.
    const bool steered = fabs(peak.lead_s - gcc->steer_s) < GJ_SAME_PLACE_S;
    spacing->other = gj_larger(other, 0.75F * spacing->other);
    const float alone = (1 - spacing->other) * (1 - spacing->other);
    if (gather_tails(spacing, gcc, steered || peak.height < 1.5F * LEADING ? alone * alone : 0)) {
        // The bound fades too, since the microphones may have been moved.
        spacing->seen_m *= 1 - 0.25F / MEMORY_FRAMES;
        spacing->learned = true;
    }
    const float heard_m =
        spacing->learned
            ? gj_smaller(HALF_AGREEMENT_HZ_M / half_agreement_hz(spacing), MOST_DIFFUSE_M)
            : spacing->prior_m;
    spacing->metres = gj_clip(gj_larger(heard_m, spacing->seen_m / WIDEST_SINE), LEAST_M, MOST_M);
}
