// The partitioned convolver against a plain convolution, and the learner's state transition.
#include "dsp/base/random.h"
#include "dsp/kalman/learner.h"
#include "tests/support/check.h"

#include <string.h>

enum { RATE = 8000, HOP = 128, PARTITIONS = 4, TAPS = PARTITIONS * HOP, HOPS = 12, CHUNK = 32 };

static struct gj_arena arena;
static struct gj_convolver convolver;
static float taps[2][2][TAPS], inputs[2][HOPS * HOP];

static int set_up(void **state)
{
    (void)state;
    const struct gj_grid grid = gj_grid_for(RATE);
    const struct gj_partitioning partitioning = {
        .inputs = 2, .outputs = 2, .paths = 1, .tiers = {{1, HOP}, {PARTITIONS - 2, HOP}}};
    struct gj_random random = {3};
    arena = (struct gj_arena){0};
    gj_convolver_init(&convolver, &arena, &grid, &partitioning);
    const struct gj_transform *transform = &convolver.transforms[0];
    for (int in = 0; in < 2; in++) {
        for (size_t i = 0; i < (size_t)HOPS * HOP; i++)
            inputs[in][i] = (float)gj_random_gaussian(&random);
        for (int i = 0; i < PARTITIONS; i++) {
            for (int out = 0; out < 2; out++) {
                // Taps in equal pairs have nothing at the Nyquist frequency, which has no bin.
                float *part = taps[in][out] + (size_t)i * HOP;
                for (size_t k = 0; k < HOP; k += 2)
                    part[k] = part[k + 1] = (float)(0.03 * gj_random_gaussian(&random));
                memset(transform->samples, 0, transform->size * sizeof(float));
                memcpy(transform->samples, part, HOP * sizeof(float));
                gj_transform_forward(transform, convolver.weights[in][i][out], HOP);
            }
            gj_convolver_trim(&convolver, in, i);
        }
    }
    return arena.failed || grid.hop != HOP;
}

static int tear_down(void **state)
{
    (void)state;
    gj_arena_free(arena);
    return 0;
}

static double convolved(int out, size_t frame)
{
    double total = 0;
    for (int in = 0; in < 2; in++)
        for (size_t k = 0; k < TAPS && k <= frame; k++)
            total += (double)taps[in][out][k] * inputs[in][frame - k];
    return total;
}

static void it_convolves_whether_or_not_a_hop_is_foreseen(void **state)
{
    (void)state;
    for (size_t at = 0; at < (size_t)HOPS * HOP; at += CHUNK) {
        const float *const from[2] = {inputs[0] + at, inputs[1] + at};
        float outputs[2][CHUNK];
        if (at % HOP == 0)
            gj_convolver_start_hop(&convolver, at / HOP % 5 >= 3 ? from : NULL);
        gj_convolver_run(&convolver, 0, from, (float *const[]){outputs[0], outputs[1]}, at % HOP,
                         CHUNK);
        for (int out = 0; out < 2; out++)
            for (size_t i = 0; i < CHUNK; i++)
                assert_near(outputs[out][i], convolved(out, at + i), 1e-4);
    }
}

static void a_transition_shrinks_the_weights_and_restores_the_prior(void **state)
{
    (void)state;
    struct gj_learner learner;
    gj_learner_init(&learner, &arena, &convolver,
                    &(struct gj_state_model){.tail = 0.5F, .decay = 0.5F});
    float transition[HOP], before[HOP];
    for (size_t k = 0; k < HOP; k++) {
        transition[k] = (float)k / (HOP - 1);
        before[k] = convolver.weights[1][2][1].im[k];
        learner.covariance[1][2][k] = 0.01F;
    }
    gj_learner_predict(&learner, &convolver, transition);
    for (size_t k = 0; k < HOP; k++) {
        const double kept = transition[k] * transition[k];
        assert_near(convolver.weights[1][2][1].im[k], transition[k] * before[k], 1e-6);
        assert_near(learner.covariance[1][2][k], 0.01 * kept + 0.125 * (1 - kept), 1e-6);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(it_convolves_whether_or_not_a_hop_is_foreseen, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_transition_shrinks_the_weights_and_restores_the_prior,
                                        set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
