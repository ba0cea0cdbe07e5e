// What the meters measure in the audio. lab/ works it out, and protocol/ sends it.
#pragma once

#include "dsp/base/bands.h"
#include "dsp/base/buffers.h"

#include <stdbool.h>

// In dB of full scale. The peak and the clipping are those since the last reading.
struct gj_level {
    double rms_db, peak_db;
    bool clipped;
};

// Every figure is finite. All but `out` leave out the leveller and gain_db, and show no change
// while muted.
struct gj_meter_figures {
    double mse_db;    // the output's power, in dB of full scale
    double mse_share; // the same over the sum's power: below 1 when something was removed
    struct gj_level in[GJ_MOST_MICROPHONES], out;
    // The gain in talker-to-noise ratio over the last seconds. It reads 0 above the Nyquist
    // frequency, while bypassed or muted, and unless the noise is apart: then only the engine's
    // report has an estimate.
    double band_gain_db[GJ_BANDS];
    double gain_db;     // the bands, weighted for intelligibility
    bool gain_is_exact; // the noise was apart
};
