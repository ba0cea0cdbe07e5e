// Decides which voice is the talker, and follows it. When in doubt, it keeps a voice.
//
// Any voice within the beam may take the steering while the talker pauses. One near the edge that
// keeps talking over a talker nearer the middle is a rival. Rivals, and voices outside the beam,
// are removed, but only once a voice has been heard inside.
#pragma once

#include "dsp/analysis/localiser.h"

struct gj_beam {
    double centre_deg, width_deg;
    double spacing_m;
    bool spacing_told;
};

// With no allowance for a wrong spacing.
GJ_REALTIME bool gj_beam_holds(const struct gj_beam *beam, double lead_s);

struct gj_tracker {
    struct gj_beam beam;
    float hop_s;
    struct gj_localiser localiser;
    bool guided; // the network's recipe places the talker, and says which voices to keep

    // The talker.
    float activity; // the share of recent hops in which they spoke
    float silent_s; // since then; 0 while they speak
    float heard_s;  // where they are now

    // Other voices.
    float sightings[GJ_GCC_STEPS]; // by delay, of the last moments

    // By delay: the seconds for which a voice has lately spoken, and spoken over the talker.
    float spoken_s[GJ_GCC_STEPS], overlap_s[GJ_GCC_STEPS];
    float contest_s; // left in which a voice that has had to give way shows whether it goes on
    float removal_s; // left until every voice is kept again

    // The results.
    double lead_s;      // to steer by
    double mean_lead_s; // where the talker has lately been heard, which may be a little off that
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

GJ_REALTIME void gj_tracker_place(struct gj_tracker *tracker, double lead_s);

// Once a hop, after gj_gcc_take. It corrects the evidence, as the localiser does.
GJ_REALTIME void gj_tracker_follow(struct gj_tracker *tracker, const struct gj_gcc *gcc,
                                   struct gj_evidence *evidence);
