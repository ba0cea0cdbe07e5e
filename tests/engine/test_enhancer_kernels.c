// The enhancer's kernels on every instruction set that this processor runs, against their formulas
// in double precision. test_enhancer.c holds the features to the trained model's.
#include "dsp/kernels/enhancer.h"
#include "tests/support/arrays.h"

enum { COLUMNS = GJ_PLANAR_COLUMNS, BINS = GJ_ENHANCER_BINS };

static enum gj_isa isa;

static float *draw_many(size_t count, double least, double most)
{
    float *values = GJ_TAKE(&arena, float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(least + (most - least) * gj_random_uniform(&generator));
    return values;
}

static void a_layer_matches_at_any_size_of_input(void **state)
{
    (void)state;
    enum { OUTPUTS = 24, INPUTS = GJ_MOST_PLANAR_INPUTS, WIDE = 2 * COLUMNS };
    const struct gj_planar layer = {OUTPUTS, INPUTS, GJ_TAKE(&arena, int16_t, OUTPUTS * INPUTS),
                                    draw_many(OUTPUTS, 1e-4, 1e-3),
                                    draw_many(OUTPUTS * COLUMNS, -1, 1)};
    float *in = draw_many(INPUTS * WIDE, -1, 1);
    for (size_t i = 0; i < OUTPUTS * INPUTS; i++)
        layer.weights[i] = (int16_t)(i < INPUTS ? 127 : 254 * gj_random_uniform(&generator) - 127);
    // The largest sum that there can be, a silent column, and a huge one.
    for (size_t row = 0; row < INPUTS; row++) {
        in[row * WIDE] = -1;
        in[row * WIDE + 1] = 0;
        in[row * WIDE + 2] *= 1000;
    }
    for (int ending = GJ_PLANAR_PLAIN; ending <= GJ_PLANAR_ADDED; ending++) {
        float *out = draw_many(OUTPUTS * WIDE, 2, 2);
        gj_enhancer_kernels_for(isa)->planar(out, &layer, in, WIDE, ending);
        for (size_t i = 0; i < OUTPUTS * WIDE; i++) {
            const size_t row = i / WIDE, column = i % WIDE;
            double sum = layer.bias[row * COLUMNS + column % COLUMNS];
            for (size_t k = 0; k < INPUTS; k++)
                sum += (double)layer.scales[row] * layer.weights[row * INPUTS + k] *
                       in[k * WIDE + column];
            sum = ending == GJ_PLANAR_RECTIFIED ? fmax(0, sum) : sum;
            assert_near(out[i], sum + 2 * (ending == GJ_PLANAR_ADDED), column == 2 ? 0.1 : 1e-4);
        }
    }
}

static double logistic(double x)
{
    return 1 / (1 + exp(-x));
}

static void the_norm_and_the_memory_match(void **state)
{
    (void)state;
    enum { ROWS = 5 };
    const float *in = draw(-3, 3), *gates = draw(-9, 9), *was = draw(-1, 1);
    float *normal = blank(), *out = blank(), *memory = copy(was);
    gj_enhancer_kernels_for(isa)->normalise(normal, in, ROWS);
    for (size_t i = 0; i < ROWS * COLUMNS; i++) {
        double squares = 0;
        for (size_t row = 0; row < ROWS; row++)
            squares += pow(in[row * COLUMNS + i % COLUMNS], 2);
        assert_close(normal[i], in[i] / sqrt(squares / ROWS + 1e-5));
    }
    gj_enhancer_kernels_for(isa)->remember(out, memory, gates, N);
    for (size_t i = 0; i < N; i++) {
        const double rate = (1 + 399 * logistic(gates[i])) / 400;
        assert_close(memory[i], was[i] + rate * (gates[N + i] - was[i]));
        assert_close(out[i], memory[i] * fmax(0, gates[2 * N + i]));
    }
    assert_true(normal[ROWS * COLUMNS] == UNTOUCHED && out[N] == UNTOUCHED);
}

static void the_outputs_are_decoded(void **state)
{
    (void)state;
    enum { COUNT = GJ_ENHANCER_OUTPUTS * BINS, RISES = COUNT - 3 * BINS, TRUST = RISES + BINS };
    const float *raw = draw_many(COUNT, -4, 4), *priors = draw_many(2 * BINS, -7, 7);
    float *decoded = memcpy(draw_many(COUNT, 0, 0), raw, COUNT * sizeof *raw);
    gj_enhancer_kernels_for(isa)->decode(decoded, priors);
    for (size_t k = 0; k < BINS; k++) {
        for (size_t i = k; i < 2 * BINS; i += BINS) {
            const double trust = logistic(3 * raw[TRUST + i]);
            const double rise = i < BINS ? 1 : 1 + logistic(3 * raw[RISES + k]) / 2;
            assert_close(decoded[i], rise * logistic((1 - trust) * 3 * raw[i] + trust * priors[i]));
        }
        for (size_t i = 2 * BINS + k; i < RISES; i += BINS)
            assert_close(decoded[i],
                         decoded[k] * ((i < 3 * BINS) + raw[i] / (1.0 + fabsf(raw[i]))));
    }
}

static void the_features_are_the_same_on_each_instruction_set(void **state)
{
    (void)state;
    struct gj_enhancer_spectra spectra = {
        {draw_spectrum(), draw_spectrum(), draw_spectrum(), draw_spectrum()},
        draw_spectrum(),
        draw_spectrum(),
        draw_spectrum()};
    float *planes[2];
    for (int which = 0; which < 2; which++) {
        struct gj_enhancer_means means = {.weight = 3, .level = 2};
        planes[which] = draw_many(GJ_ENHANCER_FEATURES * BINS, 9, 9);
        gj_enhancer_kernels_for(which ? isa : GJ_ISA_BASELINE)
            ->features(planes[which], &means, &spectra);
    }
    for (size_t i = 0; i < GJ_ENHANCER_FEATURES * BINS; i++) {
        assert_between(planes[1][i], -4, 4);
        assert_close(planes[1][i], (double)planes[0][i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layer_matches_at_any_size_of_input),
        cmocka_unit_test(the_norm_and_the_memory_match),
        cmocka_unit_test(the_outputs_are_decoded),
        cmocka_unit_test(the_features_are_the_same_on_each_instruction_set),
    };
    int failed = 0;
    for (isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++)
        failed += cmocka_run_group_tests_name(gj_isa_name(isa), tests, NULL, NULL);
    gj_arena_free(arena);
    return failed;
}
