#include "dsp/base/delays.h"

#include <math.h>

double gj_lead_s(double angle_deg, double spacing_m)
{
    return spacing_m / GJ_SOUND_M_PER_S * sin(angle_deg * M_PI / 180);
}

double gj_angle_deg(double lead_s, double spacing_m)
{
    return asin(fmax(-1, fmin(1, lead_s * GJ_SOUND_M_PER_S / spacing_m))) * 180 / M_PI;
}
