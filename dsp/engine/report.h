// What the engine knows of the microphones, the room and its own beam.
#pragma once

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

enum { GJ_CALIBRATION_POINTS = 64, GJ_BEAM_POINTS = 16 };

// What is worth keeping from one run to the next. It does not depend on the sample rate.
struct gj_calibration {
    bool reversed;    // in_2 has the opposite polarity
    float spacing_cm; // as estimated; 0 while unknown
    // The talker's share in the difference signal, -1 to 1, in equal bands from 0 to 8 kHz.
    float leak_re[GJ_CALIBRATION_POINTS];
    float leak_im[GJ_CALIBRATION_POINTS];
};

// The outcome of gj_engine_aim.
struct gj_aim {
    uint32_t count; // finished attempts
    bool found;     // false if the last one heard no clear direction
    float steer_deg;
    float spacing_cm; // to be set with steer_deg; the present setting unless that is too small
};

struct gj_report {
    uint64_t frames;   // processed so far
    uint32_t resets;   // times that the guard reset the canceller
    bool dead[2];      // that microphone is silent, and the other carries the voice
    bool identical;    // both inputs carry the same signal
    float mismatch_db; // the talker's level in in_2 over that in in_1
    float talker;      // 0 to 1
    float gain_db;     // an estimate of the intelligibility-weighted gain
    bool noise_found;  // some direction besides the talker's stands out
    float noise_deg;
    float spacing_cm; // what steering and all angles assume
    struct gj_aim aim;
    struct gj_calibration calibration;
    float complex beam[GJ_BEAM_POINTS][2]; // each microphone's weight, for gj_report_beam_db
};

// The gain over the speech band for a distant source at `angle_deg`, without the post-filter.
double gj_report_beam_db(const struct gj_report *report, double angle_deg);

// The frequency of one of the beam's points: from 400 Hz to 4 kHz.
double gj_report_beam_hz(int point);
