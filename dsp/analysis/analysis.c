#include "dsp/analysis/analysis.h"
#include "dsp/base/delays.h"

#include <math.h>
#include <string.h>

#define SOME_RIVAL 0.01F // share of recent frames

void gj_analysis_init(struct gj_analysis *analysis, struct gj_arena *arena,
                      const struct gj_grid *grid, const struct gj_settings *settings,
                      const struct gj_calibration *calibration)
{
    const size_t bins = grid->bins;
    *analysis = (struct gj_analysis){
        .grid = *grid,
        .window = gj_window_take(arena, 2 * grid->hop, grid->hop),
        .sum = gj_spectrum_take(arena, bins),
        .difference = gj_spectrum_take(arena, bins),
        .reference = gj_spectrum_take(arena, bins),
        .voice = gj_spectrum_take(arena, bins),
        .sum_power = GJ_TAKE(arena, float, bins),
        .reference_power = GJ_TAKE(arena, float, bins),
        .voice_power = GJ_TAKE(arena, float, bins),
        .innovation = {gj_spectrum_take(arena, bins), GJ_TAKE(arena, float, bins),
                       GJ_TAKE(arena, float, bins), GJ_TAKE(arena, float, bins)},
        .scratch = GJ_TAKE(arena, float, bins),
    };
    gj_transform_init(&analysis->transform, arena, 2 * grid->hop);
    gj_direction_init(&analysis->direction, arena, grid);
    gj_spacing_init(&analysis->spacing, arena, grid, calibration->spacing_cm / 100);
    gj_talker_init(&analysis->talker, arena, grid, &analysis->direction);
    gj_verdict_reset(&analysis->verdict);
    gj_leak_init(&analysis->leak, arena, grid);
    analysis->cues = (struct gj_cues){
        .leak = {analysis->leak.re, analysis->leak.im},
        .observation = {.error = analysis->innovation.error,
                        .variance = analysis->innovation.variance,
                        .trust = 1},
        .spared = analysis->talker.bins.restraint,
        .tone_bins = analysis->talker.tones.bins,
    };
    if (arena->failed)
        return;
    gj_analysis_retune(analysis, settings);
    gj_leak_load(&analysis->leak, calibration);
}

double gj_analysis_spacing_m(const struct gj_analysis *analysis)
{
    return analysis->told_m > 0 ? analysis->told_m : analysis->spacing.metres;
}

void gj_analysis_retune(struct gj_analysis *analysis, const struct gj_settings *settings)
{
    analysis->protect = settings->protect;
    analysis->told_m = settings->spacing_cm / 100;
    if (!settings->protect) {
        memset(analysis->talker.bins.power, 0, analysis->grid.bins * sizeof(float));
        memset(analysis->talker.bins.restraint, 0, analysis->grid.bins * sizeof(float));
    }
    const double steer_s = gj_lead_s(settings->steer_deg, gj_analysis_spacing_m(analysis));
    if (steer_s != analysis->steer_s) {
        gj_leak_reset(&analysis->leak, true);
        analysis->talker.lead_s = analysis->talker.usual_lead_s = 0;
    }
    analysis->steer_s = steer_s;
}

void gj_analysis_reset(struct gj_analysis *analysis)
{
    gj_leak_reset(&analysis->leak, false);
    gj_verdict_reset(&analysis->verdict);
    analysis->talker.lead_s = analysis->talker.usual_lead_s = 0;
    // The beam must stay where it points.
    if (analysis->steer_s == 0)
        gj_spacing_reset(&analysis->spacing, 0);
}

static void smoothed_power(struct gj_analysis *analysis, float *to, struct gj_spectrum from)
{
    analysis->transform.kernels->power(analysis->scratch, from, analysis->grid.bins);
    analysis->transform.kernels->smooth(to, analysis->scratch, analysis->grid.bins);
}

static void protect(struct gj_analysis *analysis)
{
    const double longest_lead_s = gj_lead_s(90, analysis->told_m) + fabs(analysis->steer_s);
    analysis->polarity_wrong =
        gj_polarity_wrong(&analysis->polarity, &analysis->grid, analysis->sum, analysis->difference,
                          &analysis->direction, longest_lead_s);

    const struct gj_protect_kernels *kernels = analysis->direction.kernels;
    const size_t bins = analysis->grid.bins;
    kernels->block(analysis->reference, analysis->difference, analysis->leak.by_bin, analysis->sum,
                   bins);
    smoothed_power(analysis, analysis->reference_power, analysis->reference);
    gj_talker_weigh(&analysis->talker, kernels, analysis->sum_power, analysis->voice_power,
                    analysis->reference_power);
    if (analysis->cues.learning)
        gj_leak_learn(&analysis->leak, &analysis->talker.presence, analysis->reference,
                      analysis->reference_power, analysis->voice);
}

static void write_cues(struct gj_analysis *analysis)
{
    const struct gj_talker *talker = &analysis->talker;
    const struct gj_innovation_frame frame = {analysis->voice, analysis->sum, analysis->voice_power,
                                              talker->bins.power, talker->bins.restraint};
    analysis->direction.kernels->innovate(&analysis->innovation, &frame, analysis->grid.bins);
    struct gj_cues *cues = &analysis->cues;
    cues->talker = analysis->protect ? talker->presence.leading : 0;
    cues->solo = cues->talker / (1 + powf(talker->rival / SOME_RIVAL, 2));
    cues->absent = talker->presence.absent;
    cues->observation.trust = 1 - cues->talker;
    cues->talker_cancelled = analysis->verdict.talker_eaten;
    cues->noise_moved = analysis->verdict.noise_jumped;
    cues->n_tones = talker->tones.count;
}

void gj_analysis_run(struct gj_analysis *analysis, const float *sum, const float *difference,
                     const float *voice)
{
    const struct gj_transform *transform = &analysis->transform;
    const size_t bins = analysis->grid.bins;
    gj_transform_frame(transform, sum, analysis->window, analysis->sum, bins);
    gj_transform_frame(transform, difference, analysis->window, analysis->difference, bins);
    gj_transform_frame(transform, voice, analysis->window, analysis->voice, bins);
    smoothed_power(analysis, analysis->sum_power, analysis->sum);
    smoothed_power(analysis, analysis->voice_power, analysis->voice);

    gj_direction_find(&analysis->direction, analysis->sum, analysis->difference);
    if (analysis->cues.learning && analysis->steer_s == 0)
        gj_spacing_learn(&analysis->spacing, &analysis->direction);
    const double spacing_m = gj_analysis_spacing_m(analysis);
    gj_talker_listen(&analysis->talker, &analysis->direction, (float)spacing_m,
                     analysis->told_m > 0 ? 0 : analysis->spacing.doubt);

    gj_verdict_judge(&analysis->verdict, &analysis->direction, &analysis->talker,
                     analysis->sum_power, analysis->voice_power);

    analysis->polarity_wrong = false;
    if (analysis->protect)
        protect(analysis);
    write_cues(analysis);
}
