#include "lab/scene/scene.h"

#include "dsp/kernels/array.h"

#include <string.h>

struct gj_scene_setup gj_scene_setup_default(int rate, double seconds)
{
    return (struct gj_scene_setup){.stage = {.rate = rate, .room = gj_room_default()},
                                   .n_frames = (size_t)round(seconds * rate),
                                   .seed = 1,
                                   .level_db = -30,
                                   .sensor_snr_db = INFINITY};
}

static double amplitude(double db)
{
    return pow(10, db / 20);
}

// Microphones are heard in twos, so an odd one has a spare beside it.
static int count_clips(const struct gj_scene *scene)
{
    return scene->n_microphones + scene->n_microphones % 2;
}

static double deviation(const struct gj_scene *scene, const struct gj_clip *clips)
{
    double sum = 0;
    for (int mic = 0; mic < scene->n_microphones; mic++)
        sum += gj_clip_variance(&clips[mic]);
    return sqrt(sum / scene->n_microphones);
}

static bool make_clips(const struct gj_scene *scene, struct gj_clip *clips, struct gj_error *error)
{
    for (int mic = 0; mic < count_clips(scene); mic++)
        if (!gj_clip_extend(&clips[mic], scene->n_frames, error))
            return false;
    return true;
}

// Each source has a stream of its own, so that adding one leaves the others as they were.
static struct gj_random stream(const struct gj_scene_setup *setup, size_t index)
{
    struct gj_random seeds = {setup->seed << 16 ^ index};
    return (struct gj_random){gj_random_bits(&seeds)};
}

enum { SENSOR_STREAM, TALKER_STREAM, FIRST_JAMMER_STREAM, FIRST_SPEAKER_STREAM = 1 << 15 };

// Into the talker's clips. Gives the source's deviation there, or 0 on failure.
static double render(const struct gj_scene *scene, const struct gj_scene_setup *setup,
                     const struct gj_source *source, size_t stream_index,
                     const struct gj_clip *feed, struct gj_error *error)
{
    struct gj_stage stage = setup->stage;
    for (stage.room.first = 0; stage.room.first < scene->n_microphones; stage.room.first += 2) {
        struct gj_random random = stream(setup, stream_index);
        if (!gj_source_render(source, &stage, &random, scene->talker + stage.room.first, feed,
                              error))
            return 0;
    }
    const double level = deviation(scene, scene->talker);
    if (level > 1e-12 && isfinite(level))
        return level;
    if (stream_index == TALKER_STREAM)
        return gj_fail(error, "the talker is silent throughout the scene");
    return gj_fail(error, "%s %zu is silent throughout the scene", feed ? "loudspeaker" : "jammer",
                   stream_index - (feed ? FIRST_SPEAKER_STREAM : FIRST_JAMMER_STREAM) + 1);
}

// Adds one set of clips to another, and leaves the first silent.
static void pour(const struct gj_clip *from, double gain, const struct gj_clip *into)
{
    for (int mic = 0; mic < GJ_MOST_MICROPHONES && from[mic].samples; mic++) {
        gj_array_kernels_for(gj_isa_best())
            ->add_scaled(into[mic].samples, from[mic].samples, (float)gain, from[mic].n_frames);
        memset(from[mic].samples, 0, from[mic].n_frames * sizeof(float));
    }
}

// Borrows the talker's clips, and leaves them silent.
static bool add_jammers(const struct gj_scene *scene, const struct gj_scene_setup *setup,
                        struct gj_error *error)
{
    for (size_t i = 0; i < setup->n_jammers; i++) {
        const struct gj_source *jammer = &setup->jammers[i];
        const double level = render(scene, setup, jammer, FIRST_JAMMER_STREAM + i, NULL, error);
        if (level == 0)
            return false;
        pour(scene->talker, amplitude(jammer->gain_db) / (setup->keep_level ? 1 : level),
             scene->noise);
    }
    return true;
}

// Likewise borrows the talker's clips.
static bool play_speakers(struct gj_scene *scene, const struct gj_scene_setup *setup,
                          struct gj_clip *echo, struct gj_error *error)
{
    if (setup->n_speakers > 0 && !make_clips(scene, echo, error))
        return false;
    for (size_t i = 0; i < setup->n_speakers; i++) {
        const struct gj_source *speaker = &setup->speakers[i];
        struct gj_clip *feed = &scene->feeds[i];
        if (!gj_clip_extend(feed, scene->n_frames, error))
            return false;
        const double level = render(scene, setup, speaker, FIRST_SPEAKER_STREAM + i, feed, error);
        if (level == 0)
            return false;
        pour(scene->talker, amplitude(speaker->gain_db) / level, echo);
        gj_clip_scale(
            feed, 0.5 / gj_array_kernels_for(gj_isa_best())->peak(feed->samples, feed->n_frames));
    }
    return true;
}

// Marsaglia's polar method gives two microphones a Gaussian sample for one logarithm.
static void add_sensor_noise(const struct gj_clip pair[2], struct gj_random *random, double level)
{
    for (size_t i = 0; level > 0 && i < pair[0].n_frames;) {
        const double x = 2 * gj_random_uniform(random) - 1, y = 2 * gj_random_uniform(random) - 1;
        const float square = (float)(x * x + y * y);
        if (square >= 1)
            continue;
        const double gain = level * sqrtf(-2 * logf(square) / square);
        pair[0].samples[i] += (float)(gain * x);
        pair[1].samples[i++] += (float)(gain * y);
    }
}

// `talker` and `jammers` are their present deviations, and 0 if absent.
static void set_levels(const struct gj_scene *scene, const struct gj_scene_setup *setup,
                       double talker, double jammers, const struct gj_clip *echo)
{
    const double tjr = talker > 0 && jammers > 0 ? amplitude(setup->tjr_db) : 1;
    const double as_arrived = jammers > 0 ? jammers : talker;
    const double base = setup->keep_level ? as_arrived : amplitude(setup->level_db) / tjr;
    for (int mic = 0; mic < scene->n_microphones; mic++) {
        gj_clip_scale(&scene->talker[mic], talker > 0 ? base * tjr / talker : 1);
        gj_clip_scale(&scene->noise[mic], jammers > 0 ? base / jammers : 1);
    }
    if (setup->n_speakers > 0)
        pour(echo, base * tjr * amplitude(setup->echo_db) / deviation(scene, echo), scene->noise);
    struct gj_random random = stream(setup, SENSOR_STREAM);
    for (int mic = 0; mic < scene->n_microphones; mic += 2)
        add_sensor_noise(scene->noise + mic, &random, base / amplitude(setup->sensor_snr_db));
    gj_clip_scale(&scene->talker[1], amplitude(setup->mismatch_db));
    gj_clip_scale(&scene->noise[1], amplitude(setup->mismatch_db));
}

bool gj_scene_build(struct gj_scene *scene, const struct gj_scene_setup *setup,
                    struct gj_error *error)
{
    const struct gj_geometry *array = setup->stage.room.array;
    *scene = (struct gj_scene){.rate = setup->stage.rate,
                               .n_frames = setup->n_frames,
                               .n_microphones = array ? array->count : 2};
    struct gj_clip echo[GJ_MOST_MICROPHONES] = {{0}};
    bool done = make_clips(scene, scene->talker, error) && make_clips(scene, scene->noise, error) &&
                add_jammers(scene, setup, error) && play_speakers(scene, setup, echo, error);
    double talker = 0;
    if (done && setup->talker) {
        talker = render(scene, setup, setup->talker, TALKER_STREAM, NULL, error);
        done = talker > 0;
    }
    if (done)
        set_levels(scene, setup, talker, setup->n_jammers ? deviation(scene, scene->noise) : 0,
                   echo);
    for (int mic = 0; mic < GJ_MOST_MICROPHONES; mic++)
        gj_clip_free(&echo[mic]);
    return done;
}

void gj_scene_mix(const struct gj_scene *scene, size_t start, size_t count, float *const *mixture)
{
    for (int mic = 0; mic < scene->n_microphones; mic++) {
        memcpy(mixture[mic], scene->talker[mic].samples + start, count * sizeof(float));
        gj_array_kernels_for(gj_isa_best())
            ->add_scaled(mixture[mic], scene->noise[mic].samples + start, 1, count);
    }
}

void gj_scene_free(struct gj_scene *scene)
{
    for (int mic = 0; mic < GJ_MOST_MICROPHONES; mic++) {
        gj_clip_free(&scene->talker[mic]);
        gj_clip_free(&scene->noise[mic]);
    }
    gj_clip_free(&scene->feeds[0]);
    gj_clip_free(&scene->feeds[1]);
}
