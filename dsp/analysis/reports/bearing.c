#include "dsp/analysis/reports/bearing.h"

#include "dsp/base/scalar.h"

#define RATE 0.015F // about a second
#define LEAST_VOTES 0.05F
#define LEAST_FIT 0.3F

void gj_bearing_init(struct gj_bearing *bearing, struct gj_arena *arena,
                     const struct gj_analysis *analysis)
{
    *bearing =
        (struct gj_bearing){.rest.match = gj_gcc_take_match(gj_analysis_gcc(analysis), arena)};
}

static void listen_all_round(struct gj_bearing *bearing, const struct gj_analysis *analysis)
{
    const struct gj_gcc *gcc = gj_analysis_gcc(analysis);
    float share[GJ_MOST_BINS];
    for (size_t k = 0; k < gcc->bins; k++) {
        const float rest = gj_larger(0, 1 - analysis->evidence.steered_share[k]);
        share[k] = rest * rest * rest * (1 - analysis->evidence.uncancelled[k]);
    }
    gj_gcc_add(gcc, &bearing->rest, share, 1 - RATE);
}

void gj_bearing_listen(struct gj_bearing *bearing, const struct gj_analysis *analysis)
{
    if (analysis->array) {
        listen_all_round(bearing, analysis);
        return;
    }
    float *votes = bearing->votes;
    analysis->transform.array->scale(votes, votes, 1 - RATE, GJ_GCC_STEPS);

    // Shared between the two nearest steps, so that the peak can be read more finely than a step.
    const float place = analysis->all.peak.lead_s / analysis->gcc.step_s + GJ_GCC_REACH;
    const float weight = RATE * analysis->presence.other;
    const int below = (int)place;
    votes[below] += weight * ((float)below + 1 - place);
    votes[below + 1] += weight * (place - (float)below);
}

void gj_bearing_report(struct gj_bearing *bearing, const struct gj_analysis *analysis,
                       struct gj_report *report)
{
    const struct gj_gcc *gcc = gj_analysis_gcc(analysis);
    if (analysis->array)
        gj_gcc_solve(gcc, &bearing->rest);
    const struct gj_peak peak =
        analysis->array ? bearing->rest.peak : gj_gcc_peak(gcc, bearing->votes);
    const double way_s = gj_compass_way_s(&gcc->compass, analysis->cues.lead_s, peak.lead_s);
    report->noise_found = analysis->array ? peak.height > LEAST_FIT && fabs(way_s) > GJ_SAME_PLACE_S
                                          : peak.height > LEAST_VOTES;
    report->noise_deg = (float)gj_beam_angle_deg(&analysis->tracker.beam, peak.lead_s);
}
