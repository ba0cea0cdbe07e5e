#include "dsp/analysis/spacing.h"

#include "dsp/base/scalar.h"
#include "dsp/base/settings.h"

#define UNKNOWN_M 0.11F
#define LEAST_M 0.03F
#define MOST_M 0.3F
#define PRIOR_FRAMES 3
#define MEMORY_FRAMES 500

// In a diffuse field the mean cosine falls to one half at this over the spacing.
#define HALF_AGREEMENT_HZ_M 82

// Below this any two microphones in one room agree, and their own hiss does not.
#define COMMON_HZ 280

// A source seldom stands quite in line with the microphones.
#define WIDEST_SINE 0.88F

#define HISS_FIT 0.28F
#define FLOOR_RISE 1.01F
enum { SETTLING_FRAMES = 10 };

void gj_spacing_init(struct gj_spacing *spacing, struct gj_arena *arena, const struct gj_grid *grid,
                     float prior_m)
{
    spacing->grid = *grid;
    spacing->bins = gj_grid_bin(grid, HALF_AGREEMENT_HZ_M / LEAST_M);
    spacing->agreement = GJ_TAKE(arena, float, spacing->bins);
    gj_spacing_reset(spacing, prior_m);
}

void gj_spacing_reset(struct gj_spacing *spacing, float prior_m)
{
    spacing->prior_m = prior_m > 0 ? gj_clip(prior_m, LEAST_M, MOST_M) : UNKNOWN_M;
    spacing->metres = spacing->prior_m;
    spacing->evidence = spacing->seen_m = 0;
    spacing->prior_share = 1;
}

float gj_spacing_learned_m(const struct gj_spacing *spacing)
{
    return spacing->metres == UNKNOWN_M ? 0 : spacing->metres;
}

// Counts bins while the lowest agreement so far is above one half, and softly, to be steady.
static float half_agreement_hz(const struct gj_spacing *spacing)
{
    const float *agreement = spacing->agreement;
    const size_t first = gj_grid_bin(&spacing->grid, 200);
    float bins = (float)first, lowest = 1;
    for (size_t k = first; k + 1 < spacing->bins && lowest > 0.4F; k++) {
        lowest = gj_smaller(lowest, (agreement[k - 1] + agreement[k] + agreement[k + 1]) / 3);
        bins += gj_clip(0.5F + 5 * (lowest - 0.5F), 0, 1);
    }
    return bins * (float)spacing->grid.bin_hz;
}

// The microphones' own hiss agrees at no frequency, and would pass for a wide spacing. So a frame
// must stand above the background, or fit some direction better than hiss can.
static float diffuseness(struct gj_spacing *spacing, const struct gj_gcc *gcc, struct gj_peak peak)
{
    const size_t first = gj_grid_bin(&spacing->grid, 90);
    const size_t last = gj_grid_bin(&spacing->grid, COMMON_HZ);
    float common = 0;
    for (size_t k = first; k < last; k++)
        common += gcc->frame.phase.re[k] / (float)(last - first);

    const float power = gcc->power;
    spacing->floor = gj_smaller(power, gj_larger(FLOOR_RISE * spacing->floor, 1e-3F * power));
    const bool loud = spacing->settled_frames == SETTLING_FRAMES && power > 10 * spacing->floor;
    if (spacing->settled_frames < SETTLING_FRAMES) {
        spacing->settled_frames++;
        spacing->floor = power;
    }
    if (common < 0.5F || peak.height > 0.7F || (!loud && peak.height < HISS_FIT))
        return 0;
    return gj_soft_above(0.5F, peak.height, 0.05F);
}

void gj_spacing_learn(struct gj_spacing *spacing, const struct gj_gcc *gcc, struct gj_peak peak)
{
    const float path_m = fabsf(peak.lead_s) * (float)GJ_SOUND_M_PER_S;
    if (peak.height > 0.6F && path_m > spacing->seen_m)
        spacing->seen_m += 0.05F * (path_m - spacing->seen_m);

    const float diffuse = diffuseness(spacing, gcc, peak);
    // The bound fades too, since the microphones may have been moved.
    const float keep = 1 - diffuse / MEMORY_FRAMES;
    spacing->seen_m *= keep;
    spacing->evidence = keep * spacing->evidence + diffuse;
    gcc->transform.kernels->follow(spacing->agreement, gcc->frame.phase.re,
                                   diffuse / (spacing->evidence + GJ_TINY_POWER), spacing->bins);

    spacing->prior_share = PRIOR_FRAMES / (PRIOR_FRAMES + spacing->evidence);
    const float heard_m = HALF_AGREEMENT_HZ_M / half_agreement_hz(spacing);
    const float metres = heard_m * powf(spacing->prior_m / heard_m, spacing->prior_share);
    spacing->metres = gj_clip(gj_larger(metres, spacing->seen_m / WIDEST_SINE), LEAST_M, MOST_M);
}
