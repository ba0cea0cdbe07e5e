// What the engine knows of the microphones, the room and its own beam.
#pragma once

#include "dsp/analysis/calibration.h"
#include "dsp/analysis/pair_report.h"
#include "dsp/base/bands.h"
#include "dsp/base/geometry.h"
#include "dsp/stages/echo/report.h"

#include <complex.h>
#include <stdbool.h>
#include <stdint.h>

enum { GJ_BEAM_POINTS = 16 };

// The outcome of gj_engine_aim.
struct gj_aim {
    uint32_t count; // finished attempts
    bool found;     // false if the last one heard no clear direction
    float steer_deg;
    float spacing_cm; // to be set with steer_deg; the present setting unless that is too small
};

// Why the canceller's weights were wiped.
enum gj_reset_cause {
    GJ_RESET_ASKED,    // by gj_engine_reset
    GJ_RESET_DIVERGED, // its output was no longer finite
    GJ_RESET_HARMFUL,  // it kept making the sound louder
    GJ_RESET_INPUTS,   // a microphone was turned over
    GJ_RESET_CAUSES,
};

// A voice that was heard outside the beam in the last few seconds.
struct gj_outside_report {
    bool heard;
    bool kept; // it is followed as the talker; otherwise it is being removed
    float deg;
};

struct gj_report {
    uint64_t frames;   // processed so far
    uint32_t resets;   // those for divergence and harm
    bool dead[2];      // that microphone is silent, and the other carries the voice
    bool identical;    // both inputs carry the same signal
    float mismatch_db; // the talker's level in in_2 over that in in_1
    float talker;      // 0 to 1
    float gain_db;     // an estimate of the intelligibility-weighted gain
    bool noise_found;  // some direction besides the talker's stands out
    float noise_deg;
    float spacing_cm; // what steering and all angles assume
    // The estimated gain in each band. It and gain_db mean something only while `gain_known`.
    float band_gain_db[GJ_BANDS];
    bool gain_known;
    float leveller_db; // its gain; 0 while it is off
    bool talking;      // from a sentence's start to its end
    bool talker_found; // the tracker has a talker, at talker_deg
    float talker_deg;
    uint32_t resets_by_cause[GJ_RESET_CAUSES];
    struct gj_outside_report outside;
    struct gj_pair_report pair;
    // As set up, or else the pair or the one microphone as the engine takes it to be.
    struct gj_geometry geometry;
    bool round; // it tells front from back, so all angles reach ±180
    // Of three or more microphones. `pair`, `dead`, `identical` and `mismatch_db` are then zero.
    struct gj_input_report inputs[GJ_MOST_MICROPHONES];
    struct gj_echo_report echo;
    struct gj_aim aim;
    struct gj_calibration calibration;
    // Each microphone's weight, for gj_report_beam_db.
    float complex beam[GJ_BEAM_POINTS][GJ_MOST_MICROPHONES];
};

// The gain over the speech band for a distant source at `angle_deg`, without the post-filter.
double gj_report_beam_db(const struct gj_report *report, double angle_deg);

// The frequency of one of the beam's points: from 400 Hz to 4 kHz.
GJ_REALTIME double gj_report_beam_hz(int point);
