// The scenes are kept at the speech's own rate and converted as they are read, so that neither
// their memory nor the time to build them grows with the rate.
#include "lab/scene/demo.h"

#include "dsp/base/buffers.h"
#include "dsp/base/fade.h"
#include "lab/scene/demo_scenes.h"
#include "lab/scene/interpolator.h"
#include "lab/scene/speech.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const double FADE_S = 0.05;

struct gj_demo {
    struct gj_scene scenes[GJ_DEMO_SCENES]; // each is whole before it is chosen, and then stays
    struct gj_geometry array;               // of no microphones, for the pair
    atomic_int chosen;
    atomic_bool hushed;
    struct gj_interpolator interpolator;
    int fade_frames;

    // The audio thread's own.
    uint64_t position;
    const struct gj_scene *leaving, *playing;
    struct gj_fade arrival, others;
    float scratch[2][GJ_CHUNK_ROOM];
};

struct gj_demo *gj_demo_create(double rate, struct gj_error *error)
{
    return gj_demo_create_array(rate, NULL, error);
}

struct gj_demo *gj_demo_create_array(double rate, const struct gj_geometry *geometry,
                                     struct gj_error *error)
{
    struct gj_demo *demo = calloc(1, sizeof *demo);
    if (!demo) {
        gj_fail(error, "out of memory");
        return NULL;
    }
    if (geometry)
        demo->array = *geometry;
    demo->fade_frames = (int)(FADE_S * rate);
    demo->leaving = demo->playing = &demo->scenes[GJ_DEMO_RIVAL];
    gj_fade_init(&demo->arrival, 1);
    gj_fade_init(&demo->others, 1);
    if (gj_demo_choose(demo, GJ_DEMO_RIVAL, error) &&
        gj_interpolator_init(&demo->interpolator, GJ_SPEECH_RATE, (int)round(rate), error))
        return demo;
    gj_demo_destroy(demo);
    return NULL;
}

void gj_demo_destroy(struct gj_demo *demo)
{
    if (!demo)
        return;
    for (int i = 0; i < GJ_DEMO_SCENES; i++)
        gj_scene_free(&demo->scenes[i]);
    gj_interpolator_free(&demo->interpolator);
    free(demo);
}

bool gj_demo_choose(struct gj_demo *demo, enum gj_demo_scene scene, struct gj_error *error)
{
    struct gj_scene *built = &demo->scenes[scene];
    if (!built->talker[0].samples &&
        !gj_demo_scene_build(built, scene, demo->array.count ? &demo->array : NULL, error)) {
        gj_scene_free(built);
        return false;
    }
    demo->chosen = scene;
    return true;
}

void gj_demo_hush(struct gj_demo *demo, bool hushed)
{
    demo->hushed = hushed;
}

GJ_REALTIME static void follow_wishes(struct gj_demo *demo)
{
    const struct gj_scene *chosen = &demo->scenes[demo->chosen];
    if (chosen != demo->playing && gj_fade_settled(&demo->arrival)) {
        demo->leaving = demo->playing;
        demo->playing = chosen;
        if (demo->position > 0)
            gj_fade_in(&demo->arrival, 0, demo->fade_frames);
    }
    gj_fade_to(&demo->others, demo->hushed ? 0 : 1, demo->fade_frames);
}

GJ_REALTIME static void read_clip(const struct gj_demo *demo, const struct gj_clip *clip,
                                  float *out, size_t count)
{
    if (clip->samples)
        gj_interpolator_read(&demo->interpolator, clip, true, demo->position, out, count);
    else
        memset(out, 0, count * sizeof *out);
}

// One part of the scene, or of two while they cross. Valid until the next call.
GJ_REALTIME static const float *read_part(struct gj_demo *demo, const struct gj_clip *leaving,
                                          const struct gj_clip *playing, size_t count)
{
    read_clip(demo, playing, demo->scratch[0], count);
    if (gj_fade_settled(&demo->arrival))
        return demo->scratch[0];
    read_clip(demo, leaving, demo->scratch[1], count);
    return gj_fade_blend(&demo->arrival, demo->scratch[1], demo->scratch[0], demo->scratch[0],
                         count);
}

GJ_REALTIME static void read_hushable(struct gj_demo *demo, const struct gj_clip *leaving,
                                      const struct gj_clip *playing, float *out, size_t count)
{
    const float *part = read_part(demo, leaving, playing, count);
    memcpy(out, gj_fade_scale(&demo->others, part, demo->scratch[0], count), count * sizeof *out);
}

void gj_demo_play(struct gj_demo *demo, const struct gj_demo_buffers *buffers, size_t n_frames)
{
    follow_wishes(demo);
    const struct gj_scene *old = demo->leaving, *new = demo->playing;
    for (size_t done = 0; done < n_frames; done += GJ_MAX_CHUNK) {
        const size_t count = MIN(n_frames - done, GJ_MAX_CHUNK);
        for (int mic = 0; mic < new->n_microphones; mic++) {
            float *noise = buffers->noise[mic] + done, *mixture = buffers->mixture[mic] + done;
            read_hushable(demo, &old->noise[mic], &new->noise[mic], noise, count);
            const float *talker = read_part(demo, &old->talker[mic], &new->talker[mic], count);
            for (size_t i = 0; i < count; i++)
                mixture[i] = talker[i] + noise[i];
        }
        if (buffers->feed)
            read_hushable(demo, &old->feeds[0], &new->feeds[0], buffers->feed + done, count);
        gj_fade_advance(&demo->arrival, count);
        gj_fade_advance(&demo->others, count);
        demo->position += count;
    }
}

void gj_demo_read(struct gj_demo *demo, float *const mixture[2], float *const noise[2],
                  size_t n_frames)
{
    gj_demo_play(demo,
                 &(struct gj_demo_buffers){{mixture[0], mixture[1]}, {noise[0], noise[1]}, NULL},
                 n_frames);
}
