// The gain meter, which must estimate what the slaved path measures.
#include "tests/engine/rig.h"

enum { RATE = 16000, FIRST_S = 6, LAST_S = 12 };

static double meter_error_db(const struct gj_scene_setup *setup, const struct gj_settings *settings)
{
    const struct gj_scene scene = rig_build(setup);
    struct take take = take_start(&scene, settings);
    gj_engine_report(take.engine);
    double mean_db = 0;
    for (int second = FIRST_S + 1; second <= LAST_S; second++) {
        take_play_to(&take, second);
        assert_true(gj_engine_report(take.engine)->gain_known);
        mean_db += gj_engine_report(take.engine)->gain_db / (LAST_S - FIRST_S);
    }
    const double true_db = take_gain_db(&take, FIRST_S, LAST_S);
    print_message("the meter reads %.1f dB of %.1f\n", mean_db, true_db);
    return mean_db - true_db;
}

static void the_meter_is_true_whatever_makes_the_sound(void **state)
{
    (void)state;
    const struct gj_source ahead = rig_talker(RATE, 0), aside = rig_talker(RATE, 25);
    const struct gj_source noise = rig_noise(-50), rival = rig_rival(RATE, -60);
    struct gj_source fan = rig_noise(0);
    fan.arrival = GJ_BY_DIFFUSION;
    struct gj_scene_setup setups[] = {
        rig_room(RATE, LAST_S, &ahead, &noise), rig_room(RATE, LAST_S, &aside, &noise),
        rig_room(RATE, LAST_S, &aside, &rival), rig_room(RATE, LAST_S, &ahead, &fan)};
    setups[3].tjr_db = 10;
    struct gj_settings usual = gj_settings_default(), late = usual, light = usual, bare = usual;
    late.delay_ms = 20;
    light.enhancer = GJ_ENHANCER_LIGHT;
    bare.postfilter_db = 0;
    // It reads low rather than high, since the slaved path does not show a bent talker.
    const struct {
        const struct gj_settings *settings;
        double least_db;
    } cases[] = {{&usual, -4.5}, {&late, -3}, {&light, -6.5}, {&bare, -3.5}, {rig_any(), -5.5}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        for (size_t scene = 0; scene < sizeof setups / sizeof setups[0]; scene++)
            assert_between(meter_error_db(&setups[scene], cases[i].settings), cases[i].least_db, 2);
}

static void the_meter_is_true_or_says_that_it_cannot_know(void **state)
{
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(-50);
    struct gj_scene_setup setup = rig_room(RATE, LAST_S, &talker, &noise);
    const struct gj_settings settings = rig_wanted(state);
    assert_near(meter_error_db(&setup, &settings), settings.wanted == GJ_WANTED_ANY ? -4 : -2, 1.5);

    setup.n_jammers = 0;
    const struct gj_scene quiet = rig_build(&setup);
    struct take take = take_start(&quiet, &settings);
    gj_engine_report(take.engine);
    take_play_to(&take, LAST_S);
    assert_false(gj_engine_report(take.engine)->gain_known);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_meter_is_true_whatever_makes_the_sound),
        RIG_TEST_BOTH(the_meter_is_true_or_says_that_it_cannot_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
