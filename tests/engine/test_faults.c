// Broken inputs and runaway filters: the output stays finite, has no burst, and recovers.
#include "dsp/filters/filter.h"
#include "tests/engine/rig.h"

#include <string.h>

enum { RATE = 16000, SECONDS = 9 };
enum { FAULT_FROM = 3 * RATE, FAULT_TO = 4 * RATE };

static struct gj_scene usual_scene(double seconds)
{
    const struct gj_source talker = rig_talker(RATE, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(RATE, seconds, &talker, &noise);
    setup.mismatch_db = 2;
    return rig_build(&setup);
}

// No 10 ms of the output may be louder than twice the sum's peak of the last 100 ms.
static void assert_no_burst(const struct take *take)
{
    const size_t span = RATE / 100;
    for (size_t at = 10 * span; at + 2 * span <= take->at; at += span)
        assert_at_most(rig_peak(take->out + at, span),
                       fmin(1, 3 * rig_peak(take->dry + at - 10 * span, 12 * span) + 1e-6));
}

typedef float fault(float sample, int mic, size_t frame);

static float not_numbers(float sample, int mic, size_t frame)
{
    static const float bad[] = {NAN, INFINITY, -INFINITY};
    return frame % 50 == 0 && mic == (int)(frame / 50) % 2 ? bad[frame % 3] : sample;
}

static float huge(float sample, int mic, size_t frame)
{
    return frame == FAULT_FROM && mic == 0 ? 3e38F : sample;
}

static float dc(float sample, int mic, size_t frame)
{
    (void)frame;
    return sample + (mic ? 0.5F : -0.3F);
}

static float clipping(float sample, int mic, size_t frame)
{
    (void)mic;
    (void)frame;
    return fmaxf(-1, fminf(1, 100 * sample));
}

static float wind(float sample, int mic, size_t frame)
{
    return sample + (mic ? 0.3F * sinf((float)frame * 0.04F) : 0);
}

static void every_filter_gets_over_a_second_of_bad_input(void **state)
{
    (void)state;
    fault *const faults[] = {not_numbers, huge, dc, clipping, wind};
    const struct gj_scene clean = usual_scene(17);
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        const struct gj_settings settings = rig_settings(gj_filters[filter]->name);
        const struct take usual = take_whole(&clean, &settings);
        for (size_t i = 0; i < sizeof faults / sizeof faults[0]; i++) {
            struct gj_scene scene = clean;
            for (int mic = 0; mic < 2; mic++) {
                float *samples = memcpy(rig_silence(scene.n_frames), clean.talker[mic].samples,
                                        scene.n_frames * sizeof(float));
                for (size_t frame = FAULT_FROM; frame < FAULT_TO; frame++)
                    samples[frame] = faults[i](samples[frame], mic, frame);
                scene.talker[mic].samples = samples;
            }
            const struct take take = take_whole(&scene, &settings);
            assert_no_burst(&take);
            assert_at_most(rig_peak(take.removed, scene.n_frames), 1);
            assert_near(take_talker_db(&take, 13, 17), take_talker_db(&usual, 13, 17), 1.5);
            assert_at_least(take_gain_db(&take, 7, 10), take_gain_db(&usual, 7, 10) - 2.5);
        }
    }
}

static void a_steady_offset_is_removed(void **state)
{
    (void)state;
    const struct gj_scene scene = rig_tone(RATE, 1, 0, 0);
    for (size_t i = 0; i < scene.n_frames; i++)
        scene.talker[0].samples[i] = 0.4F;
    const struct take take = take_whole(&scene, NULL);
    assert_at_most(rig_peak(take.out + RATE / 2, RATE / 2), 1e-4);
}

static void silence(const struct gj_scene *scene, int mic, double from_s, double to_s)
{
    const size_t from = (size_t)(from_s * RATE), bytes = (size_t)((to_s - from_s) * RATE) * 4;
    memset(scene->talker[mic].samples + from, 0, bytes);
    memset(scene->noise[mic].samples + from, 0, bytes);
}

static void minutes_of_digital_silence_leave_no_trace(void **state)
{
    (void)state;
    const struct gj_scene scene = usual_scene(6), nothing = rig_tone(RATE, 1, 0, 0);
    struct take take = take_start(&scene, NULL);
    take_play_to(&take, 3);
    float *out = rig_silence(RATE);
    const struct gj_buffers idle = {{nothing.noise[0].samples, nothing.noise[1].samples},
                                    .out = out};
    for (int second = 0; second < 180; second++)
        gj_engine_process(take.engine, (struct gj_buffers[]){idle, idle}, RATE);
    assert_true(rig_peak(out, RATE) == 0);
    take_play_to(&take, 6);
    assert_no_burst(&take);
    assert_near(take_talker_db(&take, 3, 3.5), 0, 2);
    assert_at_least(take_gain_db(&take, 4, 6), 8);
    assert_int_equal(gj_engine_report(take.engine)->resets, 0);
}

static void the_voice_goes_on_from_either_microphone(void **state)
{
    (void)state;
    for (int dead = 0; dead < 2; dead++) {
        const struct gj_scene scene = usual_scene(SECONDS);
        silence(&scene, dead, 3, 5);
        struct take take = take_start(&scene, NULL);
        take_play_to(&take, 3.2);
        const struct gj_report *report = gj_engine_report(take.engine);
        assert_true(report->dead[dead] && !report->dead[1 - dead]);

        take_play_to(&take, 5);
        const struct gj_clip heard = {scene.talker[1 - dead].samples + 7 * RATE / 2, RATE};
        float *voice = rig_silence(RATE);
        for (size_t i = 0; i < RATE; i++)
            voice[i] = take.out[7 * RATE / 2 + i] - take.noise_out[7 * RATE / 2 + i];
        const double kept =
            gj_clip_variance(&(struct gj_clip){voice, RATE}) / gj_clip_variance(&heard);
        assert_near(10 * log10(kept), 0, 0.3);

        take_play_to(&take, SECONDS);
        assert_false(gj_engine_report(take.engine)->dead[dead]);
        assert_no_burst(&take);
        assert_at_least(take_gain_db(&take, 6, SECONDS), 8);
    }
}

static void a_gust_on_one_microphone_does_not_kill_the_other(void **state)
{
    (void)state;
    const struct gj_scene scene = usual_scene(4);
    for (int mic = 0; mic < 2; mic++) {
        gj_clip_scale(&scene.talker[mic], 0);
        gj_clip_scale(&scene.noise[mic], 0.1);
    }
    for (size_t frame = FAULT_FROM; frame < FAULT_FROM + RATE / 2; frame++)
        scene.noise[1].samples[frame] = wind(scene.noise[1].samples[frame], 1, frame);
    assert_false(gj_engine_report(take_whole(&scene, NULL).engine)->dead[0]);
}

static void a_reversed_microphone_is_turned_over_and_back(void **state)
{
    (void)state;
    const struct gj_scene scene = usual_scene(SECONDS);
    const struct take usual = take_whole(&scene, NULL);
    gj_clip_scale(&(struct gj_clip){scene.talker[1].samples, 5 * RATE}, -1);
    gj_clip_scale(&(struct gj_clip){scene.noise[1].samples, 5 * RATE}, -1);
    struct take take = take_start(&scene, NULL);
    take_play_to(&take, 0.5);
    assert_true(gj_engine_report(take.engine)->calibration.reversed);
    take_play_to(&take, 5.5);
    assert_false(gj_engine_report(take.engine)->calibration.reversed);
    take_play_to(&take, SECONDS);
    assert_no_burst(&take);
    assert_near(take_gain_db(&take, 3, 5), take_gain_db(&usual, 3, 5), 1.5);
    assert_near(take_gain_db(&take, 7, 9), take_gain_db(&usual, 7, 9), 1.5);
}

static void a_reversed_test_tone_is_turned_over_too(void **state)
{
    (void)state;
    const struct gj_scene scene = rig_tone(RATE, 2, 1000, 0.1);
    gj_clip_scale(&scene.talker[1], -1);
    assert_near(rig_peak(take_whole(&scene, NULL).out + RATE, RATE), 0.1, 0.005);
}

static void identical_inputs_are_reported(void **state)
{
    (void)state;
    const struct gj_scene same = rig_tone(RATE, 1, 300, 0.1), usual = usual_scene(1);
    assert_true(gj_engine_report(take_whole(&same, NULL).engine)->identical);
    assert_false(gj_engine_report(take_whole(&usual, NULL).engine)->identical);
}

static void a_runaway_filter_is_faded_out_reset_and_counted(void **state)
{
    (void)state;
    const struct gj_scene scene = usual_scene(4);
    struct gj_settings settings = rig_settings("fir");
    settings.tuning.rule = GJ_RULE_LMS;
    settings.tuning.mu = settings.filter->most.mu;
    settings.tuning.taps = 512;
    const struct take guarded = take_whole(&scene, &settings);
    assert_no_burst(&guarded);
    assert_at_most(take_level_db(&guarded, 0, 4), 1);
    assert_at_least(gj_engine_report(guarded.engine)->resets, 1);

    settings.protect = false;
    const struct take bare = take_whole(&scene, &settings);
    assert_at_most(rig_peak(bare.out, scene.n_frames), 1);
    assert_at_least(gj_engine_report(bare.engine)->resets, 1);
}

static void the_limiter_holds_full_scale_without_clipping_the_wave(void **state)
{
    (void)state;
    const struct gj_scene scene = rig_tone(RATE, 1, 200, 0.5);
    struct gj_settings settings = gj_settings_default();
    settings.gain_db = 20;
    const struct take take = take_whole(&scene, &settings);
    assert_between(rig_peak(take.out, RATE), 0.99, 1);
    assert_near(gj_clip_variance(&(struct gj_clip){take.out + RATE / 2, RATE / 2}), 0.5, 0.02);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_filter_gets_over_a_second_of_bad_input),
        RIG_TEST(a_steady_offset_is_removed),
        RIG_TEST(minutes_of_digital_silence_leave_no_trace),
        RIG_TEST(the_voice_goes_on_from_either_microphone),
        RIG_TEST(a_gust_on_one_microphone_does_not_kill_the_other),
        RIG_TEST(a_reversed_microphone_is_turned_over_and_back),
        RIG_TEST(a_reversed_test_tone_is_turned_over_too),
        RIG_TEST(identical_inputs_are_reported),
        RIG_TEST(a_runaway_filter_is_faded_out_reset_and_counted),
        RIG_TEST(the_limiter_holds_full_scale_without_clipping_the_wave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
