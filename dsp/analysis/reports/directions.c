#include "dsp/analysis/reports/directions.h"

#include "dsp/base/scalar.h"

#define NOISE_KEEP 0.985F // about a second
#define AIMING_S 3.0

// Heights of a peak.
#define LEAST_NOISE_FIT 0.3F
#define LEAST_VOICE_FIT 0.25F

// A spacing that the user gave stands unless the talker is this far beyond it.
#define TOLD_MARGIN 1.15

void gj_directions_init(struct gj_directions *directions, struct gj_arena *arena,
                        const struct gj_analysis *analysis)
{
    *directions = (struct gj_directions){
        .noise.match = gj_gcc_take_match(gj_analysis_gcc(analysis), arena),
        .voices.match = gj_gcc_take_match(gj_analysis_gcc(analysis), arena),
    };
}

void gj_directions_aim(struct gj_directions *directions, const struct gj_analysis *analysis)
{
    directions->hops = directions->hops_left = (int)(AIMING_S / analysis->grid.hop_s);
}

static void finish_aiming(struct gj_directions *directions, const struct gj_analysis *analysis)
{
    gj_gcc_solve(gj_analysis_gcc(analysis), &directions->voices);
    const struct gj_peak peak = directions->voices.peak;
    const double path_m = analysis->array ? 0 : fabs((double)peak.lead_s) * GJ_SOUND_M_PER_S;
    const double longest_m =
        analysis->told_m > 0 ? TOLD_MARGIN * analysis->told_m : gj_analysis_spacing_m(analysis);
    directions->aim = (struct gj_aim){
        .count = directions->aim.count + 1,
        .found = peak.height > LEAST_VOICE_FIT && 100 * path_m < GJ_MAX_SPACING_CM,
        .steer_deg = (float)gj_beam_angle_deg(&analysis->tracker.beam, peak.lead_s),
        .spacing_cm = (float)(100 * (path_m > longest_m ? path_m : analysis->told_m)),
    };
}

void gj_directions_listen(struct gj_directions *directions, const struct gj_analysis *analysis)
{
    const struct gj_gcc *gcc = gj_analysis_gcc(analysis);
    const float *steered = analysis->evidence.steered_share;
    const float *other = analysis->evidence.other_share, *left = analysis->evidence.uncancelled;
    const float *power = gcc->frame.power, *background = gcc->frame.background;
    const size_t bins = gcc->bins;
    float noise[GJ_MOST_BINS], voices[GJ_MOST_BINS];
#pragma omp simd
    for (size_t k = 0; k < bins; k++) {
        const float rest = gj_larger(0, 1 - steered[k]);
        const float voice = gj_smaller(1, steered[k] + other[k]);
        // Echoes would draw the aim to the front, so it goes by what comes ahead of them.
        const float onset = power[k] / (power[k] + background[k] + GJ_TINY_POWER);
        noise[k] = rest * rest * rest * (1 - left[k]);
        voices[k] = voice * voice * voice * onset * onset;
    }
    gj_gcc_add(gcc, &directions->noise, noise, NOISE_KEEP);
    if (directions->hops_left == 0)
        return;
    gj_gcc_add(gcc, &directions->voices, voices, directions->hops_left < directions->hops);
    if (--directions->hops_left == 0)
        finish_aiming(directions, analysis);
}

void gj_directions_report(struct gj_directions *directions, const struct gj_analysis *analysis,
                          struct gj_report *report)
{
    const struct gj_gcc *gcc = gj_analysis_gcc(analysis);
    gj_gcc_solve(gcc, &directions->noise);
    const struct gj_peak peak = directions->noise.peak;
    const double way_s = gj_compass_way_s(&gcc->compass, analysis->cues.lead_s, peak.lead_s);
    report->noise_found = peak.height > LEAST_NOISE_FIT && fabs(way_s) > GJ_SAME_PLACE_S;
    report->noise_deg = (float)gj_beam_angle_deg(&analysis->tracker.beam, peak.lead_s);
    report->aim = directions->aim;
}
