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

static double deviation(const struct gj_clip pair[2])
{
    return sqrt((gj_clip_variance(&pair[0]) + gj_clip_variance(&pair[1])) / 2);
}

static bool make_pair(struct gj_clip pair[2], size_t n_frames, struct gj_error *error)
{
    return gj_clip_extend(&pair[0], n_frames, error) && gj_clip_extend(&pair[1], n_frames, error);
}

// Each source has a stream of its own, so that adding one leaves the others as they were.
static struct gj_random stream(const struct gj_scene_setup *setup, size_t index)
{
    struct gj_random seeds = {setup->seed << 16 ^ index};
    return (struct gj_random){gj_random_bits(&seeds)};
}

enum { SENSOR_STREAM, TALKER_STREAM, FIRST_JAMMER_STREAM, FIRST_SPEAKER_STREAM = 1 << 15 };

// Gives the source's deviation at the microphones, or 0 on failure.
static double render(const struct gj_scene_setup *setup, const struct gj_source *source,
                     size_t stream_index, const struct gj_clip heard[2], const struct gj_clip *feed,
                     struct gj_error *error)
{
    struct gj_random random = stream(setup, stream_index);
    if (!gj_source_render(source, &setup->stage, &random, heard, feed, error))
        return 0;
    const double level = deviation(heard);
    if (level > 1e-12 && isfinite(level))
        return level;
    if (stream_index == TALKER_STREAM)
        return gj_fail(error, "the talker is silent throughout the scene");
    return gj_fail(error, "%s %zu is silent throughout the scene", feed ? "loudspeaker" : "jammer",
                   stream_index - (feed ? FIRST_SPEAKER_STREAM : FIRST_JAMMER_STREAM) + 1);
}

// Adds one pair to another, and leaves the first silent.
static void pour(const struct gj_clip from[2], double gain, const struct gj_clip into[2])
{
    for (int mic = 0; mic < 2; mic++) {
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
        const double level =
            render(setup, jammer, FIRST_JAMMER_STREAM + i, scene->talker, NULL, error);
        if (level == 0)
            return false;
        pour(scene->talker, amplitude(jammer->gain_db) / (setup->keep_level ? 1 : level),
             scene->noise);
    }
    return true;
}

// Likewise borrows the talker's clips.
static bool play_speakers(struct gj_scene *scene, const struct gj_scene_setup *setup,
                          struct gj_clip echo[2], struct gj_error *error)
{
    if (setup->n_speakers > 0 && !make_pair(echo, scene->n_frames, error))
        return false;
    for (size_t i = 0; i < setup->n_speakers; i++) {
        const struct gj_source *speaker = &setup->speakers[i];
        struct gj_clip *feed = &scene->feeds[i];
        if (!gj_clip_extend(feed, scene->n_frames, error))
            return false;
        const double level =
            render(setup, speaker, FIRST_SPEAKER_STREAM + i, scene->talker, feed, error);
        if (level == 0)
            return false;
        pour(scene->talker, amplitude(speaker->gain_db) / level, echo);
        gj_clip_scale(
            feed, 0.5 / gj_array_kernels_for(gj_isa_best())->peak(feed->samples, feed->n_frames));
    }
    return true;
}

// Marsaglia's polar method gives both microphones a Gaussian sample for one logarithm.
static void add_sensor_noise(const struct gj_scene *scene, const struct gj_scene_setup *setup,
                             double level)
{
    struct gj_random random = stream(setup, SENSOR_STREAM);
    for (size_t i = 0; level > 0 && i < scene->n_frames;) {
        const double x = 2 * gj_random_uniform(&random) - 1, y = 2 * gj_random_uniform(&random) - 1;
        const float square = (float)(x * x + y * y);
        if (square >= 1)
            continue;
        const double gain = level * sqrtf(-2 * logf(square) / square);
        scene->noise[0].samples[i] += (float)(gain * x);
        scene->noise[1].samples[i++] += (float)(gain * y);
    }
}

// `talker` and `jammers` are their present deviations, and 0 if absent.
static void set_levels(const struct gj_scene *scene, const struct gj_scene_setup *setup,
                       double talker, double jammers, const struct gj_clip echo[2])
{
    const double tjr = talker > 0 && jammers > 0 ? amplitude(setup->tjr_db) : 1;
    const double as_arrived = jammers > 0 ? jammers : talker;
    const double base = setup->keep_level ? as_arrived : amplitude(setup->level_db) / tjr;
    for (int mic = 0; mic < 2; mic++) {
        gj_clip_scale(&scene->talker[mic], talker > 0 ? base * tjr / talker : 1);
        gj_clip_scale(&scene->noise[mic], jammers > 0 ? base / jammers : 1);
    }
    if (setup->n_speakers > 0)
        pour(echo, base * tjr * amplitude(setup->echo_db) / deviation(echo), scene->noise);
    add_sensor_noise(scene, setup, base / amplitude(setup->sensor_snr_db));
    gj_clip_scale(&scene->talker[1], amplitude(setup->mismatch_db));
    gj_clip_scale(&scene->noise[1], amplitude(setup->mismatch_db));
}

bool gj_scene_build(struct gj_scene *scene, const struct gj_scene_setup *setup,
                    struct gj_error *error)
{
    *scene = (struct gj_scene){.rate = setup->stage.rate, .n_frames = setup->n_frames};
    struct gj_clip echo[2] = {{0}};
    bool done = make_pair(scene->talker, setup->n_frames, error) &&
                make_pair(scene->noise, setup->n_frames, error) &&
                add_jammers(scene, setup, error) && play_speakers(scene, setup, echo, error);
    double talker = 0;
    if (done && setup->talker) {
        talker = render(setup, setup->talker, TALKER_STREAM, scene->talker, NULL, error);
        done = talker > 0;
    }
    if (done)
        set_levels(scene, setup, talker, setup->n_jammers ? deviation(scene->noise) : 0, echo);
    gj_clip_free(&echo[0]);
    gj_clip_free(&echo[1]);
    return done;
}

void gj_scene_mix(const struct gj_scene *scene, size_t start, size_t count, float *const mixture[2])
{
    for (int mic = 0; mic < 2; mic++) {
        memcpy(mixture[mic], scene->talker[mic].samples + start, count * sizeof(float));
        gj_array_kernels_for(gj_isa_best())
            ->add_scaled(mixture[mic], scene->noise[mic].samples + start, 1, count);
    }
}

void gj_scene_free(struct gj_scene *scene)
{
    for (int mic = 0; mic < 2; mic++) {
        gj_clip_free(&scene->talker[mic]);
        gj_clip_free(&scene->noise[mic]);
        gj_clip_free(&scene->feeds[mic]);
    }
}
