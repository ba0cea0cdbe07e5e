// The value of --talker, --jammer or --speaker: SOUND[,KEY=VALUE]...
#pragma once

#include "lab/scene/source.h"

#include <limits.h>

// Scenes and their sounds are held in memory: 46 minutes at 48 kHz, in about 3 GB.
enum { MAX_SCENE_FRAMES = 1 << 27 };

// `source` points into the struct, so it must not be moved.
struct source_spec {
    struct gj_source source;
    char sound_path[PATH_MAX];    // empty for a built-in sound
    char response_path[PATH_MAX]; // likewise
    int voice;                    // enum gj_voice, or -1
    int clatter;                  // enum gj_clatter, or -1
    bool moves;

    struct gj_clip sound;
    int sound_rate; // 0 for a sound that is made to fit
    struct gj_response_pair response;
    struct gj_waypoint path[2];
};

// `angle_deg` and `distance_m` apply unless the text gives others.
bool source_spec_parse(struct source_spec *spec, const char *text, double angle_deg,
                       double distance_m, struct gj_error *error);

// Reads the sound, at its own rate.
bool source_spec_load(struct source_spec *spec, struct gj_error *error);

// Makes `source` ready for a scene of that rate and length.
bool source_spec_fit(struct source_spec *spec, int rate, double seconds, uint64_t seed,
                     struct gj_error *error);

// Accepts a zeroed struct.
void source_spec_free(struct source_spec *spec);
