// Decides who is wanted, and steers to them.
//
//  1. A voice inside the beam is never removed.
//  2. A voice that moves while it speaks is followed, even out of the beam.
//  3. A voice outside the beam is removed once the user has aimed, or someone has really spoken
//     inside it: clear speech that is not far weaker. Until then it is followed, and reported.
//  4. When in doubt, the voice is kept. A spacing that is only estimated leaves the beam's edge in
//     doubt, so a voice just beyond it is removed only while it talks over the talker.
#pragma once

#include "dsp/analysis/localiser.h"

struct gj_beam {
    double centre_deg, width_deg;
    struct gj_compass compass;
    bool spacing_told;
};

// With the benefit of the doubt.
GJ_REALTIME bool gj_beam_may_hold(const struct gj_beam *beam, double lead_s);

GJ_REALTIME double gj_beam_angle_deg(const struct gj_beam *beam, double lead_s);

// What is known of the sound from one place.
struct gj_voice {
    double lead_s;
    float sightings; // of the last moments
    float silent_s;
    float spoken_s, overlap_s; // lately: in all, and over the talker
    float clear_s;             // of plain speech, which drains away
    float power, clarity;      // while it speaks
    // For good: it has really spoken inside the beam; it has had to be removed.
    bool inside, rival;
};

enum { GJ_MOST_VOICES = 6 };

struct gj_tracker {
    struct gj_beam beam;
    float hop_s;
    struct gj_localiser localiser;
    bool guided; // the network's recipe places the talker, and says which voices to keep

    struct gj_voice voices[GJ_MOST_VOICES]; // the first is the talker
    float activity;                         // the share of recent hops in which the talker spoke
    float pause_s;                          // since then; 0 while they speak
    float inside_power; // of the voice that established the beam; 0 if that is unknown
    float removal_s;    // left until every voice is kept again

    // The results.
    double lead_s; // to steer by, which may be a little off the talker's own
    bool found, established;
    bool waiting;          // a wanted voice sounds elsewhere, and has yet to take the steering
    bool keep_every_voice; // or only the one at lead_s
    float outside_s;       // left until a voice outside the beam is forgotten
    double outside_lead_s;
    bool outside_kept;
};

void gj_tracker_init(struct gj_tracker *tracker, struct gj_arena *arena, const struct gj_gcc *gcc,
                     double hop_s);

// Forgets every voice, and returns to the middle of the beam.
GJ_REALTIME void gj_tracker_reset(struct gj_tracker *tracker);

// A beam that has been turned takes the steering to its middle.
GJ_REALTIME void gj_tracker_set_beam(struct gj_tracker *tracker, const struct gj_beam *beam);

// The user has said where the talker is, or an earlier run has found out.
GJ_REALTIME void gj_tracker_establish(struct gj_tracker *tracker);

GJ_REALTIME void gj_tracker_place(struct gj_tracker *tracker, double lead_s);

// Once a hop, after gj_gcc_take. It corrects the evidence, as the localiser does.
GJ_REALTIME void gj_tracker_follow(struct gj_tracker *tracker, const struct gj_gcc *gcc,
                                   struct gj_evidence *evidence);
