// Scenes for the engine's tests, a way to play them, and measures of what comes out. All memory
// lasts until rig_teardown.
#pragma once

#include "dsp/engine/engine.h"
#include "lab/scene/scene.h"
#include "tests/support/check.h"

#define RIG_TEST(test) cmocka_unit_test_teardown(test, rig_teardown)
int rig_teardown(void **state);

float *rig_silence(size_t n_frames);

// A source in the room: the book's reader, the card player, or white noise.
struct gj_source rig_talker(int rate, double angle_deg);
struct gj_source rig_rival(int rate, double angle_deg);
struct gj_source rig_noise(double angle_deg);

// A living room with a T60 of 0.3 s and quiet microphones, 10 cm apart. Both sources are as loud,
// and either may be NULL.
struct gj_scene_setup rig_room(int rate, double seconds, const struct gj_source *talker,
                               const struct gj_source *jammer);
struct gj_scene rig_build(const struct gj_scene_setup *setup);

// A tone on both microphones alike, as the talker, and no noise.
struct gj_scene rig_tone(int rate, double seconds, double hz, double amplitude);

// A scene being played, with its noise on the slaved path.
struct take {
    const struct gj_scene *scene;
    struct gj_settings settings;
    struct gj_engine *engine;
    size_t at, block;
    float *out, *removed, *dry;
    float *noise_out, *noise_dry;
    float *others[GJ_MOST_MICROPHONES]; // a block of each microphone after the second
};

// With the limiter, in blocks of 256. NULL is the default settings.
struct take take_start(const struct gj_scene *scene, const struct gj_settings *settings);
struct take take_start_from(const struct gj_scene *scene, const struct gj_settings *settings,
                            const struct gj_calibration *calibration);
struct take take_start_with(const struct gj_scene *scene, const struct gj_settings *settings,
                            const struct gj_geometry *geometry);
void take_play_to(struct take *take, double seconds);
struct take take_whole(const struct gj_scene *scene, const struct gj_settings *settings);
void take_change(struct take *take, const struct gj_settings *settings);

// Changes from the sum to the output over a span, weighted for intelligibility.
double take_talker_db(const struct take *take, double from_s, double to_s);
double take_gain_db(const struct take *take, double from_s, double to_s);

// The plain level of the output over that of the sum.
double take_level_db(const struct take *take, double from_s, double to_s);

// Fails on a sample that is not finite.
double rig_peak(const float *samples, size_t n_frames);

struct gj_settings rig_settings(const char *filter);

// The defaults with `wanted=any`, which passes tones and noise from the front.
const struct gj_settings *rig_any(void);

// The defaults, with `wanted` as the test's state has it.
#define RIG_TEST_BOTH(test) \
    {#test " (voice)", test, NULL, rig_teardown, &(int){GJ_WANTED_VOICE}}, \
    { \
#test " (any)", test, NULL, rig_teardown, &(int) \
        { \
            GJ_WANTED_ANY \
        } \
    }
struct gj_settings rig_wanted(void **state);

// The talker's level at the output over that in a clip, such as one microphone's, in dB.
double take_kept_db(const struct take *take, const struct gj_clip *heard, double from_s,
                    double to_s);

// No 10 ms of the output may be louder than twice the sum's peak of the last 100 ms.
void assert_no_burst(const struct take *take);
