#include "dsp/analysis/reports/report.h"

#include <math.h>

double gj_report_beam_hz(int point)
{
    return 400 * exp2(point / 4.5);
}

double gj_report_beam_db(const struct gj_report *report, double angle_deg)
{
    double leads_s[GJ_MOST_MICROPHONES], power = 0;
    gj_geometry_leads(&report->geometry, angle_deg, 0, leads_s);
    for (int point = 0; point < GJ_BEAM_POINTS; point++) {
        double complex total = 0;
        for (int mic = 0; mic < report->geometry.count; mic++)
            total += report->beam[point][mic] *
                     cexp(2 * M_PI * I * gj_report_beam_hz(point) * leads_s[mic]);
        const double gain = cabs(total);
        power += gain * gain / GJ_BEAM_POINTS;
    }
    return 10 * log10(power + 1e-9);
}
