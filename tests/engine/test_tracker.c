// Which voices are kept: the beam, the tracker, and the rule that a voice in doubt stays.
#include "tests/engine/rig.h"

#include <string.h>

enum { RATE = 16000 };

// Against the first microphone: the sum would be comb-filtered while the steering was wrong.
static void assert_kept(const struct take *take, double from_s, double to_s)
{
    const double kept_db = take_kept_db(take, &take->scene->talker[0], from_s, to_s);
    print_message("from %g to %g s the talker is at %.1f dB\n", from_s, to_s, kept_db);
    assert_near(kept_db, 0, 2.5);
}

static struct gj_settings told(struct gj_settings settings)
{
    settings.spacing_cm = 10;
    return settings;
}

static void a_talker_who_sits_aside_is_followed_at_any_spacing(void **state)
{
    const struct gj_source talker = rig_talker(RATE, 28), noise = rig_noise(-55);
    const struct gj_settings settings = rig_wanted(state);
    for (int spacing_cm = 5; spacing_cm <= 20; spacing_cm *= 2) {
        struct gj_scene_setup setup = rig_room(RATE, 7, &talker, &noise);
        setup.stage.room.spacing_cm = spacing_cm;
        setup.tjr_db = 10;
        const struct gj_scene scene = rig_build(&setup);
        const struct take take = take_whole(&scene, &settings);
        const struct gj_report *report = gj_engine_report(take.engine);
        assert_kept(&take, 2, 7);
        assert_at_least(take_gain_db(&take, 3, 7), 9);
        assert_true(report->talker_found);
        const double sine = sin(report->talker_deg * M_PI / 180) * report->spacing_cm / spacing_cm;
        assert_near(asin(sine) * 180 / M_PI, 28, 8);
    }
}

static void a_talker_who_walks_through_the_beam_is_kept(void **state)
{
    static const struct gj_waypoint walk[] = {{0, 0}, {2, 0}, {4, 30}, {8, -30}};
    struct gj_source talker = rig_talker(RATE, 0);
    talker.path = walk;
    talker.n_waypoints = sizeof walk / sizeof walk[0];
    const struct gj_scene_setup setup = rig_room(RATE, 10, &talker, NULL);
    const struct gj_scene scene = rig_build(&setup);
    const struct gj_settings settings = told(rig_wanted(state));
    const struct take take = take_whole(&scene, &settings);
    for (int second = 2; second < 10; second += 2)
        assert_kept(&take, second, second + 2);
    assert_near(gj_engine_report(take.engine)->talker_deg, -30, 6);
}

static void a_talker_who_steps_over_the_edge_in_a_pause_is_followed(void **state)
{
    (void)state;
    static const struct gj_waypoint walk[] = {{0, 25}, {4, 25}, {5, 44}};
    struct gj_source talker = rig_talker(RATE, 25);
    talker.path = walk;
    talker.n_waypoints = sizeof walk / sizeof walk[0];
    const struct gj_scene_setup setup = rig_room(RATE, 8, &talker, NULL);
    const struct gj_scene scene = rig_build(&setup);
    for (int mic = 0; mic < 2; mic++)
        memset(scene.talker[mic].samples + 4 * RATE, 0, RATE * sizeof(float));
    const struct gj_settings settings = told(gj_settings_default());
    const struct take take = take_whole(&scene, &settings);
    assert_kept(&take, 5, 8);
}

// One voice from each angle in turn, for `turn_s` each, both as the scene's talker.
static struct gj_scene turns(double first_deg, double second_deg, int turn_s, int n_turns)
{
    const struct gj_source first = rig_talker(RATE, first_deg),
                           second = rig_talker(RATE, second_deg);
    struct gj_scene_setup setup = rig_room(RATE, turn_s * n_turns, &first, NULL);
    const struct gj_scene scene = rig_build(&setup);
    setup.talker = &second;
    const struct gj_scene other = rig_build(&setup);
    const size_t turn = (size_t)turn_s * RATE;
    for (size_t at = turn; at < scene.n_frames; at += 2 * turn)
        for (int mic = 0; mic < 2; mic++)
            memcpy(scene.talker[mic].samples + at, other.talker[mic].samples + at,
                   turn * sizeof(float));
    return scene;
}

static void two_who_take_turns_are_both_kept(void **state)
{
    static const double angles[][2] = {{30, -30}, {0, 30}, {45, -45}};
    const struct gj_settings settings = rig_wanted(state);
    for (int i = 0; i < 3; i++) {
        const struct gj_scene scene = turns(angles[i][0], angles[i][1], 3, 4);
        const struct take take = take_whole(&scene, &settings);
        for (int second = 0; second < 12; second += 3)
            assert_kept(&take, second, second + 3);
    }
}

static void the_only_voice_is_kept_wherever_it_is(void **state)
{
    const struct gj_source talker = rig_talker(RATE, 65);
    const struct gj_scene_setup setup = rig_room(RATE, 5, &talker, NULL);
    const struct gj_scene scene = rig_build(&setup);
    const struct gj_settings settings = told(rig_wanted(state));
    const struct take take = take_whole(&scene, &settings);
    const struct gj_report *report = gj_engine_report(take.engine);
    assert_kept(&take, 1, 5);
    assert_true(report->outside.heard && report->outside.kept);
    assert_near(report->outside.deg, 65, 12);
    assert_false(report->calibration.talker_established);
}

static void a_television_stays_removed_until_a_reset_or_a_wider_beam(void **state)
{
    (void)state;
    const struct gj_source television = rig_talker(RATE, 65);
    const struct gj_scene_setup setup = rig_room(RATE, 8, &television, NULL);
    const struct gj_scene scene = rig_build(&setup);
    for (int widening = 0; widening < 2; widening++) {
        struct gj_settings settings = told(gj_settings_default());
        struct take take = take_start_from(&scene, &settings,
                                           &(struct gj_calibration){.talker_established = true});
        take_play_to(&take, 4);
        const struct gj_report *report = gj_engine_report(take.engine);
        assert_at_most(take_kept_db(&take, &scene.talker[0], 2, 4), -15);
        assert_true(report->outside.heard && !report->outside.kept && !report->talking);

        settings.width_deg = GJ_MAX_WIDTH_DEG;
        if (widening)
            take_change(&take, &settings);
        else
            gj_engine_reset(take.engine);
        take_play_to(&take, 8);
        assert_kept(&take, 5, 8);
        assert_int_equal(gj_engine_report(take.engine)->calibration.talker_established, widening);
    }
}

// Four readers at once, or a plucked melody.
static struct gj_source background(bool music)
{
    static struct gj_clip clip;
    struct gj_source source = rig_rival(RATE, 0);
    const struct gj_clip *speech = source.sound;
    clip = (struct gj_clip){rig_silence(16 * RATE), 16 * RATE};
    for (size_t i = 0; i < clip.n_frames; i++) {
        const double note = floor(2.5 * (double)i / RATE), time_s = (double)i / RATE - note / 2.5;
        const double hz = 147 * exp2(fmod(7 * note, 17) / 12);
        const double turns = hz * (time_s + 3e-4 * sin(2 * M_PI * 5 * time_s));
        for (size_t k = 1; k <= (music ? 12 : 4); k++)
            clip.samples[i] +=
                music ? (float)(fmin(40 * time_s, 1) * exp(-5 * time_s) *
                                sin(2 * M_PI * (double)k * turns) / (double)k)
                      : speech->samples[(i + k * speech->n_frames / 4) % speech->n_frames];
    }
    source.sound = &clip;
    return source;
}

static void music_or_a_crowd_in_front_does_not_displace_the_only_talker(void **state)
{
    (void)state;
    static const double cases[][2] = {{28, 6}, {30, 12}, {75, 20}};
    for (int i = 0; i < 6; i++) {
        struct gj_source talker = rig_talker(RATE, cases[i / 2][0]);
        const struct gj_source front = background(i % 2);
        talker.start_s = 6;
        struct gj_scene_setup setup = rig_room(RATE, 12, &talker, &front);
        setup.tjr_db = cases[i / 2][1] - 3; // the talker speaks for half of the time
        const struct gj_scene scene = rig_build(&setup);
        const struct take take = take_whole(&scene, NULL);
        assert_near(take_kept_db(&take, &scene.talker[0], 6, 9), 0, 3.5);
        assert_near(take_kept_db(&take, &scene.talker[0], 9, 12), 0, 3.5);
    }
}

static void a_host_at_the_edge_is_kept_after_a_guest_in_front(void **state)
{
    (void)state;
    struct gj_source host = rig_talker(RATE, 27), others[] = {rig_rival(RATE, 0), rig_noise(0)};
    others[0].start_s = 7.5;
    others[0].stop_s = 16;
    others[1].arrival = GJ_BY_DIFFUSION;
    others[1].gain_db = -30;
    struct gj_scene_setup setup = rig_room(RATE, 28, &host, others);
    setup.n_jammers = 2;
    setup.tjr_db = 5;
    const struct gj_scene scene = rig_build(&setup);
    for (int mic = 0; mic < 2; mic++)
        memset(scene.talker[mic].samples + 8 * RATE, 0, 16 * RATE * sizeof(float));
    const struct take take = take_whole(&scene, NULL);
    assert_kept(&take, 24, 26);
    assert_kept(&take, 26, 28);
}

static void two_who_overlap_inside_the_beam_are_both_kept(void **state)
{
    (void)state;
    const struct gj_source host = rig_talker(RATE, 27), guest = rig_rival(RATE, 0);
    const struct gj_scene_setup setup = rig_room(RATE, 10, &host, &guest);
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    assert_near(take_kept_db(&take, &scene.talker[0], 4, 10), 0, 3.5);
    assert_near(take_gain_db(&take, 4, 10), 0, 3);
}

static void a_talker_at_the_side_establishes_nobody_in_front(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        const struct gj_source talker = rig_talker(RATE, i % 2 ? -60 : 90);
        struct gj_scene_setup setup = rig_room(RATE, 8, &talker, NULL);
        setup.stage.room.spacing_cm = 5 << i / 2;
        setup.sensor_snr_db = 30;
        const struct gj_scene scene = rig_build(&setup);
        const struct take take = take_whole(&scene, NULL);
        assert_false(gj_engine_report(take.engine)->calibration.talker_established);
    }
}

static void hiss_does_not_let_a_television_into_the_beam(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 0), television = rig_rival(RATE, 90);
    talker.stop_s = television.start_s = 7;
    struct gj_scene_setup setup = rig_room(RATE, 14, &talker, &television);
    setup.stage.room.spacing_cm = 7;
    setup.sensor_snr_db = 22; // each sounds for half of the time
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    assert_near(gj_engine_report(take.engine)->spacing_cm, 7, 2);
    assert_at_most(take_level_db(&take, 10, 14), -15);
}

static void noise_beside_the_talker_does_not_cost_the_talker(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0);
    struct gj_source crackle = rig_noise(5);
    crackle.density = GJ_DENSITY_GAMMA;
    struct gj_scene_setup setup = rig_room(RATE, 8, &talker, &crackle);
    setup.tjr_db = 10;
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    assert_kept(&take, 3, 8);
    assert_at_least(take_gain_db(&take, 3, 8), 3);
}

// Cardioids at one point: in_1 faces -45 degrees, and in_2 faces 45.
static void a_coincident_pair_keeps_both_sides_and_survives_aiming(void **state)
{
    (void)state;
    const struct gj_scene scene = turns(0, 0, 3, 3);
    for (size_t i = 0; i < scene.n_frames; i++) {
        const int facing = (int)(i / (3 * RATE)) % 2;
        const float sound = scene.talker[0].samples[i];
        scene.talker[facing].samples[i] = 1.33F * sound;
        scene.talker[1 - facing].samples[i] = 0.67F * sound;
    }
    struct take take = take_start(&scene, NULL);
    gj_engine_aim(take.engine);
    take_play_to(&take, 9);
    assert_near(gj_engine_report(take.engine)->aim.steer_deg, 0, 2);
    for (int second = 0; second < 9; second += 3)
        assert_near(take_talker_db(&take, second, second + 3), 0, 2);
}

static void talking_lasts_from_a_sentence_s_start_to_its_end(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 0);
    const struct gj_source noise = rig_noise(50);
    talker.start_s = 2;
    talker.stop_s = 6;
    struct gj_scene_setup setup = rig_room(RATE, 8, &talker, &noise);
    setup.tjr_db = 15;
    const struct gj_scene scene = rig_build(&setup);
    size_t onset = 0;
    while (fabsf(scene.talker[0].samples[onset]) < 0.03)
        onset++;
    struct take take = take_start(&scene, NULL);
    int changes = 0;
    for (int step = 1, talking = 0; step <= 400; step++) {
        take_play_to(&take, step / 50.0);
        if (gj_engine_report(take.engine)->talking == talking)
            continue;
        talking = !talking;
        if (changes++ == 0)
            assert_between(step / 50.0, 2, (double)onset / RATE + 0.1);
    }
    assert_int_equal(changes, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST_BOTH(a_talker_who_sits_aside_is_followed_at_any_spacing),
        RIG_TEST_BOTH(a_talker_who_walks_through_the_beam_is_kept),
        RIG_TEST_BOTH(two_who_take_turns_are_both_kept),
        RIG_TEST_BOTH(the_only_voice_is_kept_wherever_it_is),
        RIG_TEST(a_television_stays_removed_until_a_reset_or_a_wider_beam),
        RIG_TEST(a_talker_who_steps_over_the_edge_in_a_pause_is_followed),
        RIG_TEST(music_or_a_crowd_in_front_does_not_displace_the_only_talker),
        RIG_TEST(a_host_at_the_edge_is_kept_after_a_guest_in_front),
        RIG_TEST(two_who_overlap_inside_the_beam_are_both_kept),
        RIG_TEST(a_talker_at_the_side_establishes_nobody_in_front),
        RIG_TEST(hiss_does_not_let_a_television_into_the_beam),
        RIG_TEST(noise_beside_the_talker_does_not_cost_the_talker),
        RIG_TEST(a_coincident_pair_keeps_both_sides_and_survives_aiming),
        RIG_TEST(talking_lasts_from_a_sentence_s_start_to_its_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
