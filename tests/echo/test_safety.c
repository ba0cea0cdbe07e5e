// What the echo stage must never do, and how it takes odd input.
#include "dsp/base/random.h"
#include "tests/echo/call.h"
#include "tests/support/check.h"

#include <string.h>

static struct call_stage run(const struct call *call)
{
    struct call_stage stage = call_stage_create(call);
    call_stage_run(&stage, call, SIZE_MAX);
    return stage;
}

static void finish(struct call *call, struct call_stage *stage)
{
    call_stage_free(stage);
    call_free(call);
}

static void assert_same(const struct gj_clip first[2], const struct gj_clip second[2], size_t from)
{
    for (int mic = 0; mic < 2; mic++)
        for (size_t i = from; i < first[mic].n_frames; i++)
            if (first[mic].samples[i] != second[mic].samples[i])
                fail_msg("microphone %d differs at frame %zu", mic + 1, i);
}

static struct gj_echo_report assert_untouched(struct call *call)
{
    struct call_stage stage = run(call);
    const struct gj_echo_report report = stage.echo->report;
    assert_int_equal(stage.changed_frames, 0);
    assert_same(stage.out, call->mics, 0);
    finish(call, &stage);
    return report;
}

static double peak_of(const struct gj_clip clips[2], size_t from, size_t to)
{
    double peak = 0;
    for (int mic = 0; mic < 2; mic++) {
        for (size_t i = from; i < to; i++) {
            assert_true(isfinite(clips[mic].samples[i]));
            peak = fmax(peak, fabsf(clips[mic].samples[i]));
        }
    }
    return peak;
}

static struct call_setup with_talker(double seconds)
{
    struct call_setup setup = call_default(seconds);
    setup.talker_s = 0;
    return setup;
}

static void absent_or_silent_feeds_leave_it_idle(void **state)
{
    (void)state;
    struct call_setup setup = with_talker(1);
    setup.resume_s = setup.seconds;
    for (int connected = 0; connected <= 2; connected++) {
        struct call call = call_build(&setup);
        for (int feed = connected; feed < 2; feed++)
            gj_clip_free(&call.feeds[feed]);
        struct call_stage stage = run(&call);
        assert_false(gj_echo_busy(stage.echo) || stage.echo->report.playing);
        assert_int_equal(stage.changed_frames, 0);
        assert_same(stage.out, call.mics, 0);
        finish(&call, &stage);
    }
}

static void it_goes_idle_when_the_feeds_fall_silent(void **state)
{
    (void)state;
    struct call_setup setup = with_talker(6);
    setup.pause_s = 2;
    setup.resume_s = setup.seconds;
    struct call call = call_build(&setup);
    struct call_stage stage = run(&call);
    assert_false(gj_echo_busy(stage.echo) || stage.echo->report.playing);
    assert_between((double)stage.changed_frames / call.rate, 1.5, 3.2);
    assert_same(stage.out, call.mics, (size_t)(3.2 * call.rate));
    finish(&call, &stage);
}

static void headphones_change_nothing_and_are_reported(void **state)
{
    (void)state;
    struct call_setup setup = with_talker(20);
    setup.path.gain = 0;
    for (setup.feeds = FEEDS_EQUAL; setup.feeds <= FEEDS_DIFFERENT; setup.feeds++) {
        struct call call = call_build(&setup);
        const struct gj_echo_report report = assert_untouched(&call);
        assert_true(report.playing && report.unheard && report.removed_db == 0);
    }
}

static void an_echo_is_expected_at_first_and_then_only_while_one_is_found(void **state)
{
    (void)state;
    struct call_setup setup = with_talker(5);
    setup.path.gain = 0;
    setup.change_s = 3;
    setup.changed = (struct call_path){.delay_ms = 40, .gain = 0.1};
    struct call call = call_build(&setup);
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, (size_t)call.rate / 2);
    assert_true(gj_echo_expected(stage.echo));
    call_stage_run(&stage, &call, (size_t)call.rate);
    assert_false(gj_echo_expected(stage.echo));
    call_stage_run(&stage, &call, SIZE_MAX);
    assert_true(gj_echo_expected(stage.echo));
    finish(&call, &stage);
}

// The same voice plays in the room, but the feed is far too early, or comes after its echo.
static void a_feed_out_of_reach_changes_nothing(void **state)
{
    (void)state;
    struct call_setup setup = with_talker(10);
    setup.path.delay_ms = 900;
    struct call call = call_build(&setup);
    assert_true(assert_untouched(&call).unheard);

    setup.path.delay_ms = 10;
    call = call_build(&setup);
    const size_t late = (size_t)call.rate / 5;
    for (int feed = 0; feed < 2; feed++)
        memmove(call.feeds[feed].samples + late, call.feeds[feed].samples,
                (call.n_frames - late) * sizeof(float));
    assert_true(assert_untouched(&call).unheard);
}

static void plugging_in_headphones_plays_no_echo_backwards(void **state)
{
    (void)state;
    struct call_setup setup = call_default(12);
    setup.change_s = 4;
    setup.changed.gain = 0;
    struct call call = call_build(&setup);
    struct call_stage stage = run(&call);
    const size_t change = 4 * (size_t)call.rate, after = change + (size_t)call.rate / 20;
    const double hiss = peak_of(call.mics, change, call.n_frames);
    assert_at_most(peak_of(stage.out, after, call.n_frames), 3 * hiss);
    assert_same(stage.out, call.mics, 8 * (size_t)call.rate);
    assert_true(stage.echo->report.unheard);
    finish(&call, &stage);
}

static void a_broken_feed_makes_no_burst_and_is_got_over(void **state)
{
    (void)state;
    static const float faults[] = {NAN, INFINITY, -1e30F, 1e4F, 1e-42F};
    const struct call_setup setup = call_default(10);
    struct call call = call_build(&setup);
    for (size_t i = 0; i < 200; i++)
        call.feeds[i % 2].samples[3 * (size_t)call.rate + 7 * i] = faults[i % 5];
    struct call_stage stage = run(&call);
    assert_at_most(peak_of(stage.out, 0, call.n_frames), 3 * peak_of(call.mics, 0, call.n_frames));
    assert_at_least(call_reduction_db(&call, &stage, 8, 10), 43);
    finish(&call, &stage);
}

static void one_microphone_on_both_inputs_stays_one(void **state)
{
    (void)state;
    const struct call_setup setup = call_default(4);
    struct call call = call_build(&setup);
    memcpy(call.mics[1].samples, call.mics[0].samples, call.n_frames * sizeof(float));
    memcpy(call.echo[1].samples, call.echo[0].samples, call.n_frames * sizeof(float));
    struct call_stage stage = run(&call);
    assert_same(stage.out, (struct gj_clip[]){stage.out[1], stage.out[0]}, 0);
    assert_at_least(call_reduction_db(&call, &stage, 3, 4), 33);
    finish(&call, &stage);
}

static void either_microphone_may_be_dead_or_reversed(void **state)
{
    (void)state;
    static const float gains[][2] = {{0, 1}, {1, 0}, {-1, 1}};
    const struct call_setup setup = call_default(4);
    for (size_t i = 0; i < sizeof gains / sizeof *gains; i++) {
        struct call call = call_build(&setup);
        for (int mic = 0; mic < 2; mic++) {
            gj_clip_scale(&call.mics[mic], gains[i][mic]);
            gj_clip_scale(&call.echo[mic], gains[i][mic]);
        }
        struct call_stage stage = run(&call);
        assert_at_least(call_reduction_db(&call, &stage, 3, 4), 33);
        finish(&call, &stage);
    }
}

// Microphone `mic` of the array hears microphone `mic % 2` of the call, `mic / 2` frames later.
static void any_number_of_microphones_is_cancelled(void **state)
{
    (void)state;
    struct call_setup setup = call_default(4);
    for (int i = 0; i < 4; i++) {
        const int n_mics = i % 2 ? GJ_MOST_MICROPHONES - 1 : 1;
        setup.feeds = i / 2 ? FEEDS_DIFFERENT : FEEDS_EQUAL;
        struct call call = call_build(&setup);
        const struct gj_grid grid = gj_grid_for(call.rate);
        struct gj_arena arena = {0};
        struct gj_echo *echo = GJ_TAKE(&arena, struct gj_echo, 1);
        assert_non_null(echo);
        gj_echo_init(echo, &arena, &grid, n_mics);
        double before[GJ_MOST_MICROPHONES] = {0}, after[GJ_MOST_MICROPHONES] = {0};
        for (size_t at = grid.hop; at + grid.tick <= call.n_frames; at += grid.tick) {
            float mics[GJ_MOST_MICROPHONES][GJ_CHUNK_ROOM],
                removed[GJ_MOST_MICROPHONES][GJ_CHUNK_ROOM];
            const float *const feeds[2] = {call.feeds[0].samples + at, call.feeds[1].samples + at};
            const bool late = at >= 3 * (size_t)call.rate;
            for (int mic = 0; mic < n_mics; mic++) {
                memcpy(mics[mic], call.mics[mic % 2].samples + at - mic / 2,
                       grid.tick * sizeof(float));
                before[mic] += late ? echo->feeds.array->dot(mics[mic], mics[mic], grid.tick) : 0;
            }
            gj_echo_run(echo, feeds, mics, removed, at % grid.hop, grid.tick);
            for (int mic = 0; mic < n_mics && late; mic++)
                after[mic] += echo->feeds.array->dot(mics[mic], mics[mic], grid.tick);
        }
        for (int mic = 0; mic < n_mics; mic++)
            assert_at_least(10 * log10(before[mic] / after[mic]), 25.5);
        gj_arena_free(arena);
        call_free(&call);
    }
}

static void frozen_it_keeps_cancelling_and_learns_nothing(void **state)
{
    (void)state;
    struct call_setup setup = call_default(9);
    setup.change_s = 6;
    setup.changed = (struct call_path){.delay_ms = 40, .gain = 1, .angle_deg = 40};
    struct call call = call_build(&setup);
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, 4 * (size_t)call.rate);
    stage.frozen = true;
    call_stage_run(&stage, &call, SIZE_MAX);
    assert_at_least(call_reduction_db(&call, &stage, 4, 6), 17.5);
    assert_between(call_reduction_db(&call, &stage, 7, 9), -1, 6);
    finish(&call, &stage);
}

static void a_reset_lets_go_and_starts_again(void **state)
{
    (void)state;
    const struct call_setup setup = call_default(10);
    struct call call = call_build(&setup);
    struct call_stage stage = call_stage_create(&call);
    call_stage_run(&stage, &call, 8 * (size_t)call.rate);
    gj_echo_reset(stage.echo);
    call_stage_run(&stage, &call, SIZE_MAX);
    assert_near(call_reduction_db(&call, &stage, 8.03, 8.09), 0, 1e-9);
    assert_at_least(call_reduction_db(&call, &stage, 9.25, 10), 18);
    finish(&call, &stage);
}

// Through sleeping and waking too, and with the present hop filtered in time or not.
static void the_size_of_the_blocks_does_not_show(void **state)
{
    (void)state;
    struct call_setup setup = call_default(5);
    setup.rate = 44100;
    setup.feeds = FEEDS_DIFFERENT;
    setup.drift_ppm = 50;
    setup.clipping = 3;
    setup.pause_s = 2.001;
    setup.resume_s = 3.503;
    for (int late = 0; late < 2; late++) {
        setup.path.delay_ms = late ? 60 : 4;
        struct call call = call_build(&setup);
        struct call_stage whole = run(&call), cut = call_stage_create(&call);
        struct gj_random random = {7};
        while (cut.at < call.n_frames)
            call_stage_run(&cut, &call, 1 + gj_random_bits(&random) % 300);
        assert_at_least(call_reduction_db(&call, &whole, 4, 5), 10);
        assert_same(cut.out, whole.out, 0);
        call_stage_free(&cut);
        finish(&call, &whole);
    }
}

static void what_was_removed_is_what_is_missing(void **state)
{
    (void)state;
    const struct call_setup setup = with_talker(2);
    struct call call = call_build(&setup);
    struct call_stage stage = run(&call);
    assert_true(stage.changed_frames > 0);
    for (int mic = 0; mic < 2; mic++)
        for (size_t i = 0; i < call.n_frames; i++)
            call.mics[mic].samples[i] -= stage.removed[mic].samples[i];
    assert_same(stage.out, call.mics, 0);
    finish(&call, &stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_or_silent_feeds_leave_it_idle),
        cmocka_unit_test(it_goes_idle_when_the_feeds_fall_silent),
        cmocka_unit_test(headphones_change_nothing_and_are_reported),
        cmocka_unit_test(an_echo_is_expected_at_first_and_then_only_while_one_is_found),
        cmocka_unit_test(a_feed_out_of_reach_changes_nothing),
        cmocka_unit_test(plugging_in_headphones_plays_no_echo_backwards),
        cmocka_unit_test(a_broken_feed_makes_no_burst_and_is_got_over),
        cmocka_unit_test(one_microphone_on_both_inputs_stays_one),
        cmocka_unit_test(either_microphone_may_be_dead_or_reversed),
        cmocka_unit_test(any_number_of_microphones_is_cancelled),
        cmocka_unit_test(frozen_it_keeps_cancelling_and_learns_nothing),
        cmocka_unit_test(a_reset_lets_go_and_starts_again),
        cmocka_unit_test(the_size_of_the_blocks_does_not_show),
        cmocka_unit_test(what_was_removed_is_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
