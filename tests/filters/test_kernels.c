// The filters' kernels on every instruction set that this processor runs, against plain loops in
// double precision. Inputs are misaligned, and followed by values that must have no effect.
#include "dsp/base/random.h"
#include "dsp/kernels/givens.h"
#include "dsp/kernels/layer.h"
#include "tests/filters/normal_equations.h"
#include "tests/support/check.h"

enum { N_DRAWN = 4096 };

static enum gj_isa isa;
static struct gj_arena arena;
static struct gj_random generator = {20270102};

static float *draw(size_t count, double least, double most)
{
    float *const values = GJ_TAKE(&arena, float, count + 1) + 1;
    for (size_t i = 0; i < count; i++)
        values[i] = (float)(least + (most - least) * gj_random_uniform(&generator));
    return values;
}

static float *draw_weights(size_t count, double most)
{
    return memcpy(GJ_TAKE(&arena, float, count), draw(count, -most, most), count * sizeof(float));
}

static double plain_dot(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

static void dot_and_add_scaled_match(void **state)
{
    (void)state;
    const struct gj_taps_kernels *kernels = gj_taps_kernels_for(isa);
    const float *x = draw(N_DRAWN, -1, 1);
    for (size_t n = 1; n < 70; n++) {
        const float *before = draw_weights(n, 1);
        assert_near(kernels->dot(before, x, n), plain_dot(before, x, n), 1e-5);
        float *weights = memcpy(GJ_TAKE(&arena, float, n), before, n * sizeof(float));
        kernels->add_scaled(weights, x, n, 0.3F);
        for (size_t i = 0; i < n + GJ_TAPS_ALIGN; i++)
            assert_near(weights[i], i < n ? before[i] + 0.3 * x[i] : 0, 1e-6);
    }
}

static void scale_rows_matches(void **state)
{
    (void)state;
    enum { STRIDE = 64, ROWS = 3 };
    const float *x = draw(N_DRAWN, -1, 1), *scales = draw(ROWS, -1, 1);
    for (size_t n = 1; n < 40; n++) {
        float *rows = GJ_TAKE(&arena, float, (size_t)STRIDE *ROWS);
        gj_taps_kernels_for(isa)->scale_rows(rows + 1, STRIDE, x, 5, n, scales, ROWS);
        for (size_t row = 0; row < ROWS; row++) {
            assert_true(rows[row * STRIDE] == 0 && rows[row * STRIDE + 1 + n + GJ_TAPS_ALIGN] == 0);
            for (size_t i = 0; i < n; i++)
                assert_true(rows[row * STRIDE + 1 + i] == scales[row] * x[5 * row + i]);
        }
    }
}

static void resample_matches(void **state)
{
    (void)state;
    enum { WIDTH = 3 * GJ_TAPS_ALIGN, COUNT = 37 };
    const float *x = draw(N_DRAWN, -1, 1), *table = draw_weights((size_t)5 * WIDTH, 1);
    struct gj_phase phases[COUNT];
    for (int i = 0; i < COUNT; i++)
        phases[i] = (struct gj_phase){i * 3 % 5, i * 7};
    float out[COUNT + 1] = {0};
    gj_taps_kernels_for(isa)->resample(out, phases, COUNT, x, table, WIDTH);
    for (int i = 0; i < COUNT; i++)
        assert_near(out[i], plain_dot(table + phases[i].row * WIDTH, x + phases[i].offset, WIDTH),
                    1e-5);
    assert_true(out[COUNT] == 0);
}

static void check_descent(size_t n, size_t count, size_t stride, bool normalise)
{
    const struct gj_descent descent = {draw_weights(n, 0.1),
                                       n,
                                       count,
                                       draw(count * stride + n + GJ_TAPS_ALIGN, -1, 1),
                                       stride,
                                       draw(count, -1, 1),
                                       draw(count, 0.5, 1),
                                       normalise ? 0.5F : 0.5F / (float)n,
                                       normalise,
                                       0.01F};
    float *plain = memcpy(GJ_TAKE(&arena, float, n), descent.weights, n * sizeof(float));
    float *estimate = GJ_TAKE(&arena, float, count);
    gj_taps_kernels_for(isa)->descend(&descent, estimate);
    for (size_t s = 0; s < count; s++) {
        const float *x = descent.features + s * stride;
        const double y = plain_dot(plain, x, n), power_gain = pow(descent.gain[s], 2);
        const double energy = normalise ? power_gain * plain_dot(x, x, n) + descent.softening : 1;
        assert_near(estimate[s], y, 2e-5);
        for (size_t i = 0; i < n; i++)
            plain[i] +=
                (float)(descent.step * power_gain * (descent.target[s] - y) * x[i] / energy);
    }
    for (size_t i = 0; i < n + GJ_TAPS_ALIGN; i++)
        assert_near(descent.weights[i], plain[i], 2e-5);
}

static void descend_matches(void **state)
{
    (void)state;
    for (size_t n = 1; n < 100; n += 1 + n / 20)
        for (size_t count = 1; count < 50; count += count) {
            check_descent(n, count, 1, true);
            check_descent(n, count, n + 3, false);
        }
}

static void check_batch(const struct gj_factor *factor, struct normal_equations *plain,
                        size_t count)
{
    const int n = plain->n;
    struct gj_givens_batch batch = {.count = count, .decay = 1};
    const float *x = draw(count * n + GJ_TAPS_ALIGN, -1, 1), *target = draw(count, -1, 1);
    for (size_t s = 0; s < count; s++) {
        batch.decay *= 0.99;
        batch.features[s] = x + s * n;
        batch.error[s] = target[s];
        batch.weight[s] = (double)(s % 3) / batch.decay;
    }
    const struct gj_givens_batch before = batch;
    gj_givens_kernels_for(isa)->rotate(factor, &batch);
    for (size_t s = 0; s < count; s++) {
        double features[MOST_UNKNOWNS] = {0};
        for (int i = 0; i < n; i++)
            features[i] = batch.features[s][i];
        assert_near(batch.error[s], target[s] - predict(plain, features), 1e-9);
        take_sample(plain, features, target[s], (double)(s % 3), 0.99);
        assert_near(batch.error[s] * batch.weight[s],
                    (target[s] - predict(plain, features)) * before.weight[s], 1e-9);
    }
}

static void rotations_solve_the_normal_equations(void **state)
{
    (void)state;
    const struct gj_givens_kernels *kernels = gj_givens_kernels_for(isa);
    static const int sizes[] = {1,  2,  3,  4,  5,  7,  8,  11, 12, 13,
                                16, 23, 27, 28, 31, 32, 33, 61, 66};
    static const size_t counts[] = {1, 9, GJ_GIVENS_BATCH, 2, 31};
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        struct normal_equations plain = {.n = sizes[i]};
        const struct gj_factor factor = gj_factor_create(kernels, plain.n, &arena);
        for (size_t row = 0; row < factor.n_rows; row++) {
            factor.diagonal[row] = plain.sums[row][row] = 1;
            if (row < factor.n_features)
                factor.upper[kernels->place(factor.n_rows, row, factor.n_rows)] =
                    plain.weights[row] = 0.1;
        }
        for (int row = 0; row < plain.n; row++)
            plain.sums[row][plain.n] = 0.1;
        for (size_t k = 0; k < sizeof counts / sizeof counts[0]; k++)
            check_batch(&factor, &plain, counts[k]);

        float weights[MOST_UNKNOWNS];
        kernels->solve(&factor, weights);
        for (int row = 0; row < plain.n; row++)
            assert_near(weights[row], plain.weights[row], 1e-6);
    }
}

// Thesis eq. 4.7, eq. 4.8 and section 4.3.
static double plain_output(const struct gj_layer *layer, const float *x, double gain)
{
    double y =
        layer->unit == GJ_UNIT_CLIPPED ? gain * plain_dot(layer->linear, x, layer->n_inputs) : 0;
    for (size_t unit = 0; unit < layer->n_units; unit++) {
        double z = 0, distance = 0;
        for (size_t i = 0; i < layer->n_inputs; i++) {
            const double c = layer->inner[i * layer->width + unit];
            z += c * gain * x[i];
            distance += pow(gain * x[i] - c, 2);
        }
        const double b = layer->shape[unit];
        const double values[] = {tanh(z - b), exp(-distance * exp(b)), fabs(z - 1) - fabs(z + 1)};
        y += layer->outer[unit] * values[layer->unit];
    }
    return y;
}

// Each weight must move by the step, times the error, times the output's numerical derivative.
static void check_layer(enum gj_unit unit, size_t n_inputs, size_t n_units)
{
    const size_t width = (n_units / GJ_TAPS_ALIGN + 1) * GJ_TAPS_ALIGN;
    const size_t count = (n_inputs + 2) * width + n_inputs;
    float *const all = draw_weights(count, 0.4), *const present = GJ_TAKE(&arena, float, width);
    float *const shape = all + n_inputs * width, *const outer = shape + width;
    for (size_t i = 0; i < width; i++) {
        present[i] = i < n_units;
        outer[i] *= present[i];
    }
    const struct gj_layer layer = {unit,  n_inputs, n_units,       width,   all,
                                   shape, outer,    outer + width, present, false};
    const float *x = draw(n_inputs + GJ_TAPS_ALIGN, -1, 1), gain = 0.8F, target = 2, step = 0.1F;
    const double y = plain_output(&layer, x, gain);
    double *const expected = GJ_TAKE(&arena, double, count);
    for (size_t i = 0; i < count; i++) {
        const float weight = all[i], nudged = weight + 1e-6F;
        all[i] = nudged;
        const double slope = (plain_output(&layer, x, gain) - y) / (nudged - weight);
        all[i] = weight;
        expected[i] = weight + step * (gain * target - y) * slope;
    }
    float estimate;
    gj_layer_kernels_for(isa)->propagate(&layer, x, &gain, &target, step, 1, &estimate);
    assert_near(estimate, y / gain, 1e-5);
    for (size_t i = 0; i < count; i++)
        assert_near(all[i], expected[i], 1e-5);
}

static void networks_follow_their_gradients(void **state)
{
    (void)state;
    for (enum gj_unit unit = GJ_UNIT_TANH; unit <= GJ_UNIT_CLIPPED; unit++) {
        check_layer(unit, 1, 1);
        check_layer(unit, 9, 5);
        check_layer(unit, 18, 21);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dot_and_add_scaled_match),
        cmocka_unit_test(scale_rows_matches),
        cmocka_unit_test(resample_matches),
        cmocka_unit_test(descend_matches),
        cmocka_unit_test(rotations_solve_the_normal_equations),
        cmocka_unit_test(networks_follow_their_gradients),
    };
    int failures = 0;
    for (isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++) {
        print_message("%s\n", gj_isa_name(isa));
        failures += cmocka_run_group_tests_name(gj_isa_name(isa), tests, NULL, NULL);
    }
    gj_arena_free(arena);
    return failures;
}
