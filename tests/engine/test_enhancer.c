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
        gj_postfilter_enhance(postfilter, &(struct gj_enhancer_signals){
                                              {{rows[0] + start, rows[1] + start, rows[2] + start}},
                                              rows[3] + start,
                                              rows[4] + start,
                                              rows[5] + start,
                                              .keep_every_voice = at >= LENGTH / 2,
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
    assert_at_most(10 * log10(error / energy), -50);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(it_gives_the_sound_of_the_trained_model),
        RIG_TEST(weights_whose_shapes_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
