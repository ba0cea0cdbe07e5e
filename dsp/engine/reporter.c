#include "dsp/engine/reporter.h"

#include <math.h>
#include <string.h>

#define GAIN_STEP 0.15F
#define MISMATCH_RATE 0.1F
#define BAND_EDGE 1.122462 // a sixth of an octave

enum { POINTS_PER_REPORT = 2 };

void gj_reporter_init(struct gj_reporter *reporter, struct gj_arena *arena,
                      const struct gj_chain *chain)
{
    *reporter = (struct gj_reporter){0};
    gj_aimer_init(&reporter->aimer, arena, &chain->analysis);
    reporter->report.mismatch_db = 20 * log10f(gj_leak_gain_ratio(&chain->analysis.leak));
    for (int band = 0; band < GJ_BANDS; band++)
        reporter->loss[band] = 1;
    for (int point = 0; point < GJ_BEAM_POINTS; point++)
        reporter->report.beam[point][0] = reporter->report.beam[point][1] = 0.5F;
}

static float band_power(const float *bins, size_t first, size_t end)
{
    float total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t k = first; k < end; k++)
        total += bins[k];
    return total;
}

// The talker passes unchanged, so the gain is what the noise loses. That shows in the pauses, and a
// faint talker may go unnoticed, so each band follows a value a little above its median loss.
static void follow_gain(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    const struct gj_analysis *analysis = &chain->analysis;
    const float pause = 1 - analysis->talker.presence.lately, step = GAIN_STEP * pause * pause;
    const float *voice = chain->guard.share.to == 0 ? analysis->sum_power : analysis->voice_power;
    size_t first = gj_grid_bin(&chain->grid, gj_band_centre_hz[0] / BAND_EDGE);
    for (int band = 0; band < GJ_BANDS; band++) {
        const size_t end = gj_grid_bin(&chain->grid, gj_band_centre_hz[band] * BAND_EDGE);
        const float gain = gj_postfilter_gain(&chain->postfilter, (first + end) / 2);
        const float in = band_power(analysis->sum_power, first, end) + GJ_TINY_POWER;
        const float out = gain * gain * band_power(voice, first, end) + GJ_TINY_POWER;
        reporter->loss[band] *= 1 + step * (in > reporter->loss[band] * out ? 0.6F : -0.4F);
        first = end;
    }
}

// Any sound shows the gains, but only the talker is known to be as near to one as to the other.
static void follow_mismatch(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    const float *power = chain->inputs.power;
    if (chain->inputs.dead[0] || chain->inputs.dead[1] || power[0] == 0 || power[1] == 0)
        return;
    const float rate = MISMATCH_RATE * (0.1F + chain->analysis.talker.presence.alone);
    float *mismatch_db = &reporter->report.mismatch_db;
    *mismatch_db += rate * (10 * (log10f(power[1]) - log10f(power[0])) - *mismatch_db);
}

void gj_reporter_listen(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    gj_bearing_listen(&reporter->bearing, &chain->analysis);
    gj_aimer_listen(&reporter->aimer, &chain->analysis);
    follow_gain(reporter, chain);
    follow_mismatch(reporter, chain);
}

static float estimated_gain_db(const struct gj_reporter *reporter, const struct gj_chain *chain)
{
    if (chain->settings.bypass)
        return 0;
    double db[GJ_BANDS];
    for (int band = 0; band < GJ_BANDS; band++)
        db[band] = 10 / M_LN10 * logf(reporter->loss[band]);
    return (float)gj_bands_weigh(db, chain->grid.rate);
}

static void write_beam(float complex beam[2], const struct gj_chain *chain, double hz)
{
    const struct gj_canceller *canceller = chain->switcher.running.canceller;
    const struct gj_leak *leak = &chain->analysis.leak;
    struct gj_transfer estimate = {0};
    if (!chain->settings.bypass && !gj_inputs_mono(&chain->inputs))
        estimate = canceller->ops->response(canceller, hz);
    const float complex leaked = chain->settings.protect ? gj_leak_at(leak, hz) : 0;
    const float complex on_sum = 1 - estimate.on_sum + estimate.on_reference * leaked;
    const float complex on_difference = -estimate.on_difference - estimate.on_reference;
    if (!isfinite(cabsf(on_sum + 2 * on_difference)))
        return;

    // The microphones' own gains are part of the beam.
    const float ratio = gj_leak_gain_ratio(leak);
    const float complex steering = cexpf(-I * (float)(2 * M_PI * hz * chain->analysis.steer_s));
    beam[0] = (on_sum + on_difference) / (1 + ratio);
    beam[1] = (on_sum - on_difference) * steering * (ratio / (1 + ratio));
}

const struct gj_report *gj_reporter_write(struct gj_reporter *reporter,
                                          const struct gj_chain *chain, uint64_t frames,
                                          bool watched)
{
    const struct gj_analysis *analysis = &chain->analysis;
    struct gj_report *report = &reporter->report;
    report->frames = frames;
    const uint32_t *resets =
        memcpy(report->resets_by_cause, chain->resets.counts, sizeof chain->resets.counts);
    report->resets = resets[GJ_RESET_DIVERGED] + resets[GJ_RESET_HARMFUL];
    report->dead[0] = chain->inputs.dead[0];
    report->dead[1] = chain->inputs.dead[1];
    report->echo = chain->echo.report;
    report->identical = chain->inputs.identical;
    report->talker = analysis->talker.presence.leading;
    report->spacing_cm = (float)(100 * gj_analysis_spacing_m(analysis));
    report->calibration.reversed = chain->inputs.reversed;
    report->calibration.spacing_cm = 100 * gj_spacing_learned_m(&analysis->spacing);
    gj_leak_save(&analysis->leak, &report->calibration);
    if (!watched)
        return report;

    gj_bearing_report(&reporter->bearing, analysis, report);
    report->aim = reporter->aimer.aim;
    report->gain_db = estimated_gain_db(reporter, chain);
    for (int i = 0; i < POINTS_PER_REPORT; i++) {
        const int point = reporter->next_point;
        write_beam(report->beam[point], chain, gj_report_beam_hz(point));
        reporter->next_point = (point + 1) % GJ_BEAM_POINTS;
    }
    return report;
}
