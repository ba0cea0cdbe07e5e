#include "dsp/analysis/reports/bearing.h"
#include "dsp/base/delays.h"

#define RATE 0.015F // about a second
#define LEAST_VOTES 0.05F

void gj_bearing_listen(struct gj_bearing *bearing, const struct gj_analysis *analysis)
{
    float *votes = bearing->votes;
    analysis->transform.array->scale(votes, votes, 1 - RATE, GJ_GCC_STEPS);

    // Shared between the two nearest steps, so that the peak can be read more finely than a step.
    const float place = analysis->all.peak.lead_s / analysis->gcc.step_s + GJ_GCC_REACH;
    const float weight = RATE * analysis->presence.other;
    const int below = (int)place;
    votes[below] += weight * ((float)below + 1 - place);
    votes[below + 1] += weight * (place - (float)below);
}

void gj_bearing_report(const struct gj_bearing *bearing, const struct gj_analysis *analysis,
                       struct gj_report *report)
{
    const struct gj_peak peak = gj_gcc_peak(&analysis->gcc, bearing->votes);
    report->noise_found = peak.height > LEAST_VOTES;
    report->noise_deg = (float)gj_angle_deg(peak.lead_s, gj_analysis_spacing_m(analysis));
}
