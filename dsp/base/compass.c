#include "dsp/base/compass.h"

#include "dsp/base/delays.h"

#include <math.h>

static double turn_s(const struct gj_compass *compass)
{
    return 2 * M_PI * compass->metres / GJ_SOUND_M_PER_S;
}

double gj_compass_lead_s(const struct gj_compass *compass, double angle_deg)
{
    return compass->round ? turn_s(compass) * remainder(angle_deg, 360) / 360
                          : gj_lead_s(angle_deg + 90 - compass->axis_deg, compass->metres);
}

double gj_compass_angle_deg(const struct gj_compass *compass, double lead_s, double near_deg)
{
    if (compass->round)
        return remainder(360 * lead_s / turn_s(compass), 360);
    const double from_axis_deg = 90 - gj_angle_deg(lead_s, compass->metres);
    const double side_deg = remainder(near_deg - compass->axis_deg, 360);
    const bool behind = side_deg > 0 && side_deg < 180;
    return remainder(compass->axis_deg + (behind ? from_axis_deg : -from_axis_deg), 360);
}

double gj_compass_way_s(const struct gj_compass *compass, double from_s, double to_s)
{
    return compass->round ? remainder(to_s - from_s, turn_s(compass)) : to_s - from_s;
}

void gj_compass_leads(const struct gj_compass *compass, const struct gj_geometry *geometry,
                      double lead_s, double elevation_deg, double leads_s[GJ_MOST_MICROPHONES])
{
    if (compass->round) {
        gj_geometry_leads(geometry, gj_compass_angle_deg(compass, lead_s, 0), elevation_deg,
                          leads_s);
        return;
    }
    gj_geometry_leads(geometry, compass->axis_deg, 0, leads_s);
    for (int mic = 0; mic < geometry->count; mic++)
        leads_s[mic] *= lead_s * GJ_SOUND_M_PER_S / compass->metres;
}
