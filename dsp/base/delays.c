#include "dsp/base/delays.h"

#include <math.h>
#include <sys/param.h>

enum { STEERING_FRAMES = 4 };

// More look-ahead does a canceller little good.
#define MOST_CANCELLER_S 0.008
#define BLOCKER_S 0.000375

struct gj_delays gj_delays_for(const struct gj_settings *settings, double rate)
{
    const int whole = gj_settings_delay_frames(settings, rate);
    const int steering = MIN(whole / 8, STEERING_FRAMES);
    const int canceller = MIN(whole - steering, (int)(MOST_CANCELLER_S * rate));
    const int blocker = settings->protect ? (int)(BLOCKER_S * rate + 0.5) : 0;
    return (struct gj_delays){steering, canceller, whole - steering - canceller,
                              MIN(blocker, canceller / 2)};
}

double gj_lead_s(double angle_deg, double spacing_m)
{
    return spacing_m / GJ_SOUND_M_PER_S * sin(angle_deg * M_PI / 180);
}

double gj_angle_deg(double lead_s, double spacing_m)
{
    return asin(fmax(-1, fmin(1, lead_s * GJ_SOUND_M_PER_S / spacing_m))) * 180 / M_PI;
}
