// `bayes`, `hebbian`, `superdirective` and the networks against theory.
#include "tests/filters/rig.h"

enum { LENGTH = 48000 };

static float jammer[LENGTH], sum[LENGTH], reference[LENGTH], estimate[LENGTH];
static const struct signals signals = {sum, reference, estimate};

static void hear_uniform_jammer(int delay)
{
    fill_uniform(jammer, LENGTH, 3);
    hear_jammer(jammer, delay, sum, reference, LENGTH);
}

// Table 5.1, up to a factor.
static double density_at(enum gj_density density, double j)
{
    const double values[] = {fabs(j) <= 1, j >= 0 ? exp(-j) : 0, exp(-fabs(j)),
                             j >= 0 ? j * exp(-j) : 0, exp(-j * j / 2)};
    return values[density];
}

// Eq. D.9 by the midpoint rule, less x(k).
static double integrate_bayes(const struct gj_tuning *tuning, int now)
{
    double total = 0, moment = 0;
    for (int point = -100000; point < 100000; point++) {
        const double z = (point + 0.5) * 2e-4;
        double p = density_at(tuning->density, z), v = 0;
        for (int lag = 0; lag < tuning->taps; lag += tuning->jammer_delay) {
            v += 2 * reference[now - lag];
            p *= density_at(tuning->density, z - v);
        }
        total += p;
        moment += p * z;
    }
    return moment / total - reference[now];
}

static void bayes_is_the_conditional_mean(void **state)
{
    (void)state;
    static const int shapes[][2] = {{1, 1}, {2, 1}, {9, 1}, {11, 3}};
    struct rig rig = textbook_rig("bayes");
    struct gj_tuning *tuning = &rig.settings.tuning;
    for (size_t i = 0; i < sizeof shapes / sizeof shapes[0]; i++) {
        tuning->taps = shapes[i][0];
        tuning->jammer_delay = shapes[i][1];
        hear_uniform_jammer(tuning->jammer_delay);
        for (tuning->density = 0; tuning->density <= GJ_DENSITY_GAUSSIAN; tuning->density++) {
            run_once(&rig, signals, 100);
            for (int now = 97; now < 100; now++)
                assert_near(estimate[now], integrate_bayes(tuning, now), 2e-4);
        }
    }
}

// Table 5.2, at a level and a mean that the table does not have.
static void conditioned_bayes_finds_the_scale(void **state)
{
    (void)state;
    fill_uniform(jammer, LENGTH, 4);
    for (size_t i = 0; i < LENGTH; i++)
        jammer[i] = 0.01F * (-logf((1 + jammer[i]) / 2) - 1);
    hear_jammer(jammer, 1, sum, reference, LENGTH);
    struct rig rig = textbook_rig("bayes");
    rig.settings.condition = true;
    rig.settings.tuning.density = GJ_DENSITY_EXPONENTIAL;
    run_once(&rig, signals, LENGTH);
    assert_near(share_left(&rig, signals, 8000, LENGTH), 2.0 / 100, 0.003);
}

static double left_by_bayes(int true_delay, bool protect)
{
    struct rig rig = textbook_rig("bayes");
    rig.settings.protect = protect;
    hear_uniform_jammer(true_delay);
    run_once(&rig, signals, LENGTH);
    return share_left(&rig, signals, 8000, LENGTH);
}

static void protected_bayes_trusts_only_the_right_model(void **state)
{
    (void)state;
    assert_near(left_by_bayes(1, true), 12.0 / (11 * 12), 0.005);
    assert_at_least(left_by_bayes(12, false), 5);
    assert_at_most(left_by_bayes(12, true), 1.01);
}

// Girolami's eq. 4 and 6, with the loop at lag 0 settled by iteration.
static void check_hebbian(enum gj_density density)
{
    enum { TAPS = 19, COUNT = 2000 };
    struct rig rig = textbook_rig("hebbian");
    rig.settings.tuning.taps = TAPS;
    rig.settings.tuning.density = density;
    rig.settings.tuning.mu = 0.001;
    set_lambda(&rig, 0.99);
    hear_uniform_jammer(2);
    run_once(&rig, signals, COUNT);

    double w[2][TAPS] = {0}, y[2][TAPS + COUNT] = {0}, spread[2] = {0}, n_summed = 0;
    for (int now = 0, t = TAPS; now < COUNT; now++, t++) {
        for (int turn = 0; turn < 100; turn++) {
            const int i = turn % 2;
            y[i][t] = i ? reference[now] : sum[now];
            for (int k = 0; k < TAPS; k++)
                y[i][t] += w[i][k] * y[!i][t - k];
        }
        assert_near(sum[now] - estimate[now], y[0][t], 1e-4);
        n_summed = 0.99 * n_summed + 1;
        for (int i = 0; i < 2; i++) {
            const double score = density == GJ_DENSITY_LAPLACE ? copysign(1, y[i][t]) : y[i][t];
            spread[i] = 0.99 * spread[i] + score * y[i][t];
            for (int k = 0; k < TAPS; k++)
                w[i][k] -= 0.001 * score * y[!i][t - k] / (spread[i] / n_summed);
        }
    }
}

static void hebbian_follows_girolami(void **state)
{
    (void)state;
    check_hebbian(GJ_DENSITY_LAPLACE);
    check_hebbian(GJ_DENSITY_GAUSSIAN);
}

// Legendre polynomials of a uniform reference are uncorrelated with it.
static void networks_learn_what_no_linear_filter_can(void **state)
{
    (void)state;
    fill_uniform(reference, LENGTH, 5);
    static const char *const names[] = {"perceptron", "rbf", "pwl"};
    for (size_t f = 0; f < sizeof names / sizeof names[0]; f++) {
        // `pwl` is odd, so it gets the third Legendre polynomial in place of the second.
        for (size_t i = 0; i < LENGTH; i++)
            sum[i] = f < 2 ? powf(reference[i], 2) - 1 / 3.F
                           : powf(reference[i], 3) - 0.6F * reference[i];
        struct rig rig = textbook_rig(names[f]);
        rig.settings.tuning.taps = 2;
        rig.settings.tuning.mu = 0.02;
        run_once(&rig, signals, LENGTH);
        assert_at_most(share_left(&rig, signals, LENGTH - 4000, LENGTH), 0.2);
    }
}

// The weights on the two steered microphones are (1 - c) / 2 and (1 + c) / 2.
static double directivity(double complex c, double kd, double steer_deg)
{
    const double complex coherence = sin(kd) / kd * cexp(I * kd * sin(steer_deg * M_PI / 180));
    const double complex first = (1 - c) / 2, second = (1 + c) / 2;
    return 1 / creal(first * conj(first) + second * conj(second) +
                     2 * first * conj(second) * coherence);
}

static void superdirective_is_the_best_within_its_limit(void **state)
{
    (void)state;
    struct rig rig = default_rig("superdirective");
    rig.settings.spacing_cm = 3;
    rig.delay = 960;
    const double most = sqrt(2 * pow(10, rig.settings.tuning.sensitivity_db / 10) - 1);
    for (int steer_deg = -90; steer_deg <= 90; steer_deg += 45) {
        rig.settings.steer_deg = steer_deg;
        struct gj_canceller *canceller = build(&rig, 1);
        for (int hz = 400; hz < 16000; hz += hz / 2) {
            const double kd = 2 * M_PI * hz * 0.03 / GJ_SOUND_M_PER_S;
            double best = 0;
            for (int i = -1000; i <= 1000; i++)
                best = fmax(best, directivity(I * most * i / 1000, kd, steer_deg));
            const double complex c = canceller->ops->response(canceller, hz).on_reference;
            assert_at_most(cabs(c), most);
            assert_near(10 * log10(directivity(c, kd, steer_deg) / best), 0, 0.1);
        }
        gj_canceller_destroy(canceller);
    }
}

static void superdirective_turns_without_a_click(void **state)
{
    (void)state;
    for (size_t i = 0; i < LENGTH; i++)
        reference[i] = (float)sin(2 * M_PI * (double)i / 100);
    struct rig rig = default_rig("superdirective");
    struct gj_canceller *canceller = build(&rig, 1);
    feed(&rig, canceller, signals, NULL, 1000);
    rig.settings.steer_deg = 90;
    canceller->ops->retune(canceller, &rig.settings);
    feed(&rig, canceller, signals, NULL, 4000);
    const double gain = cabs(canceller->ops->response(canceller, 480).on_reference);
    gj_canceller_destroy(canceller);
    assert_at_least(gain, 1);
    assert_near(estimate[0], 0, 1e-9);
    assert_near(largest_difference(estimate, estimate + 1, 3999), gain * 2 * M_PI / 100, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bayes_is_the_conditional_mean),
        cmocka_unit_test(conditioned_bayes_finds_the_scale),
        cmocka_unit_test(protected_bayes_trusts_only_the_right_model),
        cmocka_unit_test(hebbian_follows_girolami),
        cmocka_unit_test(networks_learn_what_no_linear_filter_can),
        cmocka_unit_test(superdirective_is_the_best_within_its_limit),
        cmocka_unit_test(superdirective_turns_without_a_click),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
