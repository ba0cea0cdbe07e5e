// The leveller, in the whole engine, with real speech.
#include "tests/engine/rig.h"

#include <ebur128.h>
#include <string.h>

enum { RATE = 16000, TURN_S = 5, TURNS = 4 };
#define GUEST_DB (-14.0)

static double level_db(const float *samples, double from_s, double to_s)
{
    const size_t first = (size_t)(from_s * RATE);
    const struct gj_clip clip = {(float *)samples + first, (size_t)(to_s * RATE) - first};
    return 10 * log10(gj_clip_variance(&clip));
}

// The host and a quieter guest take turns. Both say the same, so that their turns compare.
static struct gj_scene conversation(double guest_deg)
{
    const struct gj_source host = rig_talker(RATE, 0), guest = rig_talker(RATE, guest_deg);
    const struct gj_scene_setup setups[2] = {rig_room(RATE, TURN_S, &host, NULL),
                                             rig_room(RATE, TURN_S, &guest, NULL)};
    const struct gj_scene turns[2] = {rig_build(&setups[0]), rig_build(&setups[1])};
    const struct gj_scene scene = rig_tone(RATE, TURNS * TURN_S, 0, 0);
    for (int mic = 0; mic < 2; mic++) {
        for (size_t i = 0; i < scene.n_frames; i++) {
            const size_t who = i / turns[0].n_frames % 2, at = i % turns[0].n_frames;
            scene.talker[mic].samples[i] =
                turns[who].talker[mic].samples[at] * (float)pow(10, (double)who * GUEST_DB / 20);
            scene.noise[mic].samples[i] = turns[0].noise[mic].samples[at];
        }
    }
    return scene;
}

static struct gj_settings levelled(double lufs)
{
    struct gj_settings settings = gj_settings_default();
    settings.level_lufs = lufs;
    return settings;
}

static double against_host_db(const struct take *take, int turn, double from_s, double to_s)
{
    const double start_s = turn * TURN_S, host_s = 2 * TURN_S;
    return level_db(take->out, start_s + from_s, start_s + to_s) -
           level_db(take->out, host_s + from_s, host_s + to_s);
}

static void a_quiet_guest_is_brought_up_and_remembered(void **state)
{
    (void)state;
    const struct gj_scene scene = conversation(25);
    const struct gj_settings settings = levelled(-23);
    const struct take take = take_whole(&scene, &settings), plain = take_whole(&scene, NULL);
    assert_near(against_host_db(&plain, 1, 2, 3), GUEST_DB, 2);
    assert_near(against_host_db(&take, 1, 2, 3), 0, 3);
    assert_near(against_host_db(&take, 3, 0, 1), 0, 3);
    // The host comes back with no shout.
    assert_at_most(rig_peak(take.out + 2 * TURN_S * RATE, RATE),
                   2 * rig_peak(take.out + (2 * TURN_S + 1) * RATE, 4 * RATE));
}

static void a_guest_in_the_same_place_is_brought_up_too(void **state)
{
    (void)state;
    const struct gj_scene scene = conversation(0);
    const struct gj_settings settings = levelled(-23);
    const struct take take = take_whole(&scene, &settings);
    assert_near(against_host_db(&take, 1, 2, 3), 0, 3);
    assert_near(against_host_db(&take, 3, 2, 3), 0, 3);
}

static void the_voice_comes_out_at_the_loudness_asked_for(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0);
    struct gj_scene_setup setup = rig_room(RATE, 12, &talker, NULL);
    static const double cases[][2] = {{-45, -23}, {-20, -33}, {-30, -19}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        setup.level_db = cases[i][0];
        const struct gj_scene scene = rig_build(&setup);
        const struct gj_settings settings = levelled(cases[i][1]);
        const struct take take = take_whole(&scene, &settings);
        ebur128_state *meter = ebur128_init(1, RATE, EBUR128_MODE_I);
        double lufs;
        ebur128_add_frames_float(meter, take.out + 2 * RATE, 10 * RATE);
        ebur128_loudness_global(meter, &lufs);
        ebur128_destroy(&meter);
        assert_near(lufs, cases[i][1], 1.5);
    }
}

static void a_pause_does_not_swell(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, 12, &talker, &noise);
    setup.tjr_db = 15;
    const struct gj_scene scene = rig_build(&setup);
    for (int mic = 0; mic < 2; mic++)
        memset(scene.talker[mic].samples + 5 * RATE, 0, 7 * RATE * sizeof(float));
    const struct gj_settings settings = levelled(-20);
    struct take take = take_start(&scene, &settings);
    take_play_to(&take, 5.3);
    const float gain_db = gj_engine_report(take.engine)->leveller_db;
    assert_at_least(gain_db, 3);
    take_play_to(&take, 12);
    assert_near(gj_engine_report(take.engine)->leveller_db, gain_db, 0.01);
}

static void bypass_and_the_removed_noise_are_not_levelled(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    const struct gj_scene_setup setup = rig_room(RATE, 3, &talker, &noise);
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = levelled(-16);
    const struct take plain = take_whole(&scene, NULL), take = take_whole(&scene, &settings);
    assert_at_least(level_db(take.out, 2, 3), level_db(plain.out, 2, 3) + 6);
    assert_memory_equal(take.removed, plain.removed, scene.n_frames * sizeof(float));
    settings.bypass = true;
    assert_memory_equal(take_whole(&scene, &settings).out, plain.dry,
                        scene.n_frames * sizeof(float));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_quiet_guest_is_brought_up_and_remembered),
        RIG_TEST(a_guest_in_the_same_place_is_brought_up_too),
        RIG_TEST(the_voice_comes_out_at_the_loudness_asked_for),
        RIG_TEST(a_pause_does_not_swell),
        RIG_TEST(bypass_and_the_removed_noise_are_not_levelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
