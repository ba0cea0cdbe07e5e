#include "dsp/reporter.h"

#include <math.h>

#define NOISE_RATE 0.03F
#define BAND_EDGE 1.122462 // a sixth of an octave

enum { POINTS_PER_REPORT = 2 };

void gj_reporter_init(struct gj_reporter *reporter)
{
    *reporter = (struct gj_reporter){0};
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

// The talker passes unchanged, so the gain is what the noise loses. That shows in the pauses.
static void follow_noise(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    const struct gj_analysis *analysis = &chain->analysis;
    const float pause = 1 - analysis->talker.presence.lately, rate = NOISE_RATE * pause * pause;
    const float *voice = chain->guard.share.to == 0 ? analysis->sum_power : analysis->voice_power;
    size_t first = gj_grid_bin(&chain->grid, gj_band_centre_hz[0] / BAND_EDGE);
    for (int band = 0; band < GJ_BANDS; band++) {
        const size_t end = gj_grid_bin(&chain->grid, gj_band_centre_hz[band] * BAND_EDGE);
        const float gain = gj_postfilter_gain(&chain->postfilter, (first + end) / 2);
        const float in = band_power(analysis->sum_power, first, end);
        const float out = gain * gain * band_power(voice, first, end);
        reporter->noise_in[band] += rate * (in - reporter->noise_in[band]);
        reporter->noise_out[band] += rate * (out - reporter->noise_out[band]);
        first = end;
    }
}

void gj_reporter_listen(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    gj_bearings_listen(&reporter->bearings, &chain->analysis);
    follow_noise(reporter, chain);
}

static float estimated_gain_db(const struct gj_reporter *reporter, const struct gj_chain *chain)
{
    if (chain->settings.bypass)
        return 0;
    double db[GJ_BANDS];
    for (int band = 0; band < GJ_BANDS; band++)
        db[band] = 10 / M_LN10 *
                   logf((reporter->noise_in[band] + GJ_TINY_POWER) /
                        (reporter->noise_out[band] + GJ_TINY_POWER));
    return (float)gj_bands_weigh(db, chain->grid.rate);
}

static void write_beam(float complex beam[2], const struct gj_chain *chain, double hz)
{
    const struct gj_canceller *canceller = chain->switcher.running.canceller;
    const struct gj_leak *leak = &chain->analysis.leak;
    struct gj_response estimate = {0};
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
    report->resets = chain->guard.resets;
    report->dead[0] = chain->inputs.dead[0];
    report->dead[1] = chain->inputs.dead[1];
    report->identical = chain->inputs.identical;
    report->mismatch_db = 20 * log10f(gj_leak_gain_ratio(&analysis->leak));
    report->talker = analysis->talker.presence.leading;
    report->spacing_cm = (float)(100 * gj_analysis_spacing_m(analysis));
    report->calibration.reversed = chain->inputs.reversed;
    report->calibration.spacing_cm = 100 * gj_spacing_learned_m(&analysis->spacing);
    gj_leak_save(&analysis->leak, &report->calibration);
    if (!watched)
        return report;

    gj_bearings_report(&reporter->bearings, analysis, report);
    report->gain_db = estimated_gain_db(reporter, chain);
    for (int i = 0; i < POINTS_PER_REPORT; i++) {
        const int point = reporter->next_point;
        write_beam(report->beam[point], chain, gj_report_beam_hz(point));
        reporter->next_point = (point + 1) % GJ_BEAM_POINTS;
    }
    return report;
}
