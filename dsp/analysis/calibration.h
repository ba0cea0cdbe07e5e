#pragma once

#include <stdbool.h>

enum { GJ_CALIBRATION_POINTS = 64 };

// What is worth keeping from one run to the next. It does not depend on the sample rate.
struct gj_calibration {
    bool reversed;    // in_2 has the opposite polarity
    float spacing_cm; // as estimated; 0 while unknown
    // The talker's share in the difference signal, -1 to 1, in equal bands from 0 to 8 kHz.
    float leak_re[GJ_CALIBRATION_POINTS];
    float leak_im[GJ_CALIBRATION_POINTS];
    // A voice has been heard within the beam, or the user has aimed. From then on a voice outside
    // the beam is removed.
    bool talker_established;
};
