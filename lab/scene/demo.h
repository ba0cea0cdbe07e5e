// The demo's endless scenes: one talker in a simulated room, and a choice of troubles.
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/geometry.h"

#include <stddef.h>

enum gj_demo_scene {
    GJ_DEMO_RIVAL,
    GJ_DEMO_CAFE,
    GJ_DEMO_KEYBOARD,
    GJ_DEMO_WALKING,
    GJ_DEMO_LOUDSPEAKER,
    GJ_DEMO_OFFICE,
    GJ_DEMO_SCENES,
};

// One word for each scene, for protocols and options. Ends with NULL.
extern const char *const gj_demo_scene_names[GJ_DEMO_SCENES + 1];

// One sentence for each, for people.
extern const char *const gj_demo_scene_descriptions[GJ_DEMO_SCENES];

struct gj_demo;

// Starts with the rival. Any thread but the audio thread: it reads the speech from disk. NULL, with
// the cause, on failure.
struct gj_demo *gj_demo_create(double rate, struct gj_error *error);

// The same scenes as an array hears them. The geometry is copied, and NULL is the pair.
struct gj_demo *gj_demo_create_array(double rate, const struct gj_geometry *geometry,
                                     struct gj_error *error);

// Accepts NULL.
void gj_demo_destroy(struct gj_demo *demo);

// Fades over to another scene, in which the talker reads on. One thread at a time, and not the
// audio thread. A scene is built when it is first chosen, and then keeps 7 MB a pair at any rate.
// On failure the old one plays on.
bool gj_demo_choose(struct gj_demo *demo, enum gj_demo_scene scene, struct gj_error *error);

// Fades out all but the talker, as people fall quiet while the beam is aimed. Any thread.
void gj_demo_hush(struct gj_demo *demo, bool hushed);

struct gj_demo_buffers {
    float *mixture[GJ_MOST_MICROPHONES]; // at each microphone
    float *noise[GJ_MOST_MICROPHONES];   // the same without the talker, for the slaved path
    float *feed; // what the loudspeaker is sent: zeros in the other scenes; may be NULL
};

// The next frames.
GJ_REALTIME void gj_demo_play(struct gj_demo *demo, const struct gj_demo_buffers *buffers,
                              size_t n_frames);

// The same for the pair, without the feed.
GJ_REALTIME void gj_demo_read(struct gj_demo *demo, float *const mixture[2], float *const noise[2],
                              size_t n_frames);
