#include "dsp/engine/reporter.h"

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
    gj_directions_init(&reporter->directions, arena, &chain->analysis);
    const float *gains = chain->analysis.rtf.gains;
    if (!chain->analysis.array)
        reporter->report.mismatch_db = 20 * log10f((gains[1] + 1e-3F) / (gains[0] + 1e-3F));
    for (int point = 0; point < GJ_BEAM_POINTS; point++)
        for (int mic = 0; mic < chain->steer.count; mic++)
            reporter->report.beam[point][mic] = chain->steer.now.rows[0][mic];
}

// Any sound shows the gains, but only the talker is known to be as near to one as to the other.
static void follow_mismatch(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    const float *power = chain->analysis.pair.power;
    if (chain->analysis.cues.single || chain->analysis.pair.rumbling || power[0] == 0 ||
        power[1] == 0)
        return;
    const float rate = MISMATCH_RATE * (0.1F + chain->analysis.evidence.steered);
    float *mismatch_db = &reporter->report.mismatch_db;
    *mismatch_db += rate * (10 * (log10f(power[1]) - log10f(power[0])) - *mismatch_db);
}

void gj_reporter_listen(struct gj_reporter *reporter, const struct gj_chain *chain)
{
    gj_directions_listen(&reporter->directions, &chain->analysis);
    struct gj_gain_frame frame;
    gj_gain_frame_take(&frame, chain);
    gj_gain_meter_listen(&reporter->gain_meter, &frame);
    const bool heard =
        chain->analysis.evidence.talker > (reporter->talking_s > 0 ? 0.5F : SURE_START);
    reporter->talking_s =
        heard ? LONGEST_PAUSE_S : fmaxf(0, reporter->talking_s - (float)chain->grid.hop_s);
    follow_mismatch(reporter, chain);
}

static float complex leak_at(const struct gj_chain *chain, int reference, double hz)
{
    const struct gj_spectrum leak = chain->analysis.cues.leaks[reference];
    const size_t pool = (gj_grid_bin(&chain->grid, hz) + GJ_POOL_BINS / 2) / GJ_POOL_BINS;
    return chain->settings.protect ? leak.re[pool] + I * leak.im[pool] : 0;
}

// The microphones' own gains are part of the beam, which passes the talker as the sum does.
static void write_beam(float complex *beam, const struct gj_chain *chain, double hz)
{
    const struct gj_analysis *analysis = &chain->analysis;
    const struct gj_canceller *canceller = chain->switcher.running.canceller;
    const int count = chain->steer.count;
    struct gj_transfer estimate = {0};
    if (!chain->settings.bypass && !analysis->cues.single)
        estimate = canceller->ops->response(canceller, hz);
    float complex on_rows[GJ_MOST_MICROPHONES] = {1 - estimate.on_sum, -estimate.on_difference};
    for (int row = 1; row < count; row++) {
        const float complex on_reference =
            row == 1 ? estimate.on_reference : estimate.on_others[row - 2];
        on_rows[0] += on_reference * leak_at(chain, row - 1, hz);
        on_rows[row] -= on_reference;
    }
    if (!isfinite(cabsf(on_rows[0] + on_rows[1])))
        return;

    float gains[GJ_MOST_MICROPHONES], total = 0;
    for (int mic = 0; mic < count; mic++) {
        gains[mic] = analysis->signs[mic] * analysis->rtf.gains[mic];
        total += analysis->cues.mixing.rows[0][mic] * gains[mic];
    }
    for (int mic = 0; mic < count && total > 0; mic++) {
        float complex weight = 0;
        for (int row = 0; row < count; row++)
            weight += on_rows[row] * analysis->cues.mixing.rows[row][mic];
        beam[mic] = weight * gains[mic] / total *
                    cexpf(-I * (float)(2 * M_PI * hz * analysis->cues.leads_s[mic]));
    }
}

static void write_microphones(struct gj_report *report, const struct gj_analysis *analysis)
{
    const double spacing_m = gj_analysis_spacing_m(analysis);
    report->spacing_cm = (float)(100 * spacing_m);
    report->round = analysis->tracker.beam.compass.round;
    report->geometry = analysis->placed && !analysis->lone
                           ? analysis->geometry
                           : gj_geometry_line(analysis->lone ? 1 : 2, spacing_m);
    if (analysis->array) {
        memcpy(report->inputs, analysis->array->health.inputs, sizeof report->inputs);
        return;
    }
    report->pair = analysis->lone ? (struct gj_pair_report){0} : analysis->pair.report;
    for (int input = 0; input < 2; input++)
        report->dead[input] = report->pair.fault == GJ_PAIR_DEAD && report->pair.kept != input;
    report->identical = analysis->pair.identical && !analysis->lone;
    report->calibration.reversed = analysis->pair.reversed;
    report->calibration.spacing_cm = 100 * gj_spacing_learned_m(&analysis->spacing);
    gj_rtf_save(&analysis->rtf, &report->calibration);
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
    write_microphones(report, analysis);
    const struct gj_tracker *tracker = &analysis->tracker;
    report->talker_found = tracker->found && !analysis->cues.single;
    report->talker_deg = (float)gj_beam_angle_deg(&tracker->beam, tracker->voices->lead_s);
    report->outside = (struct gj_outside_report){
        tracker->outside_s > 0, tracker->outside_kept,
        (float)gj_beam_angle_deg(&tracker->beam, tracker->outside_lead_s)};
    report->calibration.talker_established = tracker->established;
    report->echo = chain->echo.report;
    if (chain->settings.bypass)
        report->echo.removed_db = 0;
    report->echo.howling = gj_feedback_howling(&chain->feedback);
    report->leveller_db = chain->settings.bypass ? 0 : chain->output.leveller.gain_db;
    report->talker = analysis->evidence.talker;
    if (!watched)
        return report;

    gj_directions_report(&reporter->directions, analysis, report);
    if (analysis->placed)
        report->aim.spacing_cm = (float)chain->settings.spacing_cm;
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
