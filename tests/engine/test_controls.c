// What each control does to a running engine, and what the report says.
#include "dsp/filters/filter.h"
#include "tests/engine/rig.h"

#include <string.h>

enum { RATE = 16000 };

// What is left of the output when a tone of this frequency is notched out: a click shows at about
// its own size, and a slow change of the tone's level or phase hardly at all.
static double click_size(const struct take *take, double hz, double from_s)
{
    const int rate = take->scene->rate;
    const double twice_cosine = 2 * cos(2 * M_PI * hz / rate);
    const float *x = take->out;
    double largest = 0;
    for (size_t i = (size_t)(from_s * rate); i < take->at; i++)
        largest = fmax(largest, fabs(x[i] - twice_cosine * x[i - 1] + x[i - 2]));
    return largest;
}

// A tone from the side, so that the filters differ in what they make of it.
static struct gj_scene side_tone(double seconds, double hz)
{
    struct gj_scene scene = rig_tone(48000, seconds, hz, 0.25);
    memmove(scene.talker[1].samples + 12, scene.talker[1].samples,
            (scene.n_frames - 12) * sizeof(float));
    return scene;
}

static void switching_filters_does_not_click(void **state)
{
    (void)state;
    const double seconds = 0.4 * (double)(2 * gj_filter_count + 2);
    const struct gj_scene scenes[] = {rig_tone(48000, seconds, 440, 0.25), side_tone(seconds, 440)};
    for (int i = 0; i < 2; i++) {
        struct take take = take_start(&scenes[i], rig_any());
        for (size_t turn = 1; turn <= 2 * gj_filter_count; turn++) {
            take_play_to(&take, 0.4 * (double)turn + 0.0007);
            struct gj_settings next = rig_settings(gj_filters[turn % 2 ? turn / 2 : 0]->name);
            next.wanted = GJ_WANTED_ANY;
            take_change(&take, &next);
        }
        take_play_to(&take, INFINITY);
        assert_at_most(click_size(&take, 440, 0.3), i == 0 ? 0.0005 : 0.01);
    }
}

static void no_global_control_clicks(void **state)
{
    (void)state;
    const struct gj_scene scene = rig_tone(48000, 3.4, 440, 0.25);
    struct take take = take_start(&scene, rig_any());
    struct gj_settings settings = take.settings;
    bool *const switches[] = {&settings.bypass, &settings.mute, &settings.protect,
                              &settings.condition};
    double *const values[] = {&settings.gain_db, &settings.steer_deg, &settings.delay_ms,
                              &settings.postfilter_db};
    static const double other_values[] = {-20, 60, 17, 0};
    for (int turn = 0; turn < 16; turn++) {
        take_play_to(&take, 0.2 * (turn + 1) + 0.0007);
        if (turn % 2)
            settings = *rig_any();
        else if (turn < 8)
            *switches[turn / 2] ^= true;
        else
            *values[turn / 2 - 4] = other_values[turn / 2 - 4];
        take_change(&take, &settings);
    }
    take_play_to(&take, INFINITY);
    assert_at_most(click_size(&take, 440, 0.1), 0.003);
}

static void dragging_the_delay_does_not_click(void **state)
{
    (void)state;
    const struct gj_scene scene = rig_tone(48000, 1, 440, 0.25);
    struct take take = take_start(&scene, rig_any());
    for (int step = 0; step < 40; step++) {
        take_play_to(&take, 0.2 + 0.011 * step);
        struct gj_settings settings = *rig_any();
        settings.delay_ms = 9 + 0.27 * step;
        take_change(&take, &settings);
    }
    take_play_to(&take, INFINITY);
    assert_at_most(click_size(&take, 440, 0.1), 0.003);
}

static struct gj_scene noise_alone(double seconds, double angle_deg)
{
    const struct gj_source noise = rig_noise(angle_deg);
    const struct gj_scene_setup setup = rig_room(RATE, seconds, NULL, &noise);
    return rig_build(&setup);
}

static void bypass_gain_and_mute_do_as_they_say(void **state)
{
    (void)state;
    const struct gj_scene scene = noise_alone(4, 50);
    struct gj_settings settings = gj_settings_default();
    settings.bypass = true;
    settings.gain_db = -6;
    struct take take = take_start(&scene, &settings);
    take_play_to(&take, 2);
    assert_near(take_level_db(&take, 0, 2), -6, 0.001);

    // The filter has gone on learning behind the bypass.
    settings = gj_settings_default();
    take_change(&take, &settings);
    take_play_to(&take, 3);
    assert_at_most(take_level_db(&take, 2.03, 2.1), -10);

    settings.mute = true;
    take_change(&take, &settings);
    take_play_to(&take, 4);
    assert_true(rig_peak(take.out + 7 * RATE / 2, RATE / 2) == 0);
    assert_true(rig_peak(take.removed + 7 * RATE / 2, RATE / 2) == 0);
}

static void retuning_keeps_the_weights_and_a_reset_does_not(void **state)
{
    (void)state;
    const struct gj_scene scene = noise_alone(5, 50);
    struct gj_settings settings = gj_settings_default();
    settings.postfilter_db = 0;
    struct take take = take_start(&scene, &settings);
    take_play_to(&take, 3);
    settings.tuning.memory_ms = 20;
    settings.tuning.mu = 0;
    take_change(&take, &settings);
    take_play_to(&take, 4);
    assert_at_least(take_gain_db(&take, 2, 3), 5);
    assert_near(take_gain_db(&take, 3, 4), take_gain_db(&take, 2.7, 3), 0.5);

    settings = gj_settings_default();
    settings.postfilter_db = 0;
    settings.freeze = true;
    take_change(&take, &settings);
    gj_engine_reset(take.engine);
    take_play_to(&take, 5);
    assert_near(take_gain_db(&take, 4.2, 5), 0, 0.01);
    assert_int_equal(gj_engine_report(take.engine)->resets, 0);
    assert_int_equal(gj_engine_report(take.engine)->resets_by_cause[GJ_RESET_ASKED], 1);
}

static void frozen_weights_outlast_a_reversed_microphone(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, 8, &talker, &noise);
    setup.tjr_db = 10;
    const struct gj_scene scene = rig_build(&setup);
    gj_clip_scale(&(struct gj_clip){scene.talker[1].samples + 3 * RATE, 5 * RATE}, -1);
    gj_clip_scale(&(struct gj_clip){scene.noise[1].samples + 3 * RATE, 5 * RATE}, -1);
    for (int frozen = 0; frozen < 2; frozen++) {
        struct gj_settings settings = gj_settings_default();
        settings.postfilter_db = 0;
        struct take take = take_start(&scene, &settings);
        take_play_to(&take, 3);
        settings.freeze = frozen;
        take_change(&take, &settings);
        take_play_to(&take, 8);
        const struct gj_report *report = gj_engine_report(take.engine);
        assert_true(report->calibration.reversed);
        assert_int_equal(report->resets_by_cause[GJ_RESET_INPUTS], !frozen);
        assert_at_least(take_gain_db(&take, 6, 8), 3);
    }
}

static void the_postfilter_stops_at_its_floor(void **state)
{
    (void)state;
    const struct gj_scene scene = noise_alone(3, 50);
    struct gj_settings settings = rig_settings("sum");
    settings.postfilter_db = 6;
    const struct take take = take_whole(&scene, &settings);
    assert_between(take_gain_db(&take, 2, 3), 3, 6);
}

static void the_report_shows_the_noise_and_the_beam(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(-50);
    struct gj_scene_setup setup = rig_room(RATE, 12, &talker, &noise);
    setup.stage.room.t60_s = 0.1;
    setup.mismatch_db = 3;
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = gj_settings_default();
    settings.spacing_cm = 10;
    const struct take take = take_whole(&scene, &settings);
    const struct gj_report *report = gj_engine_report(take.engine);
    assert_true(report->noise_found);
    assert_near(report->noise_deg, -50, 6);
    assert_near(report->mismatch_db, 3, 0.7);
    assert_near(gj_report_beam_db(report, 0), 0, 1.5);
    assert_at_most(gj_report_beam_db(report, -50), -10);
    assert_at_least(gj_report_beam_db(report, 50), -4);
}

static struct gj_aim aim_at(const struct gj_source *talker, const struct gj_source *jammer)
{
    struct gj_scene_setup setup = rig_room(RATE, 4.2, talker, jammer);
    setup.tjr_db = jammer->sound ? 6 : 0;
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = gj_settings_default();
    settings.spacing_cm = 10;
    settings.steer_deg = -20;
    struct take take = take_start(&scene, &settings);
    take_play_to(&take, 1);
    gj_engine_aim(take.engine);
    take_play_to(&take, 3.8);
    assert_int_equal(gj_engine_report(take.engine)->aim.count, 0);
    take_play_to(&take, 4.2);
    assert_int_equal(gj_engine_report(take.engine)->aim.count, 1);
    const struct gj_report *report = gj_engine_report(take.engine);
    assert_int_equal(report->calibration.talker_established, report->aim.found);
    return report->aim;
}

static void aiming_finds_the_loudest_voice_and_never_a_steady_noise(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 35), rival = rig_rival(RATE, -45);
    const struct gj_source noise = rig_noise(-45);
    const struct gj_source *const others[] = {&noise, &rival};
    for (int i = 0; i < 2; i++) {
        const struct gj_aim aim = aim_at(&talker, others[i]);
        assert_true(aim.found);
        assert_near(aim.steer_deg, 35, 6); // half of what counts as in front
        assert_near(aim.spacing_cm, 10, 0.001);
    }
    assert_false(aim_at(NULL, &noise).found);
}

static void a_saved_calibration_holds_from_the_first_frame_at_any_rate(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0);
    struct gj_scene_setup setup = rig_room(RATE, 4, &talker, NULL);
    setup.mismatch_db = -4;
    const struct gj_scene scene = rig_build(&setup);
    gj_clip_scale(&scene.talker[1], -1);
    const struct take first = take_whole(&scene, NULL);
    const struct gj_report *learned = gj_engine_report(first.engine);

    const struct gj_scene tone = rig_tone(44100, 0.02, 1000, 0.1);
    gj_clip_scale(&tone.talker[1], -1);
    struct gj_settings unfiltered = gj_settings_default();
    unfiltered.postfilter_db = 0;
    struct take second = take_start_from(&tone, &unfiltered, &learned->calibration);
    const struct gj_report *report = gj_engine_report(second.engine);
    assert_near(report->mismatch_db, -4, 0.5);
    assert_near(report->spacing_cm, learned->spacing_cm, 0.01);
    take_play_to(&second, INFINITY);
    assert_near(rig_peak(second.out, 441), 0.1, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(switching_filters_does_not_click),
        RIG_TEST(no_global_control_clicks),
        RIG_TEST(dragging_the_delay_does_not_click),
        RIG_TEST(frozen_weights_outlast_a_reversed_microphone),
        RIG_TEST(bypass_gain_and_mute_do_as_they_say),
        RIG_TEST(retuning_keeps_the_weights_and_a_reset_does_not),
        RIG_TEST(the_postfilter_stops_at_its_floor),
        RIG_TEST(the_report_shows_the_noise_and_the_beam),
        RIG_TEST(aiming_finds_the_loudest_voice_and_never_a_steady_noise),
        RIG_TEST(a_saved_calibration_holds_from_the_first_frame_at_any_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
