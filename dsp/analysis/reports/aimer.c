#include "dsp/analysis/reports/aimer.h"

#include "dsp/base/scalar.h"

#include <string.h>

#define LISTEN_S 3.0
#define LEAST_VARIATION 0.15F // of the level: less is no voice
#define LEAST_FIT 0.5F
#define LEAST_ARRAY_FIT 0.25F

void gj_aimer_init(struct gj_aimer *aimer, struct gj_arena *arena,
                   const struct gj_analysis *analysis)
{
    const size_t bins = analysis->gcc.bins;
    *aimer = (struct gj_aimer){
        .power = GJ_TAKE(arena, float, bins),
        .cross = gj_spectrum_take(arena, bins),
        .weighted = gj_spectrum_take(arena, bins),
        .voices.match = gj_gcc_take_match(gj_analysis_gcc(analysis), arena),
    };
}

void gj_aimer_start(struct gj_aimer *aimer, const struct gj_analysis *analysis)
{
    const size_t bins = analysis->gcc.bins;
    aimer->hops = aimer->hops_left = (int)(LISTEN_S / analysis->grid.hop_s);
    aimer->level = aimer->level_squared = 0;
    memset(aimer->power, 0, bins * sizeof(float));
    gj_spectrum_clear(aimer->cross, bins);
    gj_spectrum_clear(aimer->weighted, bins);
}

// Turns `weighted` into the phase of the covariance, scaled by how much of each bin it explains.
// Returns the sum of those scales.
static float weigh_bins(struct gj_aimer *aimer, const struct gj_gcc *gcc, float mean,
                        float deviation)
{
    float total = 0;
    for (size_t k = 0; k < gcc->bins; k++) {
        const float scale = 1 / (deviation * aimer->power[k] + GJ_TINY_POWER);
        const float re = scale * (aimer->weighted.re[k] - mean * aimer->cross.re[k]);
        const float im = scale * (aimer->weighted.im[k] - mean * aimer->cross.im[k]);
        const float size = sqrtf(re * re + im * im) + GJ_TINY_POWER;
        const float weight = gcc->frame.mask[k] * gj_smaller(1, size * size);
        aimer->weighted.re[k] = weight * re / size;
        aimer->weighted.im[k] = weight * im / size;
        total += weight;
    }
    return total;
}

static void finish(struct gj_aimer *aimer, const struct gj_analysis *analysis)
{
    const struct gj_gcc *gcc = &analysis->gcc;
    const float mean = aimer->level / (float)aimer->hops;
    const float deviation =
        sqrtf(gj_larger(0, aimer->level_squared / (float)aimer->hops - mean * mean));

    struct gj_correlogram voice = {aimer->weighted,
                                   .weight = weigh_bins(aimer, gcc, mean, deviation)};
    gj_gcc_solve(gcc, &voice);
    const struct gj_peak peak = voice.peak;

    const double lead_s = peak.lead_s, path_m = fabs(lead_s) * GJ_SOUND_M_PER_S;
    const double spacing_m = gj_analysis_spacing_m(analysis);
    // A spacing that the user gave stands unless the talker is clearly beyond it.
    const bool too_small = path_m > (analysis->told_m > 0 ? 1.15 : 1) * spacing_m;
    aimer->aim = (struct gj_aim){
        .count = aimer->aim.count + 1,
        .found = deviation > LEAST_VARIATION * mean && peak.height > LEAST_FIT &&
                 100 * path_m < GJ_MAX_SPACING_CM,
        .steer_deg = (float)gj_beam_angle_deg(&analysis->tracker.beam, lead_s),
        .spacing_cm = (float)(100 * (too_small ? path_m : analysis->told_m)),
    };
}

static void listen_all_round(struct gj_aimer *aimer, const struct gj_analysis *analysis)
{
    const struct gj_gcc *gcc = gj_analysis_gcc(analysis);
    const struct gj_evidence *evidence = &analysis->evidence;
    for (size_t k = 0; k < gcc->bins; k++) {
        const float voice = gj_smaller(1, evidence->steered_share[k] + evidence->other_share[k]);
        aimer->power[k] = voice * voice * voice;
    }
    gj_gcc_add(gcc, &aimer->voices, aimer->power, aimer->hops_left < aimer->hops);
    if (--aimer->hops_left > 0)
        return;
    gj_gcc_solve(gcc, &aimer->voices);
    aimer->aim = (struct gj_aim){
        .count = aimer->aim.count + 1,
        .found = aimer->voices.peak.height > LEAST_ARRAY_FIT,
        .steer_deg = (float)gj_beam_angle_deg(&analysis->tracker.beam, aimer->voices.peak.lead_s),
    };
}

void gj_aimer_listen(struct gj_aimer *aimer, const struct gj_analysis *analysis)
{
    if (aimer->hops_left == 0)
        return;
    if (analysis->array) {
        listen_all_round(aimer, analysis);
        return;
    }
    const struct gj_gcc *gcc = &analysis->gcc;
    // Of both microphones, since the sum's changes as the tracker steers.
    float power = 0;
    for (size_t k = 0; k < gcc->bins; k++)
        power += gcc->frame.mask[k] * gj_cross_at(analysis->sum, analysis->difference, k).power;
    const float level = sqrtf(power);
    aimer->level += level;
    aimer->level_squared += level * level;
    for (size_t k = 0; k < gcc->bins; k++) {
        // By phase more than by size, or each bin would show a blend of two voices.
        const float size = sqrtf(gj_cross_at(analysis->sum, analysis->difference, k).power);
        const struct gj_cross cross = {size * gcc->frame.phase.re[k], size * gcc->frame.phase.im[k],
                                       size};
        aimer->power[k] += cross.power;
        aimer->cross.re[k] += cross.re;
        aimer->cross.im[k] += cross.im;
        aimer->weighted.re[k] += level * cross.re;
        aimer->weighted.im[k] += level * cross.im;
    }
    if (--aimer->hops_left == 0)
        finish(aimer, analysis);
}
