// How much of the echo the stage removes. Each bound lies about 1.5 dB under what is measured.
#include "tests/echo/call.h"
#include "tests/support/check.h"

struct outcome {
    double early_db;   // from 1.25 to 2 s
    double settled_db; // from 4 to 6 s, where the far voice first drops to its deepest
    double changed_db; // from 1.25 to 2 s after a change
    double last_db;    // over the last two seconds
    struct gj_echo_report report;
};

static struct outcome run(struct call_setup setup)
{
    struct call call = call_build(&setup);
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, SIZE_MAX);
    const struct outcome outcome = {
        .early_db = call_reduction_db(&call, &stage, 1.25, 2),
        .settled_db = call_reduction_db(&call, &stage, 4, 6),
        .changed_db = call_reduction_db(&call, &stage, setup.change_s + 1.25, setup.change_s + 2),
        .last_db = call_reduction_db(&call, &stage, setup.seconds - 2, setup.seconds),
        .report = stage.echo->report,
    };
    call_stage_free(&stage);
    call_free(&call);
    return outcome;
}

// The log then holds each figure.
#define assert_removes(db, least) \
    do { \
        const double measured = (db); \
        print_message("%s: %.1f\n", #db, measured); \
        assert_at_least(measured, least); \
    } while (0)

static void it_converges_and_reports_it(void **state)
{
    (void)state;
    const struct outcome outcome = run(call_default(18));
    assert_removes(outcome.early_db, 26.5);
    assert_removes(outcome.last_db, 50);
    assert_true(outcome.report.playing && !outcome.report.unheard);
    // The meter cannot see below the noise.
    assert_between(outcome.report.removed_db, outcome.last_db - 7, outcome.last_db);
}

static void it_works_at_every_rate(void **state)
{
    (void)state;
    static const struct {
        int rate;
        double early_db;
    } cases[] = {{8000, 26.5}, {22050, 27}, {44100, 27}, {48000, 26.5}, {192000, 26.5}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct call_setup setup = call_default(2);
        setup.rate = cases[i].rate;
        assert_removes(run(setup).early_db, cases[i].early_db);
    }
}

static void it_works_alike_at_any_level(void **state)
{
    (void)state;
    static const double levels[][2] = {{1e-4, 1}, {3000, 1}, {0.2, 0.01}, {0.002, 30}};
    const double usual_db = run(call_default(2)).early_db;
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        struct call_setup setup = call_default(2);
        setup.feed_level = levels[i][0];
        setup.path.gain = levels[i][1];
        setup.noise_db += 20 * log10(setup.path.gain);
        assert_near(run(setup).early_db, usual_db, 1.5);
    }
}

static void it_finds_any_delay(void **state)
{
    (void)state;
    static const double cases[][2] = {{0.5, 27}, {6, 22}, {20.6, 18}, {250, 20}, {500, 19}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct call_setup setup = call_default(6);
        setup.path.delay_ms = cases[i][0];
        const struct outcome outcome = run(setup);
        assert_near(outcome.report.delay_ms, cases[i][0], 0.3);
        assert_removes(outcome.settled_db, cases[i][1]);
    }
}

static void it_takes_any_two_feeds(void **state)
{
    (void)state;
    static const double settled_db[] = {[FEEDS_NEARLY_EQUAL] = 18.5,
                                        [FEEDS_DIFFERENT] = 30,
                                        [FEEDS_FIRST_ALONE] = 27,
                                        [FEEDS_SECOND_SILENT] = 32.5};
    for (enum call_feeds feeds = FEEDS_NEARLY_EQUAL; feeds <= FEEDS_SECOND_SILENT; feeds++) {
        struct call_setup setup = call_default(6);
        setup.feeds = feeds;
        assert_removes(run(setup).settled_db, settled_db[feeds]);
    }
}

static void it_keeps_both_paths_when_far_voices_take_turns(void **state)
{
    (void)state;
    struct call_setup setup = call_default(20);
    setup.feeds = FEEDS_IN_TURNS;
    struct call call = call_build(&setup);
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, SIZE_MAX);
    assert_removes(call_reduction_db(&call, &stage, 10, 15), 36);
    assert_removes(call_reduction_db(&call, &stage, 15, 20), 40);
    call_stage_free(&stage);
    call_free(&call);
}

static void it_follows_clocks_300_ppm_apart(void **state)
{
    (void)state;
    for (int ppm = -300; ppm <= 300; ppm += 600) {
        struct call_setup setup = call_default(10);
        setup.drift_ppm = ppm;
        assert_removes(run(setup).last_db, 41);
    }
}

// The last case drifts across the delay at which a hop is known in advance.
static void it_follows_drifting_clocks(void **state)
{
    (void)state;
    static const double cases[][3] = {{100, 40, 19}, {-100, 10, 22.5}, {100, 21.2, 18}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct call_setup setup = call_default(6);
        setup.drift_ppm = cases[i][0];
        setup.path.delay_ms = cases[i][1];
        assert_removes(run(setup).settled_db, cases[i][2]);
    }
}

static void it_keeps_the_path_and_the_drift_through_a_silence(void **state)
{
    (void)state;
    struct call_setup setup = call_default(12);
    setup.drift_ppm = 80;
    setup.pause_s = 6;
    setup.resume_s = 10;
    assert_removes(run(setup).last_db, 37);
}

static void it_recovers_from_every_change(void **state)
{
    (void)state;
    static const struct {
        struct call_path changed;
        double changed_db;
    } cases[] = {
        {{40, 3, 0}, 41},                          // the knob turned up
        {{40, 0.3, 0}, 39.5},                      // and down
        {{173, 1, 0}, 42.5},                       // jumps of the delay
        {{37, 1, 0}, 39.5},     {{40, 1, 30}, 24}, // the loudspeakers moved
        {{42, 0.7, -40}, 21.5},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct call_setup setup = call_default(10);
        setup.change_s = 8;
        setup.changed = cases[i].changed;
        assert_removes(run(setup).changed_db, cases[i].changed_db);
    }
}

static void it_holds_through_double_talk(void **state)
{
    (void)state;
    static const double cases[][2] = {{-10, 37.5}, {0, 34}, {10, 30}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct call_setup setup = call_default(12);
        setup.talker_s = 6;
        setup.talker_db = cases[i][0];
        assert_removes(run(setup).last_db, cases[i][1]);
    }
}

static void it_learns_under_a_talker_who_never_stops(void **state)
{
    (void)state;
    struct call_setup setup = call_default(6);
    setup.talker_s = 0;
    assert_removes(run(setup).settled_db, 19);
}

static void it_cancels_a_long_tail(void **state)
{
    (void)state;
    struct call_setup setup = call_default(6);
    setup.t60_s = 0.7;
    assert_removes(run(setup).settled_db, 10.5);
}

static void it_learns_how_the_loudspeakers_clip(void **state)
{
    (void)state;
    struct call_setup setup = call_default(10);
    setup.clipping = 2;
    assert_removes(run(setup).last_db, 35);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_converges_and_reports_it),
        cmocka_unit_test(it_works_at_every_rate),
        cmocka_unit_test(it_works_alike_at_any_level),
        cmocka_unit_test(it_finds_any_delay),
        cmocka_unit_test(it_takes_any_two_feeds),
        cmocka_unit_test(it_keeps_both_paths_when_far_voices_take_turns),
        cmocka_unit_test(it_follows_clocks_300_ppm_apart),
        cmocka_unit_test(it_follows_drifting_clocks),
        cmocka_unit_test(it_keeps_the_path_and_the_drift_through_a_silence),
        cmocka_unit_test(it_recovers_from_every_change),
        cmocka_unit_test(it_holds_through_double_talk),
        cmocka_unit_test(it_learns_under_a_talker_who_never_stops),
        cmocka_unit_test(it_cancels_a_long_tail),
        cmocka_unit_test(it_learns_how_the_loudspeakers_clip),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
