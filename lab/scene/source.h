// One source of sound: what it emits, and how that reaches the microphones.
#pragma once

#include "dsp/base/random.h"
#include "lab/scene/room.h"

enum gj_arrival {
    GJ_BY_DELAY,     // in_2 lags in_1 by `delay`, and the room plays no part
    GJ_BY_ROOM,      // from `angle_deg` and `distance_m`, or along `path`
    GJ_BY_RESPONSE,  // through `response`
    GJ_BY_DIFFUSION, // from all sides, each at another point of the sound: speech becomes babble
};

struct gj_waypoint {
    double time_s, angle_deg;
};

// A zeroed source is white uniform noise that reaches both microphones alike.
struct gj_source {
    const struct gj_clip *sound; // at the scene's rate, repeated as needed; NULL for i.i.d. noise
    int density;                 // of that noise: enum gj_density, at the scale of thesis table 5.1
    double start_s, stop_s;      // silent before and after; a stop of 0 is never
    double gain_db;              // of a jammer, against the other jammers
    double latency_s;            // of a loudspeaker: from its feed to the sound

    enum gj_arrival arrival;
    double delay; // frames
    double angle_deg, distance_m;
    const struct gj_waypoint *path; // in order of time
    size_t n_waypoints;
    const struct gj_response_pair *response;
};

// Where sources are heard.
struct gj_stage {
    int rate;
    struct gj_room room;
    bool looped; // the end leads into the start, echoes and all
};

// One sample of i.i.d. noise.
double gj_noise_sample(int density, struct gj_random *random);

// Adds the source to the two equally long clips. A loudspeaker, which cannot be diffuse, also fills
// a `feed` of that length; for other sources it is NULL.
bool gj_source_render(const struct gj_source *source, const struct gj_stage *stage,
                      struct gj_random *random, const struct gj_clip heard[2],
                      const struct gj_clip *feed, struct gj_error *error);
