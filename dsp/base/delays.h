// How the engine's constant delay is shared among its stages.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/settings.h"

// In frames. The first three add up to gj_settings_delay_frames.
struct gj_delays {
    int steering;   // room for the interpolator to look ahead
    int canceller;  // by which its estimate lags the sum
    int postfilter; // by which its gains run ahead of the sound
    int blocker;    // the part of the canceller's by which the reference lags the sum
};

GJ_REALTIME struct gj_delays gj_delays_for(const struct gj_settings *settings, double rate);

// The time by which a distant source reaches in_2 before in_1.
GJ_REALTIME double gj_lead_s(double angle_deg, double spacing_m);

// Its inverse, which stops at ±90°.
GJ_REALTIME double gj_angle_deg(double lead_s, double spacing_m);
