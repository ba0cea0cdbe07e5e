// Feeds that come after the microphones' sound. An argument gives the seconds of monitoring.
#include "tests/echo/call.h"
#include "tests/support/check.h"

#include <stdlib.h>
#include <string.h>

static double monitored_s = 24;

static size_t frames_in(const struct call *call, double seconds)
{
    return (size_t)(seconds * call->rate);
}

struct monitor {
    int mic;
    double late_ms, gain;
    double from_s, to_s;
};

static void add_monitor(struct call *call, struct monitor monitor)
{
    const size_t late = frames_in(call, monitor.late_ms / 1000);
    const float *heard = call->mics[monitor.mic].samples;
    for (int feed = 0; feed < 2; feed++)
        for (size_t i = frames_in(call, monitor.from_s) + late; i < frames_in(call, monitor.to_s);
             i++)
            call->feeds[feed].samples[i] += (float)monitor.gain * heard[i - late];
}

// What was taken from the first microphone, against what it heard, in the worst second.
static double worst_change_db(const struct call *call, const struct call_stage *stage,
                              double from_s)
{
    const size_t second = (size_t)call->rate;
    double worst = 0;
    for (size_t at = frames_in(call, from_s); at + second <= call->n_frames; at += second) {
        const struct gj_clip removed = {.samples = stage->removed[0].samples + at,
                                        .n_frames = second};
        const struct gj_clip heard = {.samples = call->mics[0].samples + at, .n_frames = second};
        worst = fmax(worst, gj_clip_variance(&removed) / gj_clip_variance(&heard));
    }
    return 10 * log10(worst);
}

static void a_microphone_in_the_feed_leaves_the_talker_alone(void **state)
{
    (void)state;
    static const struct {
        double far_level, echo_gain;
        struct monitor monitor;
    } mixes[] = {
        {0, 0, {.mic = 0, .gain = 1}},
        {0, 0, {.mic = 1, .late_ms = 1.5, .gain = 0.1}},
        {1, 0, {.mic = 1, .gain = 0.3}},
        {1, 1, {.mic = 0, .late_ms = 12, .gain = 1}},
        {1, 1, {.mic = 0, .late_ms = 60, .gain = 3}},
    };
    for (size_t i = 0; i < sizeof mixes / sizeof *mixes; i++) {
        struct call_setup setup = call_default(monitored_s);
        setup.talker_s = 0;
        setup.path.gain = mixes[i].echo_gain;
        struct call call = call_build(&setup);
        for (int feed = 0; feed < 2; feed++)
            gj_clip_scale(&call.feeds[feed], mixes[i].far_level);
        struct monitor monitor = mixes[i].monitor;
        monitor.to_s = monitored_s;
        add_monitor(&call, monitor);
        struct call_stage stage = call_stage_create(&call);
        call_stage_run(&stage, &call, SIZE_MAX);
        assert_at_most(worst_change_db(&call, &stage, 0), -20);
        assert_true(stage.echo->report.late && gj_echo_ignores_feed(stage.echo));
        assert_near(stage.echo->report.late_ms, monitor.late_ms, 0.3);
        call_stage_free(&stage);
        call_free(&call);
    }
}

static void monitoring_may_start_and_stop_during_a_call(void **state)
{
    (void)state;
    struct call_setup setup = call_default(22);
    setup.talker_s = 3;
    struct call call = call_build(&setup);
    add_monitor(&call, (struct monitor){.late_ms = 5, .gain = 1, .from_s = 4, .to_s = 7});
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, frames_in(&call, 5));
    assert_true(stage.echo->report.late);
    call_stage_run(&stage, &call, SIZE_MAX);
    assert_false(stage.echo->report.late);
    assert_at_least(call_reduction_db(&call, &stage, 20, 22), 15);
    call_stage_free(&stage);
    call_free(&call);
}

static void a_feed_just_after_its_echo_is_named(void **state)
{
    (void)state;
    for (int late_ms = 1; late_ms <= 4; late_ms += 3) {
        struct call_setup setup = call_default(2);
        setup.path.delay_ms = 0;
        struct call call = call_build(&setup);
        const size_t late = frames_in(&call, late_ms / 1000.0);
        for (int feed = 0; feed < 2; feed++)
            memmove(call.feeds[feed].samples + late, call.feeds[feed].samples,
                    (call.n_frames - late) * sizeof(float));
        struct call_stage stage = call_stage_create(&call);
        call_stage_run(&stage, &call, SIZE_MAX);
        assert_true(stage.echo->report.late);
        assert_near(stage.echo->report.late_ms, late_ms, 0.4);
        assert_int_equal(stage.changed_frames, 0);
        call_stage_free(&stage);
        call_free(&call);
    }
}

// As from a far end that cancels no echo of its own.
static void a_voice_that_comes_back_from_afar_stops_nothing(void **state)
{
    (void)state;
    struct call_setup setup = call_default(8);
    setup.talker_s = 0;
    struct call call = call_build(&setup);
    add_monitor(&call, (struct monitor){.late_ms = 180, .gain = 0.03, .to_s = setup.seconds});
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, SIZE_MAX);
    assert_false(stage.echo->report.late);
    assert_at_least(call_reduction_db(&call, &stage, 6, 8), 15);
    call_stage_free(&stage);
    call_free(&call);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        monitored_s = strtod(argv[1], NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_microphone_in_the_feed_leaves_the_talker_alone),
        cmocka_unit_test(monitoring_may_start_and_stop_during_a_call),
        cmocka_unit_test(a_feed_just_after_its_echo_is_named),
        cmocka_unit_test(a_voice_that_comes_back_from_afar_stops_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
