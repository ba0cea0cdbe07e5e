#include "dsp/engine/reporter.h"

#include "dsp/base/delays.h"
#include "dsp/engine/gain_frame.h"

#include <math.h>
#include <string.h>

#define MISMATCH_RATE 0.1F

// A sentence starts when the talker is this sure, and lasts through pauses this long.
#define SURE_START 0.8F
#define LONGEST_PAUSE_S 0.4F

enum { POINTS_PER_REPORT = 2 };

void gj_reporter_init(struct gj_reporter *reporter, struct gj_arena *arena,
                      const struct gj_chain *chain)
{
    *reporter = (struct gj_reporter){0};
    gj_aimer_init(&reporter->aimer, arena, &chain->analysis);
    reporter->report.mismatch_db = 20 * log10f(gj_leak_gain_ratio(&chain->analysis.leak));
    for (int point = 0; point < GJ_BEAM_POINTS; point++)
        reporter->report.beam[point][0] = reporter->report.beam[point][1] = 0.5F;
}

// Any sound shows the gains, but only the talker is known to be as near to one as to the other.
static void follow_mismatch(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    const float *power = chain->analysis.pair.power;
    if (chain->analysis.cues.single || chain->analysis.pair.rumbling || power[0] == 0 ||
        power[1] == 0)
        return;
    const float rate = MISMATCH_RATE * (0.1F + chain->analysis.presence.alone);
    float *mismatch_db = &reporter->report.mismatch_db;
    *mismatch_db += rate * (10 * (log10f(power[1]) - log10f(power[0])) - *mismatch_db);
}

void gj_reporter_listen(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    gj_bearing_listen(&reporter->bearing, &chain->analysis);
    gj_aimer_listen(&reporter->aimer, &chain->analysis);
    struct gj_gain_frame frame;
    gj_gain_frame_take(&frame, chain);
    gj_gain_meter_listen(&reporter->gain_meter, &frame);
    const bool heard =
        chain->analysis.evidence.talker > (reporter->talking_s > 0 ? 0.5F : SURE_START);
    reporter->talking_s =
        heard ? LONGEST_PAUSE_S : fmaxf(0, reporter->talking_s - (float)chain->grid.hop_s);
    follow_mismatch(reporter, chain);
}

static void write_beam(float complex beam[2], const struct gj_chain *chain, double hz)
{
    const struct gj_canceller *canceller = chain->switcher.running.canceller;
    const struct gj_leak *leak = &chain->analysis.leak;
    struct gj_transfer estimate = {0};
    if (!chain->settings.bypass && !chain->analysis.cues.single)
        estimate = canceller->ops->response(canceller, hz);
    const float complex leaked = chain->settings.protect ? gj_leak_at(leak, hz) : 0;
    const float complex on_sum = 1 - estimate.on_sum + estimate.on_reference * leaked;
    const float complex on_difference = -estimate.on_difference - estimate.on_reference;
    if (!isfinite(cabsf(on_sum + 2 * on_difference)))
        return;

    // The microphones' own gains are part of the beam.
    const float ratio = gj_leak_gain_ratio(leak);
    const float complex steering = cexpf(-I * (float)(2 * M_PI * hz * chain->analysis.cues.lead_s));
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
    report->pair = analysis->lone ? (struct gj_pair_report){0} : analysis->pair.report;
    for (int input = 0; input < 2; input++)
        report->dead[input] = report->pair.fault == GJ_PAIR_DEAD && report->pair.kept != input;
    const struct gj_tracker *tracker = &analysis->tracker;
    const double spacing_m = gj_analysis_spacing_m(analysis);
    report->geometry = gj_geometry_line(analysis->lone ? 1 : 2, spacing_m);
    report->talker_found = tracker->found && !analysis->cues.single;
    report->talker_deg = (float)gj_angle_deg(tracker->voices->lead_s, spacing_m);
    report->outside =
        (struct gj_outside_report){tracker->outside_s > 0, tracker->outside_kept,
                                   (float)gj_angle_deg(tracker->outside_lead_s, spacing_m)};
    report->calibration.talker_established = tracker->established;
    report->echo = chain->echo.report;
    if (chain->settings.bypass)
        report->echo.removed_db = 0;
    report->echo.howling = gj_feedback_howling(&chain->feedback);
    report->leveller_db = chain->settings.bypass ? 0 : chain->output.leveller.gain_db;
    report->identical = analysis->pair.identical && !analysis->lone;
    report->talker = analysis->evidence.talker;
    report->spacing_cm = (float)(100 * gj_analysis_spacing_m(analysis));
    report->calibration.reversed = analysis->pair.reversed;
    report->calibration.spacing_cm = 100 * gj_spacing_learned_m(&analysis->spacing);
    gj_leak_save(&analysis->leak, &report->calibration);
    if (!watched)
        return report;

    gj_bearing_report(&reporter->bearing, analysis, report);
    report->aim = reporter->aimer.aim;
    report->talking = reporter->talking_s > 0;
    gj_gain_meter_report(&reporter->gain_meter, &chain->grid, report);
    if (chain->settings.bypass) {
        report->gain_db = 0;
        memset(report->band_gain_db, 0, sizeof report->band_gain_db);
    }
    for (int i = 0; i < POINTS_PER_REPORT; i++) {
        const int point = reporter->next_point;
        write_beam(report->beam[point], chain, gj_report_beam_hz(point));
        reporter->next_point = (point + 1) % GJ_BEAM_POINTS;
    }
    return report;
}
