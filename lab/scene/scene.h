// Simulates what a pair or an array hears, with the talker and the noise kept apart.
//
//     struct gj_scene_setup setup = gj_scene_setup_default(48000, 10);
//     setup.talker = &(struct gj_source){.sound = &speech};
//     setup.jammers = &(struct gj_source){.density = GJ_DENSITY_GAUSSIAN, .delay = 4.5};
//     setup.n_jammers = 1;
//     struct gj_scene scene;
//     if (gj_scene_build(&scene, &setup, &error)) ...
//     gj_scene_free(&scene);
#pragma once

#include "lab/scene/source.h"

// A level is the variance at the microphones, averaged over the scene, in dB of full scale.
struct gj_scene_setup {
    struct gj_stage stage;
    size_t n_frames;
    uint64_t seed;
    const struct gj_source *talker; // or NULL
    const struct gj_source *jammers;
    size_t n_jammers;
    const struct gj_source *speakers; // loudspeakers, whose feeds are kept
    size_t n_speakers;                // up to 2

    double level_db; // of the talker, or with no talker of the jammers
    bool keep_level; // in place of that, the jammers or a lone talker stay as loud as they arrive
    double tjr_db;   // the talker over all jammers together
    double sensor_snr_db; // the jammers, or a lone talker, over each microphone's own noise
    double echo_db;       // all loudspeakers together over the talker, or else the jammers
    double mismatch_db;   // in_2's gain over in_1's
};

struct gj_scene {
    int rate;
    size_t n_frames;
    int n_microphones;
    struct gj_clip talker[GJ_MOST_MICROPHONES];
    struct gj_clip noise[GJ_MOST_MICROPHONES]; // all but the talker
    struct gj_clip feeds[2]; // peak at -6 dB; empty for a loudspeaker that is not there
};

// No sources, a free field, a level of -30 dB, a TJR of 0 dB, and perfect microphones.
struct gj_scene_setup gj_scene_setup_default(int rate, double seconds);

// Free the scene after a failure too.
bool gj_scene_build(struct gj_scene *scene, const struct gj_scene_setup *setup,
                    struct gj_error *error);

// The talker plus the noise, at each microphone.
void gj_scene_mix(const struct gj_scene *scene, size_t start, size_t count, float *const *mixture);

void gj_scene_free(struct gj_scene *scene);
