// The echo meter in the demo, against what the slaved path shows to be left of the echo.
#include "dsp/engine/engine.h"
#include "lab/scene/demo.h"
#include "tests/support/check.h"

enum { RATE = 16000, BLOCK = 250, SPAN_S = 4 };

struct bench {
    struct gj_demo *demo;
    struct gj_engine *engine;
};

// Plays on, and returns how far all but the talker has fallen meanwhile.
static double measure_db(const struct bench *bench, int seconds)
{
    double before = 0, after = 0;
    for (int block = 0; block < seconds * RATE / BLOCK; block++) {
        float mics[2][BLOCK], echo[2][BLOCK], feed[BLOCK], out[BLOCK], left[BLOCK], dry[BLOCK];
        gj_demo_play(bench->demo,
                     &(struct gj_demo_buffers){{mics[0], mics[1]}, {echo[0], echo[1]}, feed},
                     BLOCK);
        const struct gj_buffers paths[] = {{{mics[0], mics[1]}, .out = out, .speakers = {feed}},
                                           {{echo[0], echo[1]}, .out = left, .dry = dry}};
        gj_engine_process(bench->engine, paths, BLOCK);
        for (int i = 0; i < BLOCK; i++) {
            before += dry[i] * dry[i];
            after += left[i] * left[i];
        }
    }
    return 10 * log10(before / after);
}

static void it_reads_what_is_measured_while_both_talk_and_nothing_in_bypass(void **state)
{
    (void)state;
    struct gj_error error;
    // The later stages take more of the echo, which is not the meter's to show.
    struct gj_settings settings = gj_settings_default();
    settings.filter = gj_filter_find("sum");
    assert_non_null(settings.filter);
    settings.postfilter_db = 0;
    const struct bench bench = {
        gj_demo_create(RATE, &error),
        gj_engine_create(&(struct gj_engine_setup){RATE, 2, .settings = &settings}, &error)};
    assert_true(bench.demo && bench.engine);
    assert_true(gj_demo_choose(bench.demo, GJ_DEMO_LOUDSPEAKER, &error));

    measure_db(&bench, SPAN_S);
    for (int span = 0; span < 12; span++) {
        const double measured_db = measure_db(&bench, SPAN_S);
        const float read_db = gj_engine_report(bench.engine)->echo.removed_db;
        print_message("measured %.1f, read %.1f\n", measured_db, read_db);
        assert_at_least(measured_db, 15);
        assert_near(read_db, measured_db, 5);
    }
    settings.bypass = true;
    gj_engine_update(bench.engine, &settings, NULL);
    measure_db(&bench, 1);
    assert_near(gj_engine_report(bench.engine)->echo.removed_db, 0, 0);
    gj_engine_destroy(bench.engine);
    gj_demo_destroy(bench.demo);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_reads_what_is_measured_while_both_talk_and_nothing_in_bypass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
