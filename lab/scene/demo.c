// The scene is kept at the speech's own rate and converted as it is read, so that neither its
// memory nor the time to build it grows with the rate.
#include "lab/scene/demo.h"

#include "lab/scene/interpolator.h"
#include "lab/scene/scene.h"
#include "lab/scene/speech.h"

#include <stdlib.h>

struct gj_demo {
    struct gj_scene scene;
    struct gj_interpolator interpolator;
    uint64_t position;
};

// The rival stands for a while in each place, and is back at the first when the talker ends.
static const struct gj_waypoint walk[] = {{5.5, 60}, {7, 35},   {11.5, 35},
                                          {13, -55}, {22, -55}, {24, 60}};

static bool build_scene(struct gj_scene *scene, const struct gj_clip *talker,
                        const struct gj_clip *rival, struct gj_error *error)
{
    struct gj_scene_setup setup = gj_scene_setup_default(GJ_SPEECH_RATE, 0);
    setup.n_frames = talker->n_frames;
    setup.stage.looped = true;
    setup.stage.room.t60_s = 0.2;
    setup.stage.room.spacing_cm = 12;
    setup.talker = &(struct gj_source){.sound = talker, .arrival = GJ_BY_ROOM, .distance_m = 0.5};
    setup.jammers = &(struct gj_source){.sound = rival,
                                        .arrival = GJ_BY_ROOM,
                                        .distance_m = 1,
                                        .path = walk,
                                        .n_waypoints = sizeof walk / sizeof *walk};
    setup.n_jammers = 1;
    setup.tjr_db = -3;
    setup.sensor_snr_db = 50;
    setup.mismatch_db = 1;
    return gj_scene_build(scene, &setup, error);
}

struct gj_demo *gj_demo_create(double rate, struct gj_error *error)
{
    struct gj_demo *demo = calloc(1, sizeof *demo);
    if (!demo) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    struct gj_clip talker = {0}, rival = {0};
    const bool built =
        gj_speech_load(&talker, GJ_VOICE_BOOK, GJ_SPEECH_RATE, error) &&
        gj_speech_load(&rival, GJ_VOICE_CARDS, GJ_SPEECH_RATE, error) &&
        build_scene(&demo->scene, &talker, &rival, error) &&
        gj_interpolator_init(&demo->interpolator, GJ_SPEECH_RATE, (int)round(rate), error);
    gj_clip_free(&talker);
    gj_clip_free(&rival);
    if (built)
        return demo;
    gj_demo_destroy(demo);
    return NULL;
}

void gj_demo_destroy(struct gj_demo *demo)
{
    if (!demo)
        return;
    gj_scene_free(&demo->scene);
    gj_interpolator_free(&demo->interpolator);
    free(demo);
}

void gj_demo_read(struct gj_demo *demo, float *const mixture[2], float *const noise[2],
                  size_t n_frames)
{
    for (int mic = 0; mic < 2; mic++) {
        gj_interpolator_read(&demo->interpolator, &demo->scene.talker[mic], true, demo->position,
                             mixture[mic], n_frames);
        gj_interpolator_read(&demo->interpolator, &demo->scene.noise[mic], true, demo->position,
                             noise[mic], n_frames);
        for (size_t i = 0; i < n_frames; i++)
            mixture[mic][i] += noise[mic][i];
    }
    demo->position += n_frames;
}
