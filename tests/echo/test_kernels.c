// The Kalman filter's and the echo canceller's kernels on every instruction set that this processor
// runs, against their formulas in double precision.
#include "dsp/kernels/echo.h"
#include "dsp/kernels/kalman.h"
#include "tests/support/arrays.h"

static enum gj_isa isa;

static void the_correlation_matches(void **state)
{
    (void)state;
    const float *chance = draw(0.1, 1), *energy = draw(0, 1);
    const struct gj_spectrum product = draw_spectrum(), reference = draw_spectrum();
    const struct gj_observation seen = {
        .error = draw_spectrum(), .variance = draw(0.1, 1), .trust = 0.7F};
    const struct gj_correlation correlation = {
        copy_spectrum(product), copy(chance), copy(energy), blank(), blank(), blank()};
    gj_kalman_kernels_for(isa)->correlate(&correlation, &seen, reference, N);
    for (size_t k = 0; k < N; k++) {
        const double weight = 0.7 / (seen.variance[k] + power_of(at(reference, k)) / 2);
        const double complex news = weight * at(seen.error, k) * conj(at(reference, k));
        const double found = power_of(0.85 * at(product, k) + news);
        const double by_chance = 0.85 * 0.85 * chance[k] + power_of(news);
        assert_close(correlation.excess[k], found - by_chance);
        assert_close(correlation.surprise[k], found / by_chance);
        assert_close(correlation.scale[k],
                     1 + pow(0.85 * energy[k] + weight * power_of(at(reference, k)), 2));
    }
}

static void filtering_adds_to_each_output(void **state)
{
    (void)state;
    const struct gj_spectrum before = draw_spectrum(), frame = draw_spectrum();
    const struct gj_spectrum weights[2] = {draw_spectrum(), draw_spectrum()};
    for (int outputs = 1; outputs <= 2; outputs++) {
        const struct gj_spectrum totals[2] = {copy_spectrum(before), copy_spectrum(before)};
        gj_kalman_kernels_for(isa)->filter(totals, weights, outputs, frame, N);
        for (int out = 0; out < 2; out++) {
            for (size_t k = 0; k <= N; k++) {
                const double complex added =
                    out < outputs && k < N ? at(weights[out], k) * at(frame, k) : 0;
                assert_close(cabs(at(totals[out], k) - at(before, k) - added), 0.0);
            }
        }
    }
}

static void check_step(int outputs)
{
    const struct gj_kalman_kernels *kernels = gj_kalman_kernels_for(isa);
    const struct gj_spectrum old[2] = {draw_spectrum(), draw_spectrum()},
                             reference = draw_spectrum();
    const struct gj_spectrum weights[2] = {copy_spectrum(old[0]), copy_spectrum(old[1])};
    const float *covariance = draw(0, 2), *variance = draw(0.1, 1), *prior = draw(0, 1);
    float *inverse = draw(0, 0);
    const struct gj_kalman_state partition = {weights, outputs, copy(covariance), prior,
                                              0.5F,    N,       draw_spectrum()};
    const struct gj_kalman_news news = {
        {draw_spectrum(), draw_spectrum()}, inverse, draw(0, 1), {0.7F, 1.1F, 0.05F}};
    kernels->expect(inverse, covariance, reference, N);
    kernels->invert(inverse, variance, 1.5F, 0.8F, N);
    kernels->correct(&partition, &news, reference);
    for (size_t k = 0; k < N; k++) {
        const double complex x = at(reference, k);
        const double gain = 0.8 * covariance[k] / (1.5 * covariance[k] * power_of(x) + variance[k]);
        assert_close(cabs(at(partition.gain, k) - gain * conj(x)), 0.0);
        double power = 0;
        for (int out = 0; out < outputs; out++) {
            const double complex weight = at(old[out], k) + gain * at(news.error[out], k) * conj(x);
            assert_close(cabs(at(weights[out], k) - weight), 0.0);
            power += power_of(weight) / outputs;
        }
        const double grown = 1.1 * covariance[k] * (1 - 0.7 * gain * power_of(x)) + 0.05 * power +
                             0.5 * news.process_noise[k] * prior[k];
        assert_close(partition.covariance[k], fmin(grown, 3 * prior[k] * (0.5 + power)));
    }
    assert_true(partition.covariance[N] == covariance[N] && at(weights[0], N) == at(old[0], N));
}

static void the_update_kernels_make_a_kalman_step(void **state)
{
    (void)state;
    check_step(1);
    check_step(2);
}

static double through(const struct gj_curve *curve, double x)
{
    const double reach = curve->reach, clipped = fmax(-reach, fmin(reach, x));
    double y = curve->amounts[GJ_SHAPE_LINE] * x +
               curve->amounts[GJ_SHAPE_EVEN] * clipped * clipped / reach +
               curve->amounts[GJ_SHAPE_ODD] * clipped * fabs(clipped) / reach;
    for (int knee = 0; knee < 3; knee++)
        y += curve->amounts[GJ_SHAPE_HIGH + knee] *
             copysign(fmax(0, fabs(x) - reach / (2 << knee)), x);
    return y;
}

static void a_pair_of_inputs_makes_a_kalman_step_with_its_cross_term(void **state)
{
    (void)state;
    const struct gj_kalman_kernels *kernels = gj_kalman_kernels_for(isa);
    const struct gj_spectrum old = draw_spectrum(), old_cross = draw_spectrum();
    const struct gj_spectrum cross = copy_spectrum(old_cross);
    const struct gj_spectrum references[2] = {draw_spectrum(), draw_spectrum()};
    const struct gj_spectrum weights[2][2] = {{copy_spectrum(old), copy_spectrum(old)},
                                              {copy_spectrum(old), copy_spectrum(old)}};
    const float *own[2] = {draw(1.5, 2), draw(1.5, 2)}, *prior = draw(2, 3);
    const struct gj_kalman_state states[2] = {
        {weights[0], 2, copy(own[0]), prior, 1, N, draw_spectrum()},
        {weights[1], 2, copy(own[1]), prior, 1, N, draw_spectrum()}};
    const struct gj_kalman_news news = {
        {draw_spectrum(), draw_spectrum()}, draw(0, 0.05), draw(0, 0.1), {0.7F, 1.1F, 0}};
    float *expected = draw(0, 0);
    kernels->expect_pair(expected, states, cross, references);
    kernels->correct_pair(states, cross, &news, references);
    for (size_t k = 0; k < N; k++) {
        const double complex x = at(references[0], k), y = at(references[1], k);
        const double complex c = at(old_cross, k);
        const double complex gains[2] = {own[0][k] * conj(x) + c * conj(y),
                                         conj(c) * conj(x) + own[1][k] * conj(y)};
        const double inverse = news.inverse[k];
        assert_close(expected[k], creal(x * gains[0] + y * gains[1]));
        assert_close(cabs(at(cross, k) - 1.1 * (c - 0.7 * inverse * gains[0] * conj(gains[1]))),
                     0.0);
        for (int in = 0; in < 2; in++) {
            assert_close(cabs(at(states[in].gain, k) - inverse * gains[in]), 0.0);
            assert_close(states[in].covariance[k],
                         1.1 * (own[in][k] - 0.7 * inverse * power_of(gains[in])) +
                             news.process_noise[k] * prior[k]);
            for (int out = 0; out < 2; out++)
                assert_close(cabs(at(weights[in][out], k) - at(old, k) -
                                  inverse * gains[in] * at(news.error[out], k)),
                             0.0);
        }
    }
}

static void each_loudspeaker_is_bent_on_its_own(void **state)
{
    (void)state;
    const struct gj_curve curve = {1.2F, {1.1F, 0.2F, -0.3F, -0.4F, 0.15F, -0.05F}};
    const float *mid = draw(-1, 1), *side = draw(-1, 1);
    float *to_mid = blank(), *to_side = blank();
    gj_echo_kernels_for(isa)->bend(to_mid, to_side, mid, side, &curve, N);
    for (size_t i = 0; i < N; i++) {
        assert_close(to_mid[i] + to_side[i], through(&curve, mid[i] + side[i]));
        assert_close(to_mid[i] - to_side[i], through(&curve, mid[i] - side[i]));
    }
    assert_true(to_mid[N] == UNTOUCHED && to_side[N] == UNTOUCHED);
}

static void the_sums_of_products_match(void **state)
{
    (void)state;
    const struct gj_spectrum a = draw_spectrum(), b = draw_spectrum(), old = draw_spectrum();
    const struct gj_spectrum cross = copy_spectrum(old);
    const float *variance = draw(0.1, 1);
    const float energy = gj_echo_kernels_for(isa)->accumulate(cross, a, b, 0.9F, N);
    double expected_energy = 0, weighed = 0;
    for (size_t k = 0; k < N; k++) {
        const double complex product = at(a, k) * conj(at(b, k));
        assert_close(cabs(at(cross, k) - 0.9 * at(old, k) - product), 0.0);
        expected_energy += power_of(at(cross, k));
        weighed += creal(product) / variance[k];
    }
    assert_close(energy, expected_energy);
    assert_close(gj_echo_kernels_for(isa)->weigh(a, b, variance, N), weighed);
}

// The microphones hear the estimate at twice its level, changed in gain and in phase.
static struct gj_echo_frame frame_changed_by(double gain, double radians_per_bin)
{
    const struct gj_echo_frame frame = {{{blank(), blank()}, {blank(), blank()}},
                                        {draw_spectrum(), draw_spectrum()},
                                        draw(0, 0.1),
                                        draw(0, 1)};
    for (int mic = 0; mic < 2; mic++) {
        for (size_t k = 0; k < N; k++) {
            const double complex heard =
                2 * at(frame.estimate[mic], k) * (1 + gain + I * radians_per_bin * (double)k);
            frame.heard[mic].re[k] = (float)creal(heard);
            frame.heard[mic].im[k] = (float)cimag(heard);
        }
    }
    return frame;
}

static void the_fit_finds_the_gain_and_the_timing(void **state)
{
    (void)state;
    struct gj_echo_frame frame = frame_changed_by(0.2, -0.003);
    struct gj_echo_fit fit = gj_echo_kernels_for(isa)->fit(&frame, 2, 4, N);
    assert_close(fit.gain.product / fit.gain.energy, 0.2);
    assert_close(1000 * fit.timing.product / fit.timing.energy, -3.0);

    frame = frame_changed_by(1, 0);
    fit = gj_echo_kernels_for(isa)->fit(&frame, 2, 4, N);
    assert_close(fit.benefit, (4 - 1) / (4 + 1.0));
    assert_between(fit.gain.product * fit.gain.product / fit.gain.chance, N / 2.0, N - 4);
}

static void the_innovation_is_at_a_gain_of_one(void **state)
{
    (void)state;
    const struct gj_echo_frame frame = frame_changed_by(0.5, 0);
    const float *recent = draw(0, 1), *mean = draw(0, 1);
    const struct gj_echo_innovation innovation = {
        {{blank(), blank()}, {blank(), blank()}}, copy(recent), copy(mean), blank()};
    gj_echo_kernels_for(isa)->innovate(&innovation, &frame, 2, N);
    for (size_t k = 0; k < N; k++) {
        double power = 0;
        for (int mic = 0; mic < 2; mic++) {
            assert_close(cabs(at(innovation.error[mic], k) - at(frame.estimate[mic], k) / 2), 0.0);
            power += power_of(at(frame.estimate[mic], k)) / 2;
        }
        assert_close(4 * innovation.variance[k],
                     (recent[k] + power) / 2 + 0.004 * (0.98 * mean[k] + 0.02 * power));
    }
    assert_true(innovation.variance[N] == UNTOUCHED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_correlation_matches),
        cmocka_unit_test(filtering_adds_to_each_output),
        cmocka_unit_test(the_update_kernels_make_a_kalman_step),
        cmocka_unit_test(a_pair_of_inputs_makes_a_kalman_step_with_its_cross_term),
        cmocka_unit_test(each_loudspeaker_is_bent_on_its_own),
        cmocka_unit_test(the_sums_of_products_match),
        cmocka_unit_test(the_fit_finds_the_gain_and_the_timing),
        cmocka_unit_test(the_innovation_is_at_a_gain_of_one),
    };
    int failures = 0;
    for (isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++)
        failures += cmocka_run_group_tests_name(gj_isa_name(isa), tests, NULL, NULL);
    gj_arena_free(arena);
    return failures;
}
