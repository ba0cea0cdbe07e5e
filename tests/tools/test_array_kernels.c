// Each instruction set against plain loops, at every short length and off any alignment.
#include "dsp/base/random.h"
#include "dsp/kernels/array.h"
#include "tests/support/check.h"

enum { LONGEST = 100 };
static const float GUARD = 77;

static void check_length(const struct gj_array_kernels *kernels, const float *a, const float *b,
                         size_t count)
{
    float outputs[3][LONGEST + 2];
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < LONGEST + 2; j++)
            outputs[i][j] = GUARD;
    kernels->multiply(outputs[0] + 1, a, b, count);
    kernels->scale(outputs[1] + 1, a, 3, count);
    kernels->add_scaled(outputs[2] + 1, a, 3, count);

    double dot = 0, peak = 0;
    for (size_t i = 0; i < count; i++) {
        dot += (double)a[i] * b[i];
        peak = fmax(peak, fabsf(a[i]));
        assert_near(outputs[0][i + 1], a[i] * b[i], 1e-6);
        assert_near(outputs[1][i + 1], 3 * a[i], 1e-6);
        assert_near(outputs[2][i + 1], GUARD + 3 * a[i], 2e-5);
    }
    assert_near(kernels->dot(a, b, count), dot, 2e-5);
    assert_near(kernels->peak(a, count), peak, 0);
    for (int i = 0; i < 3; i++)
        assert_true(outputs[i][0] == GUARD && outputs[i][count + 1] == GUARD);
}

static void kernels_match_plain_loops(void **state)
{
    (void)state;
    struct gj_random random = {1};
    float samples[2 * LONGEST + 8];
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        samples[i] = (float)gj_random_gaussian(&random);
    for (enum gj_isa isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++)
        for (size_t count = 0; count <= LONGEST; count++)
            check_length(gj_array_kernels_for(isa), samples + count % 5, samples + LONGEST + 3,
                         count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_match_plain_loops)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
