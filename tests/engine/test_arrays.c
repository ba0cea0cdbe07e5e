// Three to eight microphones, in simulated rooms.
#include "dsp/base/random.h"
#include "dsp/parameters/arrays.h"
#include "tests/engine/rig.h"

enum { RATE = 16000 };

static struct gj_array array;

static struct gj_scene_setup room_for(const char *text, double seconds,
                                      const struct gj_source *talker,
                                      const struct gj_source *jammer)
{
    struct gj_error error;
    assert_true(gj_array_parse(text, &array, &error));
    struct gj_scene_setup setup = rig_room(RATE, seconds, talker, jammer);
    setup.stage.room.array = &array.geometry;
    setup.mismatch_db = 2;
    return setup;
}

static struct take play(const struct gj_scene *scene, const struct gj_settings *settings,
                        double to_s)
{
    struct take take = take_start_with(scene, settings, &array.geometry);
    take_play_to(&take, to_s);
    return take;
}

static void assert_points_at(double angle_deg, double true_deg)
{
    assert_near(remainder(angle_deg - true_deg, 360), 0, 10);
}

static void every_shape_removes_a_rival_and_keeps_the_talker(void **state)
{
    (void)state;
    static const struct {
        const char *array;
        double talker_deg, rival_deg;
    } cases[] = {{"ring:3:8", 0, 180},
                 {"respeaker-usb", 170, -100},
                 {"ring:8:20", -60, 120},
                 {"ps3-eye", 0, 65},
                 {"line:5:6", 30, -40},
                 {"uma-8", 0, -150},
                 {"4,0,0/-4,0,0/0,3,3/0,-3,3/0,3,-3/0,-3,-3", 90, -90}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct gj_source talker = rig_talker(RATE, cases[i].talker_deg);
        const struct gj_source rival = rig_rival(RATE, cases[i].rival_deg);
        const struct gj_scene_setup setup = room_for(cases[i].array, 8, &talker, &rival);
        const struct gj_scene scene = rig_build(&setup);
        struct gj_settings settings = gj_settings_default();
        settings.steer_deg = cases[i].talker_deg;
        const struct take take = play(&scene, &settings, 8);
        const struct gj_report *report = gj_engine_report(take.engine);
        print_message("%-16.16s talker %5.1f dB, gain %5.1f dB\n", cases[i].array,
                      take_talker_db(&take, 4, 8), take_gain_db(&take, 4, 8));
        assert_near(take_talker_db(&take, 4, 8), 0, 2.5);
        assert_at_least(take_gain_db(&take, 4, 8), 15);
        assert_points_at(report->talker_deg, cases[i].talker_deg);
        assert_points_at(report->noise_deg, cases[i].rival_deg);
        assert_near(gj_report_beam_db(report, cases[i].talker_deg), 0, 3);
        assert_at_most(gj_report_beam_db(report, cases[i].rival_deg), -6);
        for (int mic = 0; mic < array.geometry.count; mic++)
            assert_int_equal(report->inputs[mic].fault, GJ_INPUT_SOUND);
    }
}

static void a_ring_finds_the_only_voice_all_round_within_a_second(void **state)
{
    const struct gj_settings settings = rig_wanted(state);
    for (int angle_deg = -180; angle_deg < 180; angle_deg += 50) {
        const struct gj_source talker = rig_talker(RATE, angle_deg);
        const struct gj_scene_setup setup = room_for("respeaker-usb", 3.2, &talker, NULL);
        const struct gj_scene scene = rig_build(&setup);
        struct take take = take_start_with(&scene, &settings, &array.geometry);
        gj_engine_aim(take.engine);
        take_play_to(&take, 1.3); // the reader starts at 0.3 s
        const struct gj_report *report = gj_engine_report(take.engine);
        assert_true(report->round && report->talker_found);
        assert_points_at(report->talker_deg, angle_deg);
        take_play_to(&take, 3.2);
        assert_near(take_kept_db(&take, &scene.talker[0], 1, 3), 0, 2.5);
        assert_true(gj_engine_report(take.engine)->aim.found);
        assert_points_at(gj_engine_report(take.engine)->aim.steer_deg, angle_deg);
    }
}

static void a_talker_is_followed_round_the_back(void **state)
{
    (void)state;
    static const struct gj_waypoint walk[] = {{0, 140}, {1, 140}, {6, 220}};
    struct gj_source talker = rig_talker(RATE, 140);
    talker.path = walk;
    talker.n_waypoints = sizeof walk / sizeof walk[0];
    const struct gj_scene_setup setup = room_for("ring:4:9", 7, &talker, NULL);
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = gj_settings_default();
    settings.steer_deg = 140;
    const struct take take = play(&scene, &settings, 7);
    for (int second = 1; second < 7; second += 2)
        assert_near(take_kept_db(&take, &scene.talker[0], second, second + 2), 0, 2.5);
    assert_points_at(gj_engine_report(take.engine)->talker_deg, 220);
}

static void spoil(const struct gj_scene *scene, int mic, enum gj_input_fault fault, size_t late)
{
    struct gj_random random = {3};
    const double level = sqrt(gj_clip_variance(&scene->talker[mic]));
    float *talker = scene->talker[mic].samples, *noise = scene->noise[mic].samples;
    const int from = fault == GJ_INPUT_COPIED ? 0 : mic;
    const float gain =
        fault == GJ_INPUT_REVERSED ? -1.0F : (float)(fault == GJ_INPUT_COPIED || late);
    for (size_t i = scene->n_frames; i-- > RATE;) {
        talker[i] = gain * scene->talker[from].samples[i - late];
        noise[i] = gain * scene->noise[from].samples[i - late];
        if (fault == GJ_INPUT_UNRELATED && !late)
            noise[i] = (float)(level * (sin(2 * M_PI * 100 * (double)i / RATE) +
                                        0.1 * gj_random_gaussian(&random)));
    }
}

static void a_bad_microphone_is_named_and_costs_little(void **state)
{
    (void)state;
    static const struct {
        enum gj_input_fault fault;
        int mic;
        size_t late;
    } cases[] = {{GJ_INPUT_DEAD, 0, 0},
                 {GJ_INPUT_REVERSED, 0, 0},
                 {GJ_INPUT_COPIED, 2, 0},
                 {GJ_INPUT_UNRELATED, 3, 0},
                 {GJ_INPUT_UNRELATED, 1, RATE / 25}};
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(120);
    const struct gj_scene_setup setup = room_for("ring:4:9", 7, &talker, &noise);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct gj_scene scene = rig_build(&setup);
        spoil(&scene, cases[i].mic, cases[i].fault, cases[i].late);
        const struct take take = play(&scene, NULL, 7);
        const struct gj_report *report = gj_engine_report(take.engine);
        for (int mic = 0; mic < 4; mic++)
            assert_int_equal(report->inputs[mic].fault,
                             mic == cases[i].mic ? cases[i].fault : GJ_INPUT_SOUND);
        print_message("fault %d: gain %.1f dB\n", cases[i].fault, take_gain_db(&take, 4, 7));
        assert_no_burst(&take);
        assert_near(take_kept_db(&take, &scene.talker[cases[i].mic == 2 ? 3 : 2], 4, 7), 0, 3.5);
        assert_at_least(take_gain_db(&take, 4, 7), 12);
    }
}

static void echo_is_cancelled_in_every_microphone(void **state)
{
    (void)state;
    struct gj_source speaker = rig_rival(RATE, 10), talker = rig_talker(RATE, 0);
    speaker.latency_s = 0.03;
    talker.start_s = 6;
    struct gj_scene_setup setup = room_for("ring:6:9", 9, &talker, NULL);
    setup.speakers = &speaker;
    setup.n_speakers = 1;
    setup.echo_db = 10;
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = rig_settings("sum");
    settings.postfilter_db = 0;
    const struct take take = play(&scene, &settings, 9);
    assert_at_most(take_level_db(&take, 4, 6), -20);
    assert_near(take_kept_db(&take, &scene.talker[0], 6, 9), 0, 2.5);
}

static void every_filter_runs_and_the_block_size_does_not_show(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(100);
    const struct gj_scene_setup setup = room_for("ring:5:10", 3, &talker, &noise);
    const struct gj_scene scene = rig_build(&setup);
    struct take usual = play(&scene, NULL, 3), odd = take_start_with(&scene, NULL, &array.geometry);
    odd.block = 37;
    take_play_to(&odd, 3);
    assert_memory_equal(odd.out, usual.out, scene.n_frames * sizeof(float));

    struct take take = play(&scene, NULL, 0.2);
    for (size_t filter = 1; filter <= gj_filter_count; filter++) {
        const struct gj_settings settings =
            rig_settings(gj_filters[filter % gj_filter_count]->name);
        take_change(&take, &settings);
        take_play_to(&take, 0.2 + 0.1 * (double)filter);
    }
    take_play_to(&take, 3);
    assert_no_burst(&take);
    assert_at_least(take_gain_db(&take, 2, 3), take_gain_db(&usual, 2, 3) - 5);
}

static void a_geometry_of_two_is_a_pair_turned_any_way(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 20);
    const struct gj_scene_setup setup = room_for("0,5/0,-5", 2, &talker, NULL);
    const struct gj_scene scene = rig_build(&setup);
    const struct gj_report *report = gj_engine_report(play(&scene, NULL, 2).engine);
    assert_points_at(report->talker_deg, 20);
    assert_near(report->spacing_cm, 10, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_shape_removes_a_rival_and_keeps_the_talker),
        RIG_TEST_BOTH(a_ring_finds_the_only_voice_all_round_within_a_second),
        RIG_TEST(a_talker_is_followed_round_the_back),
        RIG_TEST(a_bad_microphone_is_named_and_costs_little),
        RIG_TEST(echo_is_cancelled_in_every_microphone),
        RIG_TEST(every_filter_runs_and_the_block_size_does_not_show),
        RIG_TEST(a_geometry_of_two_is_a_pair_turned_any_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
