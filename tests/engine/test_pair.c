// Two inputs that are not a pair of microphones: the voice goes on, and the report says why.
#include "dsp/base/random.h"
#include "dsp/filters/filter.h"
#include "tests/engine/rig.h"

#include <string.h>

enum { RATE = 16000, SECONDS = 9 };

static struct gj_scene scene_at(double tjr_db)
{
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, SECONDS, &talker, &noise);
    setup.mismatch_db = 2;
    setup.tjr_db = tjr_db;
    return rig_build(&setup);
}

static void scale(const struct gj_scene *scene, int mic, double from_s, double to_s, double gain)
{
    const size_t from = (size_t)(from_s * RATE), count = (size_t)((to_s - from_s) * RATE);
    gj_clip_scale(&(struct gj_clip){scene->talker[mic].samples + from, count}, gain);
    gj_clip_scale(&(struct gj_clip){scene->noise[mic].samples + from, count}, gain);
}

// With sizes against the talker's level.
static void add_hum(const struct gj_scene *scene, int mic, double from_s, double hum, double hiss)
{
    struct gj_random random = {1 + mic};
    const double level =
        sqrt(gj_clip_variance(&scene->talker[0]) + gj_clip_variance(&scene->talker[1]));
    for (size_t i = (size_t)(from_s * RATE); i < scene->n_frames; i++) {
        const double turn = 2 * M_PI * 100 * (double)i / RATE;
        scene->noise[mic].samples[i] += (float)(level * (hum * (sin(turn) + 0.2 * sin(3 * turn)) +
                                                         hiss * gj_random_gaussian(&random)));
    }
}

// From `late_s` at the start, and later by `drift` of the time.
static void delay(const struct gj_scene *scene, int mic, double late_s, double drift)
{
    const struct gj_clip *const parts[] = {&scene->talker[mic], &scene->noise[mic]};
    for (int part = 0; part < 2; part++) {
        float *samples = parts[part]->samples;
        const float *old =
            memcpy(rig_silence(scene->n_frames), samples, scene->n_frames * sizeof(float));
        for (size_t i = 0; i < scene->n_frames; i++) {
            const double place = (double)i * (1 - drift) - late_s * RATE - 1e-9;
            samples[i] = 0;
            for (long k = lround(fmax(0, place - 8));
                 k <= lround(fmin(place + 8, (double)scene->n_frames - 1)); k++) {
                const double x = M_PI * (place - (double)k);
                samples[i] += (float)(old[k] * sin(x) / x * (0.5 + 0.5 * cos(x / 9)));
            }
        }
    }
}

// Against the fainter microphone, which is the first.
static void assert_kept(const struct take *take, const struct gj_clip *heard, double from_s)
{
    for (int second = (int)from_s; second + 2 <= SECONDS; second += 2)
        assert_between(take_kept_db(take, heard, second, second + 2), -2.5, 3.5);
}

static void the_voice_goes_on_from_either_microphone_even_while_steered(void **state)
{
    for (int dead = 0; dead < 2; dead++) {
        const struct gj_scene scene = scene_at(0);
        scale(&scene, dead, 3, 5, 0);
        struct gj_settings settings = rig_wanted(state);
        settings.steer_deg = 20 * dead;
        settings.spacing_cm = 10;
        struct take take = take_start(&scene, &settings);
        take_play_to(&take, 3.2);
        const struct gj_report *report = gj_engine_report(take.engine);
        assert_true(report->dead[dead] && !report->dead[1 - dead]);
        assert_int_equal(report->pair.fault, GJ_PAIR_DEAD);

        take_play_to(&take, 5);
        const float *heard = scene.talker[1 - dead].samples, *noise = scene.noise[1 - dead].samples;
        const size_t lag = (size_t)gj_settings_delay_frames(&settings, RATE);
        for (size_t i = 7 * RATE / 2; i < 5 * RATE; i++)
            assert_near(take.dry[i], heard[i - lag] + noise[i - lag], 0.01);
        if (settings.wanted == GJ_WANTED_ANY)
            assert_near(take_talker_db(&take, 3.5, 4.5), 0, 0.3);

        take_play_to(&take, SECONDS);
        assert_int_equal(gj_engine_report(take.engine)->pair.fault, GJ_PAIR_SOUND);
        assert_no_burst(&take);
        assert_at_least(take_gain_db(&take, 6, SECONDS), 8);
    }
}

static void a_pulled_cable_that_hums_or_hisses_is_left_out(void **state)
{
    static const double sizes[][2] = {{0.1, 0.01}, {0, 0.1}, {2, 0.03}};
    const struct gj_settings settings = rig_wanted(state);
    for (int i = 0; i < 3; i++) {
        const struct gj_scene scene = scene_at(25);
        const int pulled = i % 2;
        scale(&scene, pulled, 2 * (i > 0), SECONDS, 0);
        add_hum(&scene, pulled, 2 * (i > 0), sizes[i][0], sizes[i][1]);
        const struct take take = take_whole(&scene, &settings);
        const struct gj_pair_report *pair = &gj_engine_report(take.engine)->pair;
        assert_int_equal(pair->fault, GJ_PAIR_UNRELATED);
        assert_int_equal(pair->kept, 1 - pulled);
        assert_kept(&take, &scene.talker[1 - pulled], 3);
    }
}

static void a_late_or_drifting_channel_costs_no_voice(void **state)
{
    static const struct {
        double late_ms, ppm;
        bool alone;
    } cases[] = {{0.1, 0, false}, {0.6, 0, false}, {0, 50, false}, {0.8, 50, true},
                 {3, 0, true},    {20, 0, true},   {50, 0, true}};
    const struct gj_settings settings = rig_wanted(state);
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct gj_scene scene = scene_at(25);
        delay(&scene, 1, cases[i].late_ms / 1000, 1e-6 * cases[i].ppm);
        const struct take take = take_whole(&scene, &settings);
        const struct gj_pair_report *pair = &gj_engine_report(take.engine)->pair;
        print_message("%g ms, %g ppm: fault %d, %.1f ms\n", cases[i].late_ms, cases[i].ppm,
                      pair->fault, pair->late_ms);
        assert_int_equal(pair->fault, cases[i].alone ? GJ_PAIR_LATE : GJ_PAIR_SOUND);
        assert_int_equal(pair->kept, 0);
        assert_kept(&take, &scene.talker[0], 1);
    }
}

static void hum_of_opposite_sign_turns_nothing_over(void **state)
{
    const struct gj_scene scene = scene_at(25);
    scale(&scene, 0, 0, 2, 0);
    scale(&scene, 1, 0, 2, 0);
    add_hum(&scene, 0, 0, 1, 0.003);
    add_hum(&scene, 1, 0, -1, 0.003);
    const struct gj_settings settings = rig_wanted(state);
    const struct take take = take_whole(&scene, &settings);
    assert_int_equal(gj_engine_report(take.engine)->resets_by_cause[GJ_RESET_INPUTS], 0);
    assert_kept(&take, &scene.talker[0], 2);
}

static void a_gust_on_one_microphone_does_not_kill_the_other(void **state)
{
    const struct gj_scene scene = scene_at(0);
    struct gj_random random = {7};
    for (int mic = 0; mic < 2; mic++)
        gj_clip_scale(&scene.talker[mic], 0);
    const double size = 4500 * sqrt(gj_clip_variance(&scene.noise[0]));
    double once = 0, twice = 0;
    for (size_t i = 3 * RATE; i < 9 * RATE / 2; i++) {
        once += 0.03 * (gj_random_gaussian(&random) - once);
        twice += 0.03 * (once - twice);
        scene.noise[1].samples[i] += (float)(size * twice / 7);
    }
    const struct gj_settings settings = rig_wanted(state);
    struct take take = take_start(&scene, &settings);
    for (int tenth = 30; tenth <= 50; tenth++) {
        take_play_to(&take, tenth / 10.0);
        assert_int_equal(gj_engine_report(take.engine)->pair.fault, GJ_PAIR_SOUND);
    }
    take_play_to(&take, SECONDS);
    assert_near(take_gain_db(&take, 7, 9), take_gain_db(&take, 2, 3), 3);
}

static void a_reversed_microphone_is_turned_over_and_back(void **state)
{
    const struct gj_scene scene = scene_at(0);
    const struct gj_settings settings = rig_wanted(state);
    const struct take usual = take_whole(&scene, &settings);
    scale(&scene, 1, 0, 5, -1);
    struct take take = take_start(&scene, &settings);
    take_play_to(&take, 0.5);
    assert_true(gj_engine_report(take.engine)->calibration.reversed);
    take_play_to(&take, 5.5);
    assert_false(gj_engine_report(take.engine)->calibration.reversed);
    take_play_to(&take, SECONDS);
    assert_no_burst(&take);
    assert_near(take_gain_db(&take, 3, 5), take_gain_db(&usual, 3, 5), 1.5);
    assert_near(take_gain_db(&take, 7, 9), take_gain_db(&usual, 7, 9), 1.5);
}

static void a_moment_that_looks_reversed_turns_nothing_over(void **state)
{
    const struct gj_scene scene = scene_at(0);
    scale(&scene, 1, 4, 4.18, -1);
    const struct gj_settings settings = rig_wanted(state);
    const struct take take = take_whole(&scene, &settings);
    assert_int_equal(gj_engine_report(take.engine)->resets_by_cause[GJ_RESET_INPUTS], 0);
}

static void a_reversed_test_tone_is_turned_over_too(void **state)
{
    (void)state;
    const struct gj_scene scene = rig_tone(RATE, 2, 1000, 0.1);
    gj_clip_scale(&scene.talker[1], -1);
    assert_near(rig_peak(take_whole(&scene, rig_any()).out + RATE, RATE), 0.1, 0.005);
}

static void copies_are_reported_whatever_their_gain(void **state)
{
    static const double gains[] = {1, 0.99, 0.7, -1};
    const struct gj_settings settings = rig_wanted(state);
    const struct gj_scene scene = scene_at(25);
    assert_false(gj_engine_report(take_whole(&scene, &settings).engine)->identical);
    for (int i = 0; i < 4; i++) {
        memcpy(scene.talker[1].samples, scene.talker[0].samples, scene.n_frames * sizeof(float));
        memcpy(scene.noise[1].samples, scene.noise[0].samples, scene.n_frames * sizeof(float));
        scale(&scene, 1, 0, SECONDS, gains[i]);
        add_hum(&scene, 1, 0, 0, 0.001 * i);
        const struct take take = take_whole(&scene, &settings);
        assert_true(gj_engine_report(take.engine)->identical);
        assert_kept(&take, &scene.talker[gains[i] < 1], 1);
    }
}

static void a_deep_voice_on_a_close_pair_is_no_copy(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 0);
    talker.distance_m = 0.4;
    float low = 0;
    for (size_t i = 0; i < talker.sound->n_frames; i++)
        talker.sound->samples[i] = low += 0.08F * (talker.sound->samples[i] - low);
    struct gj_scene_setup setup = rig_room(RATE, 6, &talker, NULL);
    setup.stage.room.spacing_cm = 6;
    const struct gj_scene scene = rig_build(&setup);
    struct take take = take_start(&scene, NULL);
    for (int tenth = 10; tenth <= 60; tenth++) {
        take_play_to(&take, tenth / 10.0);
        assert_false(gj_engine_report(take.engine)->identical);
    }
}

// Each is heard by the other's microphone too, later and fainter.
static void two_people_with_a_microphone_each_are_both_kept(void **state)
{
    (void)state;
    static const double crosstalks[] = {0.25, 0.02, 0};
    struct gj_source first = rig_talker(RATE, 0), second = rig_rival(RATE, 0);
    first.distance_m = second.distance_m = 0.3;
    second.start_s = 2;
    const struct gj_scene_setup setup = rig_room(RATE, SECONDS, &first, &second);
    for (int i = 0; i < 3; i++) {
        const struct gj_scene scene = rig_build(&setup);
        const struct gj_clip *const far[] = {&scene.talker[1], &scene.noise[0]};
        for (int who = 0; who < 2; who++) {
            const size_t late = RATE / 250;
            memmove(far[who]->samples + late, far[who]->samples,
                    (scene.n_frames - late) * sizeof(float));
            gj_clip_scale(far[who], crosstalks[i]);
        }
        const struct take take = take_whole(&scene, NULL);
        assert_int_equal(gj_engine_report(take.engine)->pair.fault, GJ_PAIR_APART);
        for (int at_s = 3; at_s < SECONDS; at_s += 2) {
            assert_near(take_kept_db(&take, &scene.talker[0], at_s, at_s + 2), 0, 3);
            assert_near(take_gain_db(&take, at_s, at_s + 2), 0, 3);
        }
    }
}

static void one_microphone_is_cleaned_with_no_fault_and_a_second_may_join(void **state)
{
    (void)state;
    struct gj_scene scene = scene_at(5);
    const struct gj_geometry one = gj_geometry_line(1, 0);
    scene.n_microphones = 1;
    struct take told = take_start_with(&scene, NULL, &one), take = take_start(&scene, NULL);
    take_play_to(&told, 4);
    take_play_to(&take, 4);
    const struct gj_report *report = gj_engine_report(take.engine);
    assert_true(report->pair.fault == GJ_PAIR_SOUND && !report->identical);
    assert_int_equal(report->geometry.count, 1);
    assert_near(take_kept_db(&take, &scene.talker[0], 1, 4), 0, 3);
    assert_at_least(take_gain_db(&take, 1, 4), 3);
    assert_near(take_gain_db(&told, 1, 4), take_gain_db(&take, 1, 4), 0.3);

    scene.n_microphones = 2;
    take_play_to(&take, SECONDS);
    assert_no_burst(&take);
    assert_at_least(take_gain_db(&take, 6, SECONDS), take_gain_db(&take, 1, 4) + 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST_BOTH(the_voice_goes_on_from_either_microphone_even_while_steered),
        RIG_TEST_BOTH(a_pulled_cable_that_hums_or_hisses_is_left_out),
        RIG_TEST_BOTH(a_late_or_drifting_channel_costs_no_voice),
        RIG_TEST_BOTH(hum_of_opposite_sign_turns_nothing_over),
        RIG_TEST_BOTH(a_gust_on_one_microphone_does_not_kill_the_other),
        RIG_TEST_BOTH(a_reversed_microphone_is_turned_over_and_back),
        RIG_TEST_BOTH(a_moment_that_looks_reversed_turns_nothing_over),
        RIG_TEST_BOTH(copies_are_reported_whatever_their_gain),
        RIG_TEST(a_deep_voice_on_a_close_pair_is_no_copy),
        RIG_TEST(two_people_with_a_microphone_each_are_both_kept),
        RIG_TEST(one_microphone_is_cleaned_with_no_fault_and_a_second_may_join),
        RIG_TEST(a_reversed_test_tone_is_turned_over_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
