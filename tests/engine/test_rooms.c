// The default settings in simulated rooms, with real speech: the talker is safe and the noise
// falls. Each test prints its figures.
#include "tests/engine/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 16000 };

#define TALKER_TOLERANCE_DB 2

// The most that each scene has given. It may fall short by the tolerance, which is well within what
// the canceller adds.
#define GAIN_TOLERANCE_DB 1.5
static const struct {
    const char *what;
    double gain_db;
} expected[] = {
    {"a noise", 15.7},
    {"the canceller alone", 9.3},
    {"a noise, by direction alone", 16.2},
    {"the canceller alone, by direction", 9.3},
    {"3 dB apart, 5 degrees off, free field", 20.7},
    {"5 cm, untold", 18.1},
    {"10 cm, untold", 18.5},
    {"15 cm, untold", 17.1},
    {"20 cm, untold", 17.2},
    {"3 cm, steered to 0", 18.2},
    {"30 cm, steered to 0", 13.9},
    {"10 cm, steered to 40", 16.4},
    {"3 cm, steered to 90", 18.4},
    {"10 cm, steered to -90", 16.6},
    {"30 cm, steered to 90", 13.3},
    {"the first word after silence", 0.1},
    {"the first word after noise", 13.8},
    {"5 cm, after a minute of hiss", 10.5},
    {"swaying by 10 degrees, 5 cm", 13.3},
    {"swaying by 10 degrees, 10 cm", 11.8},
    {"swaying by 10 degrees, 20 cm", 10.0},
    {"leaning in from 60 to 20 cm", 14.5},
    {"3 s after a knob was turned by 6 dB", 13.8},
    {"a rival who is 10 dB louder", 18.6},
    {"diffuse babble, 5 cm", 3.4},
    {"diffuse babble, 10 cm", 2.7},
    {"diffuse babble, 20 cm", 3.5},
    {"0.5 s after a noise starts", 5.2},
    {"0.75 s after a noise starts", 6.6},
    {"3 s after a noise starts", 9.2},
    {"0.5 s after a noise jumps", 6.3},
    {"0.75 s after a noise jumps", 7.2},
    {"3 s after a noise jumps", 10.7},
    {"steady noise in front", 4.2},
};

static void judge(const char *what, const struct take *take, double from_s, double to_s)
{
    const double gain_db = take_gain_db(take, from_s, to_s),
                 talker_db = take_talker_db(take, from_s, to_s);
    print_message("%-44s talker %5.1f dB, gain %5.1f dB\n", what, talker_db, gain_db);
    for (size_t i = 0; i < sizeof expected / sizeof expected[0]; i++) {
        if (strcmp(expected[i].what, what) == 0) {
            assert_at_least(gain_db, expected[i].gain_db - GAIN_TOLERANCE_DB);
            assert_near(talker_db, 0, TALKER_TOLERANCE_DB);
            return;
        }
    }
    fail_msg("no gain is expected of \"%s\"", what);
}

static void play_and_judge(const char *what, const struct gj_scene_setup *setup,
                           const struct gj_settings *settings)
{
    const struct gj_scene scene = rig_build(setup);
    const struct take take = take_whole(&scene, settings);
    judge(what, &take, 3, (double)scene.n_frames / RATE);
}

static void the_gain_is_not_the_postfilter_s_alone(void **state)
{
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    const struct gj_scene_setup setup = rig_room(RATE, 8, &talker, &noise);
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = rig_wanted(state);
    const struct take whole = take_whole(&scene, &settings);
    judge(settings.wanted == GJ_WANTED_ANY ? "a noise, by direction alone" : "a noise", &whole, 3,
          8);
    settings.tuning.mu = 0;
    const struct take idle = take_whole(&scene, &settings);
    assert_at_most(take_gain_db(&idle, 3, 8), take_gain_db(&whole, 3, 8) - 2 * GAIN_TOLERANCE_DB);

    settings = rig_wanted(state);
    settings.postfilter_db = 0;
    const struct take bare = take_whole(&scene, &settings);
    judge(settings.wanted == GJ_WANTED_ANY ? "the canceller alone, by direction"
                                           : "the canceller alone",
          &bare, 3, 8);
}

static void mismatched_microphones_need_protection_and_get_it(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 5), rival = rig_rival(RATE, -50);
    struct gj_scene_setup setup = rig_room(RATE, 10, &talker, &rival);
    setup.stage.room.t60_s = 0;
    setup.mismatch_db = 3;
    setup.tjr_db = 10;
    play_and_judge("3 dB apart, 5 degrees off, free field", &setup, NULL);

    struct gj_settings bare = rig_settings("fir");
    bare.wanted = GJ_WANTED_ANY;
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
        snprintf(what, sizeof what, "%d cm, untold", spacing_cm);
        judge(what, &take, 3, 10);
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
        play_and_judge(what, &setup, &settings);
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
              onset_s - 0.05, onset_s + 0.35);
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
    judge("5 cm, after a minute of hiss", &take, 63, 66);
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
        char what[64];
        snprintf(what, sizeof what, "swaying by 10 degrees, %d cm", spacing_cm);
        play_and_judge(what, &setup, NULL);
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
    judge("leaning in from 60 to 20 cm", &take, 5, 7);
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
    judge("3 s after a knob was turned by 6 dB", &take, 9, 12);
    assert_at_least(take_gain_db(&take, 9, 12), take_gain_db(&untouched, 9, 12) - 3);
}

static void a_louder_rival_who_spoke_first_gives_way(void **state)
{
    (void)state;
    struct gj_source talker = rig_talker(RATE, 0);
    const struct gj_source rival = rig_rival(RATE, 45);
    talker.start_s = 5;
    struct gj_scene_setup setup = rig_room(RATE, 15, &talker, &rival);
    setup.tjr_db = -12; // 10 dB down while the talker speaks
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    judge("a rival who is 10 dB louder", &take, 9, 15);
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
        char what[64];
        snprintf(what, sizeof what, "diffuse babble, %d cm", spacing_cm);
        play_and_judge(what, &setup, NULL);
    }
}

// By the canceller alone, since the enhancer would take out a lone noise whatever that did.
static void noise_that_starts_or_jumps_is_followed(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(RATE, 0);
    struct gj_source noises[] = {rig_noise(50), rig_noise(-40)};
    noises[0].start_s = 4;
    noises[0].stop_s = noises[1].start_s = 8;
    struct gj_scene_setup setup = rig_room(RATE, 12, &talker, noises);
    setup.n_jammers = 2;
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = gj_settings_default();
    settings.postfilter_db = 0;
    const struct take take = take_whole(&scene, &settings);
    for (int start_s = 4; start_s <= 8; start_s += 4) {
        static const double after_s[][2] = {{0.5, 0.75}, {0.75, 1}, {3, 4}};
        for (int i = 0; i < 3; i++) {
            char what[64];
            snprintf(what, sizeof what, "%g s after a noise %s", after_s[i][0],
                     start_s == 4 ? "starts" : "jumps");
            judge(what, &take, start_s + after_s[i][0], start_s + after_s[i][1]);
        }
    }
}

static void long_sung_notes_pass_in_a_live_room(void **state)
{
    static const double pitches_hz[] = {196, 262, 330, 220};
    const struct gj_clip song = {rig_silence(12 * RATE), 12 * RATE};
    double turns = 0;
    for (size_t i = 0; i < song.n_frames; i++) {
        const double time_s = (double)i / RATE, pitch_hz = pitches_hz[i / (3 * RATE)];
        const double swell = fmin(1, 8 * fmax(0, 1.4 - fabs(fmod(time_s, 3) - 1.4)));
        turns += pitch_hz * (1 + 0.012 * sin(2 * M_PI * 5.2 * time_s)) / RATE;
        for (int harmonic = 1; harmonic * pitch_hz < 6000; harmonic++) {
            const double hz = harmonic * pitch_hz;
            const double vowel = 1 / hypot(1, (hz - 650) / 70) + 0.5 / hypot(1, (hz - 1150) / 90) +
                                 0.4 / hypot(1, (hz - 2700) / 150);
            song.samples[i] += (float)(swell * vowel / harmonic * sin(2 * M_PI * harmonic * turns));
        }
    }
    const struct gj_source singer = {
        .sound = &song, .arrival = GJ_BY_ROOM, .angle_deg = 3, .distance_m = 1};
    struct gj_scene_setup setup = rig_room(RATE, 12, &singer, NULL);
    setup.stage.room.t60_s = 0.5;
    setup.mismatch_db = 2;
    const struct gj_scene scene = rig_build(&setup);
    const struct gj_settings settings = rig_wanted(state);
    const struct take take = take_whole(&scene, &settings);
    for (int half = 0; half < 24; half++)
        assert_between(take_level_db(&take, half / 2.0, (half + 1) / 2.0), -3, 2);
}

// The talker's own change by the canceller, against the talker.
static double distortion_db(const struct take *take)
{
    const size_t n_frames = take->scene->n_frames;
    const struct gj_clip talker = {rig_silence(n_frames), n_frames},
                         change = {rig_silence(n_frames), n_frames};
    for (size_t i = 0; i < n_frames; i++) {
        talker.samples[i] = take->dry[i] - take->noise_dry[i];
        change.samples[i] = take->out[i] - take->noise_out[i] - talker.samples[i];
    }
    return 10 * log10(gj_clip_variance(&change) / gj_clip_variance(&talker));
}

static int minutes_of_noise = 4;

static void a_steady_noise_does_not_wear_the_talker_down(void **state)
{
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, 20, &talker, &noise);
    setup.mismatch_db = 2;
    const struct gj_scene scene = rig_build(&setup);
    struct gj_settings settings = rig_wanted(state);
    settings.postfilter_db = 0;
    struct take take = take_start(&scene, &settings);
    double first_db = 0;
    for (int round = 1; round <= 3 * minutes_of_noise; round++) {
        take.at = 0;
        take_play_to(&take, INFINITY);
        first_db = round == 6 ? distortion_db(&take) : first_db;
    }
    print_message("distortion: %.1f dB after 2 minutes, %.1f after %d minutes\n", first_db,
                  distortion_db(&take), minutes_of_noise);
    assert_at_most(distortion_db(&take), fmin(first_db + 1, -8.5));
    assert_near(take_talker_db(&take, 0, 20), 0, 1);
}

static void steady_sound_from_the_front_passes(void **state)
{
    (void)state;
    const struct gj_source front = rig_noise(0), side = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, 10, &front, &side);
    setup.mismatch_db = 3;
    play_and_judge("steady noise in front", &setup, rig_any());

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

// An argument gives the minutes of steady noise.
int main(int argc, char **argv)
{
    if (argc > 1)
        minutes_of_noise = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        RIG_TEST_BOTH(the_gain_is_not_the_postfilter_s_alone),
        RIG_TEST_BOTH(long_sung_notes_pass_in_a_live_room),
        RIG_TEST_BOTH(a_steady_noise_does_not_wear_the_talker_down),
        RIG_TEST(mismatched_microphones_need_protection_and_get_it),
        RIG_TEST(any_usual_spacing_works_untold),
        RIG_TEST(other_spacings_and_endfire_work_when_told),
        RIG_TEST(the_first_word_after_a_minute_is_whole),
        RIG_TEST(a_minute_of_hiss_does_not_widen_the_beam),
        RIG_TEST(a_talker_who_sways_or_leans_in_is_kept),
        RIG_TEST(a_turned_knob_is_absorbed),
        RIG_TEST(a_louder_rival_who_spoke_first_gives_way),
        RIG_TEST(diffuse_babble_is_turned_down),
        RIG_TEST(noise_that_starts_or_jumps_is_followed),
        RIG_TEST(steady_sound_from_the_front_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
