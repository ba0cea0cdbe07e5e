// The enhancer against sound recorded from the PyTorch model by lab/network/enhancer/install.py,
// and what the engine promises with it.
#include "dsp/base/weights_reader.h"
#include "dsp/stages/postfilter.h"
#include "tests/engine/rig.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 16000, STEP = 128, FRAME = 4 * STEP, STEPS = 80, RECORDED = 4096 };
enum { ROWS = 6, LENGTH = STEPS * STEP, LATE_DELAY = STEP + 111 };

// After a frame of silence. install.py makes the same.
static float *test_signal(int row)
{
    static const double shares[ROWS] = {1, 1.1, 0.1, 0.9, 0.02, 0.03};
    float *samples = rig_silence(FRAME + LENGTH) + FRAME;
    for (int64_t at = 0; at < LENGTH; at++) {
        const double time = (double)at, cycles = time * (0.008 + 2e-7 * time);
        double vowel = 0;
        for (int order = 1; order < 25; order++)
            vowel += sin(2 * M_PI * order * cycles) / order;
        const double noise = (double)((at * at * (7919 + 104729 * row) + 12345 * at) % 65521);
        samples[at] = (float)(0.05 * shares[row] * vowel * pow(sin(time / 600), 2) +
                              0.01 * (noise / 65521 - 0.5));
    }
    return samples;
}

static const float *enhanced(float *const rows[ROWS], size_t delay)
{
    struct gj_arena arena = {0};
    struct gj_postfilter *postfilter = GJ_TAKE(&arena, struct gj_postfilter, 1);
    const struct gj_grid grid = gj_grid_for(RATE);
    struct gj_settings settings = gj_settings_default();
    settings.postfilter_db = 60;
    gj_postfilter_init(postfilter, &arena, &grid, 1);
    gj_postfilter_retune(postfilter, &settings, delay);
    gj_postfilter_settle(postfilter);
    float *out = rig_silence(LENGTH);
    for (int at = 0; at < LENGTH; at += STEP) {
        const float *in = rows[0] + at;
        memcpy(out + at, gj_postfilter_run(postfilter, 0, in, in, 0, STEP).wet, STEP * sizeof *in);
        gj_postfilter_advance(postfilter, STEP);
        const int start = at + STEP - FRAME;
        float priors[STEP];
        for (int i = 0; i < STEP; i++)
            priors[i] = (float)pow(sin(0.03 * (at + i)), 2);
        gj_postfilter_enhance(postfilter, &(struct gj_enhancer_signals){
                                              {{rows[0] + start, rows[1] + start, rows[2] + start}},
                                              rows[3] + start,
                                              rows[4] + start,
                                              rows[5] + start,
                                              .keep_every_voice = at >= LENGTH / 2,
                                              .gains_now = priors,
                                              .gains_past = priors + STEP / 2,
                                          });
    }
    gj_arena_free(arena);
    return out;
}

static void assert_same_sound(const float *ours, const float *recorded, size_t count)
{
    double error = 0, energy = 0;
    for (size_t i = 0; i < count; i++) {
        error += pow(ours[i] - recorded[i], 2);
        energy += pow(recorded[i], 2);
    }
    assert_at_least(energy, 0.01);
    assert_at_most(10 * log10(error / energy), -80);
}

static void it_gives_the_sound_of_the_trained_model(void **state)
{
    (void)state;
    const char *top = getenv("srcdir");
    char path[4096];
    snprintf(path, sizeof path, "%s/tests/engine/enhancer.outputs", top ? top : ".");
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    static unsigned char bytes[2 * RECORDED * sizeof(float)];
    assert_int_equal(fread(bytes, sizeof bytes, 1, file), 1);
    fclose(file);
    static float recorded[2][RECORDED];
    gj_read_floats(&(struct gj_weights_reader){bytes, sizeof bytes, false}, recorded[0],
                   2 * RECORDED);

    float *rows[ROWS];
    for (int row = 0; row < ROWS; row++)
        rows[row] = test_signal(row);
    const size_t first = LENGTH - STEP - RECORDED;
    assert_same_sound(enhanced(rows, 0) + first, recorded[0], RECORDED);
    assert_same_sound(enhanced(rows, LATE_DELAY) + first + LATE_DELAY, recorded[1],
                      RECORDED - STEP);
}

static bool loads(const unsigned char *weights, size_t size)
{
    struct gj_arena arena = {0};
    struct gj_enhancer_network network;
    const bool loaded = gj_enhancer_network_init(&network, &arena, weights, size);
    gj_arena_free(arena);
    return loaded;
}

static void weights_whose_shapes_do_not_fit_are_refused(void **state)
{
    (void)state;
    const size_t size = gj_enhancer_weights_size;
    unsigned char *weights = (unsigned char *)rig_silence(size);
    memcpy(weights, gj_enhancer_weights, size);
    assert_true(loads(weights, size));
    assert_false(loads(weights, size - 1));
    assert_false(loads(weights, size + 1));
    assert_false(loads(weights, 3));
    // The mark, the version, the depth and the width, and after a vector the first layer's shape.
    const size_t layer = 4 + weights[12];
    const size_t words[] = {0, 1, 2, 3, layer, layer + 1, layer + 2};
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        weights[4 * words[i]] += 4;
        assert_false(loads(weights, size));
        weights[4 * words[i]] -= 4;
    }
}

static struct gj_scene noisy_scene(int rate, double seconds)
{
    const struct gj_source talker = rig_talker(rate, 0), noise = rig_noise(50);
    struct gj_scene_setup setup = rig_room(rate, seconds, &talker, &noise);
    setup.tjr_db = 10;
    return rig_build(&setup);
}

static struct gj_settings delayed(double delay_ms)
{
    struct gj_settings settings = gj_settings_default();
    settings.delay_ms = delay_ms;
    return settings;
}

// Within 0.5 ms.
static double best_lag_ms(const float *before, const float *after, size_t n_frames, int rate)
{
    int best = 0;
    double highest = 0;
    for (int lag = -rate / 2000; lag <= rate / 2000; lag++) {
        double fit = 0;
        for (size_t i = 64; i < n_frames - 64; i++)
            fit += (before[i] - before[i - 1]) * (after[i + lag] - after[i + lag - 1]);
        best = fit > highest ? lag : best;
        highest = fmax(highest, fit);
    }
    return 1000.0 * best / rate;
}

static void the_voice_has_the_stated_delay_and_any_block_size_gives_it(void **state)
{
    (void)state;
    static const int rates[] = {8000, 44100, 96000};
    static const double delays_ms[] = {4.95, 12, 16.5, 20};
    for (size_t r = 0; r < sizeof rates / sizeof rates[0]; r++) {
        const struct gj_scene scene = noisy_scene(rates[r], 1.5);
        for (size_t d = 0; d < sizeof delays_ms / sizeof delays_ms[0]; d++) {
            const struct gj_settings settings = delayed(delays_ms[d]);
            const struct take usual = take_whole(&scene, &settings);
            // A minimum-phase filter that cuts the treble delays the rest a little.
            assert_near(best_lag_ms(usual.dry, usual.out, scene.n_frames, rates[r]), 0, 0.05);
            assert_near(take_level_db(&usual, 0.3, 1.5), 0, 3);
            struct take odd = take_start(&scene, &settings);
            odd.block = 37;
            take_play_to(&odd, INFINITY);
            assert_memory_equal(odd.out, usual.out, scene.n_frames * sizeof(float));
        }
    }
}

// With no talker, both paths hold the same. The guard clips only the main one.
static void the_slaved_path_is_exact(void **state)
{
    (void)state;
    const struct gj_scene scene = noisy_scene(48000, 1);
    for (int mic = 0; mic < 2; mic++) {
        for (size_t i = 0; i < scene.n_frames; i++) {
            scene.noise[mic].samples[i] += scene.talker[mic].samples[i];
            scene.talker[mic].samples[i] = 0;
        }
    }
    for (int delay_ms = 4; delay_ms <= 20; delay_ms += 16) {
        struct gj_settings settings = delayed(delay_ms);
        settings.protect = false;
        const struct take take = take_whole(&scene, &settings);
        assert_at_least(rig_peak(take.out, scene.n_frames), 1e-3);
        assert_memory_equal(take.out, take.noise_out, scene.n_frames * sizeof(float));
    }
}

static void the_floor_is_the_deepest_cut(void **state)
{
    (void)state;
    const struct gj_source noise = rig_noise(50);
    const struct gj_scene_setup setup = rig_room(48000, 2.5, NULL, &noise);
    const struct gj_scene scene = rig_build(&setup);
    for (int i = 0; i < 4; i++) {
        struct gj_settings settings = rig_settings("sum");
        settings.delay_ms = i % 2 ? 20 : 4.95;
        settings.postfilter_db = i / 2 ? 30 : 10;
        const struct take take = take_whole(&scene, &settings);
        assert_between(take_level_db(&take, 1.5, 2.5) + settings.postfilter_db, -0.2, 2);
    }
}

// The eighth difference, which leaves next to nothing under 8 kHz at 48 kHz.
static double treble_db(const float *samples, size_t n_frames)
{
    static const double taps[] = {1, -8, 28, -56, 70, -56, 28, -8, 1};
    double energy = 1e-30;
    for (size_t i = 0; i + 8 < n_frames; i++) {
        double value = 0;
        for (size_t k = 0; k <= 8; k++)
            value += taps[k] * samples[i + k];
        energy += value * value;
    }
    return 10 * log10(energy);
}

static void hiss_above_the_voice_falls_while_it_speaks(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(48000, 0);
    struct gj_scene_setup setup = rig_room(48000, 4, &talker, NULL);
    setup.sensor_snr_db = 25;
    const struct gj_scene scene = rig_build(&setup);
    for (int delay_ms = 4; delay_ms <= 20; delay_ms += 16) {
        const struct gj_settings settings = delayed(delay_ms);
        const struct take take = take_whole(&scene, &settings);
        assert_at_most(treble_db(take.noise_out + 96000, 96000),
                       treble_db(take.noise_dry + 96000, 96000) - 20);
    }
}

static void a_voice_s_own_treble_is_kept(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(48000, 0);
    const struct gj_scene_setup setup = rig_room(48000, 4, &talker, NULL);
    const struct gj_scene scene = rig_build(&setup);
    // The recording ends at 8 kHz, so its mirror image under 24 kHz stands in.
    for (int mic = 0; mic < 2; mic++) {
        float *samples = scene.talker[mic].samples;
        for (size_t i = scene.n_frames - 1; i > 1; i--)
            samples[i] +=
                (i % 2 ? 1.0F : -1.0F) * (samples[i] - 2 * samples[i - 1] + samples[i - 2]);
    }
    const struct take take = take_whole(&scene, NULL);
    assert_near(treble_db(take.out + 48000, 144000), treble_db(take.dry + 48000, 144000), 3);
}

// A click would be a step, which has treble that the voice lacks.
static void changing_between_its_outputs_does_not_click(void **state)
{
    (void)state;
    const struct gj_source talker = rig_talker(48000, 0);
    struct gj_scene_setup setup = rig_room(48000, 3, &talker, NULL);
    setup.sensor_snr_db = 200;
    const struct gj_scene scene = rig_build(&setup);
    static const double delays_ms[] = {20, 17, 4.95, 20, 20, 20, 20, 20, 12, 20};
    struct take take = take_start(&scene, NULL);
    for (size_t turn = 0; turn < sizeof delays_ms / sizeof delays_ms[0]; turn++) {
        take_play_to(&take, 0.5 + 0.2113 * (double)turn);
        struct gj_settings settings = delayed(delays_ms[turn]);
        settings.enhancer = turn == 4 ? GJ_ENHANCER_LIGHT : GJ_ENHANCER_FULL;
        settings.postfilter_db = turn == 6 ? 0 : settings.postfilter_db;
        take_change(&take, &settings);
    }
    take_play_to(&take, INFINITY);
    const struct take steady = take_whole(&scene, NULL);
    assert_at_most(
        treble_db(take.out, scene.n_frames),
        fmax(treble_db(steady.out, scene.n_frames), treble_db(take.dry, scene.n_frames)) + 3);
    assert_near(take_level_db(&take, 0.5, 3), 0, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(it_gives_the_sound_of_the_trained_model),
        RIG_TEST(weights_whose_shapes_do_not_fit_are_refused),
        RIG_TEST(the_voice_has_the_stated_delay_and_any_block_size_gives_it),
        RIG_TEST(the_slaved_path_is_exact),
        RIG_TEST(the_floor_is_the_deepest_cut),
        RIG_TEST(hiss_above_the_voice_falls_while_it_speaks),
        RIG_TEST(a_voice_s_own_treble_is_kept),
        RIG_TEST(changing_between_its_outputs_does_not_click),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
