#include "lab/scene/demo_scenes.h"

#include "dsp/base/settings.h"
#include "lab/scene/clatter.h"
#include "lab/scene/speech.h"

const char *const gj_demo_scene_names[GJ_DEMO_SCENES + 1] = {
    "rival", "cafe", "keyboard", "walking", "loudspeaker", "office", NULL};

const char *const gj_demo_scene_descriptions[GJ_DEMO_SCENES] = {
    "A louder voice moves about beside the talker.",
    "Chatter from all round, and cups.",
    "Someone types just in front of the microphones.",
    "The talker walks to and fro, beside a fan.",
    "The far end of a call comes from a loudspeaker in front.",
    "A quiet office: a fan, hiss, and keys at the next desk.",
};

// The rival stands for a while in each place, and is back at the first when the talker ends.
static const struct gj_waypoint rival_path[] = {{5.5, 60}, {7, 45},   {11.5, 45},
                                                {13, -55}, {22, -55}, {24, 60}};
// Where front and back can be told apart, it goes behind as well.
static const struct gj_waypoint round_path[] = {{5.5, 60}, {7, 120},  {11.5, 120},
                                                {13, 190}, {22, 190}, {24, 60}};
// The talker stays within the default beam.
static const struct gj_waypoint talker_path[] = {{3, 0},    {6, 27},   {9, 27},
                                                 {15, -27}, {19, -27}, {23, 0}};

struct cast {
    struct gj_clip talker, other_voice, made; // `made` starts empty
    struct gj_source talker_source, others[2];
    struct gj_scene_setup setup;
    struct gj_error *error;
};

static struct gj_source placed(const struct gj_clip *sound, double angle_deg, double distance_m)
{
    return (struct gj_source){
        .sound = sound, .arrival = GJ_BY_ROOM, .angle_deg = angle_deg, .distance_m = distance_m};
}

static bool make_clatter(struct cast *cast, enum gj_clatter clatter)
{
    if (!gj_clip_extend(&cast->made, cast->talker.n_frames, cast->error))
        return false;
    gj_clatter_make(&cast->made, clatter, GJ_SPEECH_RATE, 1);
    return true;
}

// A fan's rush falls by 6 dB an octave from 400 Hz.
static bool make_fan(struct cast *cast, struct gj_clip *fan)
{
    gj_clip_free(fan);
    if (!gj_clip_extend(fan, cast->talker.n_frames, cast->error))
        return false;
    struct gj_random random = {1};
    double rush = 0;
    for (size_t i = 0; i < fan->n_frames; i++) {
        rush += 0.15 * (gj_noise_sample(GJ_DENSITY_UNIFORM, &random) - rush);
        fan->samples[i] = (float)rush;
    }
    return true;
}

static bool cast_rival(struct cast *cast)
{
    cast->others[0] = placed(&cast->other_voice, 0, 1);
    const struct gj_geometry *array = cast->setup.stage.room.array;
    _Static_assert(sizeof round_path == sizeof rival_path, "either path fits");
    cast->others[0].path = array && gj_geometry_extent(array).round ? round_path : rival_path;
    cast->others[0].n_waypoints = sizeof rival_path / sizeof *rival_path;
    cast->setup.tjr_db = -3;
    return true;
}

// Played faster, one voice passes for several people.
static bool make_crowd(struct gj_clip *voice, struct gj_error *error)
{
    static const int speeds_percent[] = {85, 115, 135};
    const size_t n_frames = voice->n_frames;
    bool done = true;
    for (size_t i = 0; done && i < sizeof speeds_percent / sizeof *speeds_percent; i++) {
        struct gj_clip other = {0};
        done = gj_clip_append(&other, voice->samples, n_frames, error) &&
               gj_clip_resample(&other, speeds_percent[i], 100, error) &&
               gj_clip_append(voice, other.samples, other.n_frames, error);
        gj_clip_free(&other);
    }
    return done;
}

static bool cast_cafe(struct cast *cast)
{
    cast->others[0] = (struct gj_source){.sound = &cast->other_voice, .arrival = GJ_BY_DIFFUSION};
    cast->others[1] = placed(&cast->made, -50, 1.8);
    cast->others[1].gain_db = -9;
    cast->setup.n_jammers = 2;
    cast->setup.tjr_db = 5;
    return make_crowd(&cast->other_voice, cast->error) && make_clatter(cast, GJ_CLATTER_DISHES);
}

static bool cast_keyboard(struct cast *cast)
{
    cast->others[0] = placed(&cast->made, -8, 0.3);
    cast->setup.tjr_db = 4;
    return make_clatter(cast, GJ_CLATTER_KEYBOARD);
}

static bool cast_walking(struct cast *cast)
{
    cast->talker_source.distance_m = 0.7;
    cast->talker_source.path = talker_path;
    cast->talker_source.n_waypoints = sizeof talker_path / sizeof *talker_path;
    cast->others[0] = placed(&cast->made, 70, 1);
    cast->setup.tjr_db = 3;
    return make_fan(cast, &cast->made);
}

static bool cast_loudspeaker(struct cast *cast)
{
    cast->others[0] = placed(&cast->other_voice, 15, 0.4);
    cast->others[0].latency_s = 0.02;
    cast->setup.n_jammers = 0;
    cast->setup.speakers = cast->others;
    cast->setup.n_speakers = 1;
    cast->setup.echo_db = 3;
    return true;
}

static bool cast_office(struct cast *cast)
{
    cast->others[0] = (struct gj_source){.sound = &cast->other_voice, .arrival = GJ_BY_DIFFUSION};
    cast->others[1] = placed(&cast->made, 40, 1.5);
    cast->setup.n_jammers = 2;
    cast->setup.tjr_db = 17;
    cast->setup.sensor_snr_db = 15;
    return make_fan(cast, &cast->other_voice) && make_clatter(cast, GJ_CLATTER_KEYBOARD);
}

bool gj_demo_scene_build(struct gj_scene *scene, enum gj_demo_scene which,
                         const struct gj_geometry *array, struct gj_error *error)
{
    static bool (*const casters[GJ_DEMO_SCENES])(struct cast *) = {
        cast_rival, cast_cafe, cast_keyboard, cast_walking, cast_loudspeaker, cast_office};
    *scene = (struct gj_scene){0};
    struct cast cast = {.setup = gj_scene_setup_default(GJ_SPEECH_RATE, 0), .error = error};
    cast.talker_source = placed(&cast.talker, 0, 0.5);
    struct gj_scene_setup *setup = &cast.setup;
    setup->stage.looped = true;
    setup->stage.room.t60_s = 0.2;
    setup->stage.room.spacing_cm = 12;
    setup->stage.room.array = array;
    setup->talker = &cast.talker_source;
    setup->jammers = cast.others;
    setup->n_jammers = 1;
    setup->sensor_snr_db = 50;
    setup->mismatch_db = 1;

    bool done = gj_speech_load(&cast.talker, GJ_VOICE_BOOK, GJ_SPEECH_RATE, error) &&
                gj_speech_load(&cast.other_voice, GJ_VOICE_CARDS, GJ_SPEECH_RATE, error);
    setup->n_frames = cast.talker.n_frames;
    done = done && casters[which](&cast) && gj_scene_build(scene, setup, error);
    gj_clip_free(&cast.talker);
    gj_clip_free(&cast.other_voice);
    gj_clip_free(&cast.made);
    return done;
}
