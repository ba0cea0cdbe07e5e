// The signal path itself: its delay, its transparency, and that neither the block size, the sample
// rate nor the level shows in the result.
#include "dsp/filters/filter.h"
#include "dsp/kernels/array.h"
#include "tests/engine/rig.h"

#include <string.h>

static double largest_difference(const float *a, const float *b, size_t n_frames)
{
    float *difference = rig_silence(n_frames);
    for (size_t i = 0; i < n_frames; i++)
        difference[i] = a[i] - b[i];
    return rig_peak(difference, n_frames);
}

static void the_block_size_does_not_show(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(48000, 3), noise = rig_noise(50);
    const struct gj_scene_setup setup = rig_room(48000, 1.5, &talker, &noise);
    const struct gj_scene scene = rig_build(&setup);
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        const struct gj_settings settings = rig_settings(gj_filters[filter]->name);
        const struct take usual = take_whole(&scene, &settings);
        static const size_t blocks[] = {1, 64, 100, 4096};
        for (size_t i = 0; i < sizeof blocks / sizeof blocks[0]; i++) {
            struct take take = take_start(&scene, &settings);
            take.block = blocks[i];
            take_play_to(&take, INFINITY);
            // The default filter is exact. The others may round differently.
            assert_at_most(largest_difference(take.out, usual.out, scene.n_frames),
                           filter == 0 ? 0 : 1e-4);
        }
    }
}

static void the_same_sound_on_both_inputs_passes_at_every_frequency(void **state)
{
    (void)state;
    for (int third = 0; third <= 23; third++) {
        const struct gj_scene scene = rig_tone(48000, 1, 100 * pow(10, third / 10.0), 0.5);
        const struct take take = take_whole(&scene, rig_any());
        const double variance = gj_clip_variance(&(struct gj_clip){take.out + 24000, 24000});
        assert_near(10 * log10(variance / 0.125), 0, 0.05);
    }
}

static void assert_delay(const struct gj_settings *settings, int rate)
{
    struct gj_scene scene = rig_tone(rate, 0.1, 0, 0);
    scene.talker[0].samples[100] = scene.talker[1].samples[100] = 0.5F;
    struct gj_settings passing = *settings;
    passing.wanted = GJ_WANTED_ANY;
    const struct take take = take_whole(&scene, &passing);
    const int delay = gj_settings_delay_frames(settings, rate);
    assert_between(delay, settings->delay_ms * rate / 1000 - 1, settings->delay_ms * rate / 1000);
    assert_near(take.out[100 + delay], 0.5, 0.01);
    assert_near(take.dry[100 + delay], 0.5, 0.01);
}

static void the_delay_is_the_one_reported_for_every_filter_and_in_bypass(void **state)
{
    (void)state;
    static const int rates[] = {8000, 11025, 44100, 48000, 192000};
    static const double delays_ms[] = {0, 2, 4.95, GJ_MAX_DELAY_MS};
    for (size_t r = 0; r < sizeof rates / sizeof rates[0]; r++) {
        for (size_t filter = 0; filter < gj_filter_count; filter++) {
            struct gj_settings settings = rig_settings(gj_filters[filter]->name);
            assert_at_most(settings.delay_ms, 5);
            assert_delay(&settings, rates[r]);
        }
        for (size_t d = 0; d < 2 * (sizeof delays_ms / sizeof delays_ms[0]); d++) {
            struct gj_settings settings = gj_settings_default();
            settings.delay_ms = delays_ms[d / 2];
            settings.bypass = d % 2;
            assert_delay(&settings, rates[r]);
        }
    }
}

// The networks would take an impulse out, so this is by speech.
static void a_voice_has_that_delay_under_the_default_settings(void **state)
{
    (void)state;
    static const double delays_ms[] = {0, 2, 4.95, GJ_MAX_DELAY_MS};
    for (int rate = 16000; rate <= 48000; rate *= 3) {
        const struct gj_source talker = rig_talker(rate, 0);
        const struct gj_scene_setup setup = rig_room(rate, 1.5, &talker, NULL);
        const struct gj_scene scene = rig_build(&setup);
        const int most = rate / 40;
        for (size_t d = 0; d < sizeof delays_ms / sizeof delays_ms[0]; d++) {
            struct gj_settings settings = gj_settings_default();
            settings.delay_ms = delays_ms[d];
            const struct take take = take_whole(&scene, &settings);
            int best = 0;
            float best_fit = 0;
            for (int lag = 0; lag < most; lag++) {
                const float fit = gj_array_kernels_for(gj_isa_best())
                                      ->dot(scene.talker[0].samples, take.out + lag,
                                            scene.n_frames - (size_t)most);
                best = fit > best_fit ? lag : best;
                best_fit = fmaxf(fit, best_fit);
            }
            assert_near(best, gj_settings_delay_frames(&settings, rate), rate / 16000.0);
        }
    }
}

static void the_voice_and_the_removed_noise_add_up_to_the_sum(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(16000, 0), noise = rig_noise(-40);
    const struct gj_scene_setup setup = rig_room(16000, 2, &talker, &noise);
    const struct gj_scene scene = rig_build(&setup);
    const struct take take = take_whole(&scene, NULL);
    assert_at_least(rig_peak(take.removed, scene.n_frames), 0.01);
    for (size_t i = 0; i < scene.n_frames; i++)
        assert_near(take.out[i] + take.removed[i], take.dry[i], 1e-6);
}

static double gain_at(const struct gj_scene *original, int rate, double level_db)
{
    struct gj_scene scene = {.rate = rate, .n_microphones = 2};
    struct gj_error error;
    for (int part = 0; part < 4; part++) {
        const struct gj_clip *from =
            part < 2 ? &original->talker[part] : &original->noise[part - 2];
        struct gj_clip *to = part < 2 ? &scene.talker[part] : &scene.noise[part - 2];
        assert_true(gj_clip_extend(to, from->n_frames, &error));
        memcpy(to->samples, from->samples, from->n_frames * sizeof(float));
        assert_true(gj_clip_resample(to, original->rate, rate, &error));
        gj_clip_scale(to, pow(10, level_db / 20));
        scene.n_frames = to->n_frames;
    }
    const struct take take = take_whole(&scene, NULL);
    const double gain_db = take_gain_db(&take, 3, 7.9);
    gj_scene_free(&scene);
    return gain_db;
}

static void neither_the_level_nor_the_rate_shows(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(24000, 0), noise = rig_noise(50);
    const struct gj_scene_setup setup = rig_room(24000, 8, &talker, &noise);
    const struct gj_scene scene = rig_build(&setup);
    const double usual_db = gain_at(&scene, 48000, 0);
    assert_at_least(usual_db, 8);
    assert_near(gain_at(&scene, 48000, -30), usual_db, 0.05);
    assert_near(gain_at(&scene, 48000, -60), usual_db, 0.05);
    static const int rates[] = {22050, 32000, 44100, 96000, 192000};
    for (size_t i = 0; i < sizeof rates / sizeof rates[0]; i++)
        assert_near(gain_at(&scene, rates[i], 0), usual_db, 0.5);
    assert_at_least(gain_at(&scene, 8000, 0), usual_db - 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_block_size_does_not_show),
        RIG_TEST(the_same_sound_on_both_inputs_passes_at_every_frequency),
        RIG_TEST(the_delay_is_the_one_reported_for_every_filter_and_in_bypass),
        RIG_TEST(a_voice_has_that_delay_under_the_default_settings),
        RIG_TEST(the_voice_and_the_removed_noise_add_up_to_the_sum),
        RIG_TEST(neither_the_level_nor_the_rate_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
