// The default settings in simulated rooms, with real speech: the talker is safe and the noise
// falls. Each test prints its figures.
#include "tests/engine/rig.h"

#include <stdio.h>
#include <string.h>

enum { RATE = 16000 };

#define TALKER_TOLERANCE_DB 2

static void judge(const char *what, const struct take *take, double from_s, double to_s,
                  double least_gain_db)
{
    const double talker_db = take_talker_db(take, from_s, to_s);
    const double gain_db = take_gain_db(take, from_s, to_s);
    print_message("%-44s talker %5.1f dB, gain %5.1f dB\n", what, talker_db, gain_db);
    assert_near(talker_db, 0, TALKER_TOLERANCE_DB);
    assert_at_least(gain_db, least_gain_db);
}

static void play_and_judge(const char *what, const struct gj_scene_setup *setup,
                           const struct gj_settings *settings, double least_gain_db)
{
    const struct gj_scene scene = rig_build(setup);
    const struct take take = take_whole(&scene, settings);
    judge(what, &take, 3, (double)scene.n_frames / RATE, least_gain_db);
}

static void mismatched_microphones_need_protection_and_get_it(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 5), rival = rig_rival(RATE, -50);
    struct gj_scene_setup setup = rig_room(RATE, 10, &talker, &rival);
    setup.stage.room.t60_s = 0;
    setup.mismatch_db = 3;
    setup.tjr_db = 10;
    play_and_judge("3 dB apart, 5 degrees off, free field", &setup, NULL, 15);

    struct gj_settings bare = *rig_any();
    bare.protect = false;
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, &bare);
    assert_at_most(take_talker_db(&take, 3, 10), -6);
}

static void any_usual_spacing_works_untold(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 8), rival = rig_rival(RATE, -50);
    for (int spacing_cm = 5; spacing_cm <= 20; spacing_cm += 5) {
        struct gj_scene_setup setup = rig_room(RATE, 10, &talker, &rival);
        setup.stage.room.spacing_cm = spacing_cm;
        setup.mismatch_db = 2;
        const struct gj_scene scene = rig_build(&setup);
        const struct take take = take_whole(&scene, NULL);
        const double estimate_cm = gj_engine_report(take.engine)->spacing_cm;
        char what[64];
        snprintf(what, sizeof what, "%d cm, estimated as %.1f", spacing_cm, estimate_cm);
        judge(what, &take, 3, 10, 5);
        assert_between(estimate_cm / spacing_cm, 0.65, 1.5);
    }
}

static void other_spacings_and_endfire_work_when_told(void **state)
{
    (void)state;
    static const struct {
        double spacing_cm, talker_deg, noise_deg;
    } cases[] = {{3, 0, 60}, {30, 0, 60}, {10, 40, -20}, {3, 90, -30}, {10, -90, 0}, {30, 90, -30}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct gj_source talker = rig_talker(RATE, cases[i].talker_deg);
        const struct gj_source noise = rig_noise(cases[i].noise_deg);
        struct gj_scene_setup setup = rig_room(RATE, 8, &talker, &noise);
        struct gj_settings settings = gj_settings_default();
        settings.spacing_cm = setup.stage.room.spacing_cm = cases[i].spacing_cm;
        settings.steer_deg = cases[i].talker_deg;
        char what[64];
        snprintf(what, sizeof what, "%g cm, steered to %g", settings.spacing_cm,
                 settings.steer_deg);
        play_and_judge(what, &setup, &settings, 4);
    }
}

static void the_first_word_after_a_minute_is_whole(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 4);
    const struct gj_source noise = rig_noise(50);
    talker.start_s = 60;
    for (int noisy = 0; noisy < 2; noisy++) {
        struct gj_scene_setup setup = rig_room(RATE, 62, &talker, noisy ? &noise : NULL);
        setup.mismatch_db = 3;
        setup.level_db = -45;
        setup.tjr_db = -10; // over the whole minute: +5 dB while the talker speaks
        const struct gj_scene scene = rig_build(&setup);
        const struct take take = take_whole(&scene, NULL);
        size_t onset = (size_t)60 * RATE;
        while (fabsf(scene.talker[0].samples[onset]) < 0.03)
            onset++;
        const double onset_s = (double)onset / RATE;
        judge(noisy ? "the first word after noise" : "the first word after silence", &take,
              onset_s - 0.05, onset_s + 0.35, noisy ? 3 : -INFINITY);
    }
}

static void a_minute_of_hiss_does_not_widen_the_beam(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 0), rival = rig_rival(RATE, 50);
    talker.start_s = rival.start_s = 60;
    struct gj_scene_setup setup = rig_room(RATE, 66, &talker, &rival);
    setup.stage.room.spacing_cm = 5;
    setup.level_db = -40;
    const struct gj_scene scene = rig_build(&setup);
    struct take take = take_start(&scene, NULL);
    take_play_to(&take, 60);
    assert_true(gj_engine_report(take.engine)->calibration.spacing_cm == 0);
    take_play_to(&take, 66);
    judge("5 cm, after a minute of hiss", &take, 63, 66, 8);
}

static void a_talker_who_sways_or_leans_in_is_kept(void **state)
{
    (void)state;
    static const struct gj_waypoint sway[] = {{0, 0},  {1, 10},  {3, -10},
                                              {5, 10}, {7, -10}, {9, 10}};
    struct gj_source talker = rig_talker(RATE, 0);
    const struct gj_source noise = rig_noise(50);
    talker.path = sway;
    talker.n_waypoints = sizeof sway / sizeof sway[0];
    for (int spacing_cm = 5; spacing_cm <= 20; spacing_cm *= 2) {
        struct gj_scene_setup setup = rig_room(RATE, 9, &talker, &noise);
        setup.stage.room.spacing_cm = spacing_cm;
        setup.tjr_db = 10;
        play_and_judge("swaying by 10 degrees", &setup, NULL, 3);
    }

    talker = rig_talker(RATE, 5);
    const struct gj_scene_setup setup = rig_room(RATE, 8, &talker, &noise);
    const struct gj_scene far = rig_build(&setup);
    talker.distance_m = 0.2;
    const struct gj_scene near = rig_build(&setup);
    for (int mic = 0; mic < 2; mic++)
        for (size_t i = (size_t)5 * RATE; i < far.n_frames; i++)
            far.talker[mic].samples[i] = 3 * near.talker[mic].samples[i];
    const struct take take = take_whole(&far, NULL);
    judge("leaning in from 60 to 20 cm", &take, 5, 7, 3);
}

static void a_turned_knob_is_absorbed(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, 12, &talker, &noise);
    setup.tjr_db = 5;
    const struct gj_scene scene = rig_build(&setup);
    const struct take untouched = take_whole(&scene, NULL);
    const size_t turn = (size_t)6 * RATE;
    gj_clip_scale(&(struct gj_clip){scene.talker[1].samples + turn, turn}, 2);
    gj_clip_scale(&(struct gj_clip){scene.noise[1].samples + turn, turn}, 2);
    struct take take = take_start(&scene, NULL);
    take_play_to(&take, 9);
    assert_near(gj_engine_report(take.engine)->mismatch_db, 6, 1);
    take_play_to(&take, 12);
    judge("3 s after a knob was turned by 6 dB", &take, 9, 12, take_gain_db(&untouched, 9, 12) - 3);
}

static void a_louder_rival_never_takes_the_beam(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 0);
    const struct gj_source rival = rig_rival(RATE, 45);
    talker.start_s = 5;
    struct gj_scene_setup setup = rig_room(RATE, 15, &talker, &rival);
    setup.tjr_db = -12; // 10 dB down while the talker speaks
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    judge("a rival who is 10 dB louder", &take, 5, 15, 6);
}

static void diffuse_babble_is_turned_down(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0);
    struct gj_source babble = rig_rival(RATE, 0);
    babble.arrival = GJ_BY_DIFFUSION;
    for (int spacing_cm = 5; spacing_cm <= 20; spacing_cm *= 2) {
        struct gj_scene_setup setup = rig_room(RATE, 15, &talker, &babble);
        setup.stage.room.spacing_cm = spacing_cm;
        play_and_judge("diffuse babble", &setup, NULL, 3);
    }
}

static void noise_that_starts_or_jumps_is_followed(void **state)
{
    (void)state;
    struct gj_source noises[] = {rig_noise(50), rig_noise(-40)};
    noises[0].start_s = 4;
    noises[0].stop_s = noises[1].start_s = 8;
    struct gj_scene_setup setup = rig_room(RATE, 12, NULL, noises);
    setup.n_jammers = 2;
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    for (int start_s = 4; start_s <= 8; start_s += 4) {
        const double soon_db = take_gain_db(&take, start_s + 0.5, start_s + 0.75);
        const double later_db = take_gain_db(&take, start_s + 0.75, start_s + 1);
        const double final_db = take_gain_db(&take, start_s + 3, start_s + 4);
        print_message("after the noise %s: %.1f dB at 0.5 s, %.1f at 0.75 s, %.1f at 3 s\n",
                      start_s == 4 ? "starts" : "jumps", soon_db, later_db, final_db);
        assert_at_least(soon_db, 14);
        assert_at_least(later_db, final_db - 3);
    }
}

static void steady_sound_from_the_front_passes(void **state)
{
    (void)state;
    const struct gj_source front = rig_noise(0), side = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, 10, &front, &side);
    setup.mismatch_db = 3;
    play_and_judge("steady noise in front", &setup, rig_any(), 0);

    setup.talker = NULL;
    setup.level_db = -50;
    struct gj_scene scene = rig_build(&setup);
    const struct gj_scene tone = rig_tone(RATE, 10, 1000, 0.05);
    memcpy(scene.talker, tone.talker, sizeof scene.talker);
    gj_clip_scale(&scene.talker[1], 1.4);
    static const char *const filters[] = {"spectral", "fir"};
    for (int i = 0; i < 2; i++) {
        struct gj_settings settings = rig_settings(filters[i]);
        settings.wanted = GJ_WANTED_ANY;
        const struct take take = take_whole(&scene, &settings);
        assert_near(take_level_db(&take, 3, 10), 0, i == 0 ? 0.5 : 3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(mismatched_microphones_need_protection_and_get_it),
        RIG_TEST(any_usual_spacing_works_untold),
        RIG_TEST(other_spacings_and_endfire_work_when_told),
        RIG_TEST(the_first_word_after_a_minute_is_whole),
        RIG_TEST(a_minute_of_hiss_does_not_widen_the_beam),
        RIG_TEST(a_talker_who_sways_or_leans_in_is_kept),
        RIG_TEST(a_turned_knob_is_absorbed),
        RIG_TEST(a_louder_rival_never_takes_the_beam),
        RIG_TEST(diffuse_babble_is_turned_down),
        RIG_TEST(noise_that_starts_or_jumps_is_followed),
        RIG_TEST(steady_sound_from_the_front_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
