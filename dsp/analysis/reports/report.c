#include "dsp/analysis/reports/report.h"

#include "dsp/base/settings.h"

#include <math.h>

double gj_report_beam_hz(int point)
{
    return 400 * exp2(point / 4.5);
}

double gj_report_beam_db(const struct gj_report *report, double angle_deg)
{
    const double lead_s = report->spacing_cm / 100 / GJ_SOUND_M_PER_S * sin(angle_deg * M_PI / 180);
    double power = 0;
    for (int point = 0; point < GJ_BEAM_POINTS; point++) {
        const double complex lead = cexp(2 * M_PI * I * gj_report_beam_hz(point) * lead_s);
        const double gain = cabs(report->beam[point][0] + report->beam[point][1] * lead);
        power += gain * gain / GJ_BEAM_POINTS;
    }
    return 10 * log10(power + 1e-9);
}
