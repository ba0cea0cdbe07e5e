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
    const struct take unbroken = take_whole(&scene, NULL);
    assert_near(take_talker_db(&take, 3, 3.5), take_talker_db(&unbroken, 3, 3.5), 2);
    assert_at_least(take_gain_db(&take, 4, 6), 8);
    assert_int_equal(gj_engine_report(take.engine)->resets, 0);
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
    struct gj_settings settings = *rig_any();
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
        RIG_TEST(a_runaway_filter_is_faded_out_reset_and_counted),
        RIG_TEST(the_limiter_holds_full_scale_without_clipping_the_wave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
