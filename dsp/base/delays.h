// How the engine's constant delay is shared among its stages.
#pragma once

#include "dsp/base/realtime.h"
#include "dsp/base/settings.h"

// The least look-ahead with which steering keeps the treble.
enum { GJ_INTERPOLATOR_FRAMES = 4 };

// In frames. The first three add up to gj_settings_delay_frames.
struct gj_delays {
    int steering;   // by which the microphone that the talker reaches first waits
    int canceller;  // by which its estimate lags the sum
    int postfilter; // by which its gains run ahead of the sound
    int blocker;    // the part of the canceller's by which the reference lags the sum
};

// The time by which a distant source reaches in_2 before in_1.
GJ_REALTIME double gj_lead_s(double angle_deg, double spacing_m);

// Its inverse, which stops at ±90°.
GJ_REALTIME double gj_angle_deg(double lead_s, double spacing_m);
