// The kernels of the analysis and the network on every instruction set that this processor runs,
// against their formulas in double precision.
#include "dsp/kernels/features.h"
#include "dsp/kernels/joint.h"
#include "dsp/kernels/recurrent.h"
#include "dsp/kernels/spatial.h"
#include "tests/support/arrays.h"

static enum gj_isa isa;

static void the_phase_kernels_match(void **state)
{
    (void)state;
    const struct gj_spectrum sum = draw_spectrum(), difference = draw_spectrum();
    const struct gj_spectrum old = draw_spectrum(), match = copy_spectrum(old);
    const float *background = draw(0, 2);
    const struct gj_phase_bins bins = {
        draw(0, 1), draw_spectrum(), copy(background), {blank(), blank()},
        blank(),    blank(),         blank()};
    gj_spatial_kernels_for(isa)->phase(&bins, sum, difference, N);
    const double total =
        gj_spatial_kernels_for(isa)->accumulate(match, 0.5F, bins.phase, bins.weight, N);
    double expected_total = 0;
    for (size_t k = 0; k < N; k++) {
        const double complex s = at(sum, k), d = at(difference, k), cross = (s + d) * conj(s - d);
        const double complex phase = cexp(I * carg(cross)) * at(bins.turn, k);
        const double power = power_of(s) + power_of(d);
        const double weight =
            bins.mask[k] * pow(power / (power + 2.0 * background[k]), 2) * pow(cabs(cross), 0.25);
        expected_total += weight;
        assert_close(bins.weight[k], weight);
        assert_close(bins.cosine[k], cos(carg(cross)));
        assert_close(bins.background[k], 0.8 * background[k] + 0.2 * power);
        assert_close(cabs(at(match, k) - at(old, k) / 2 - weight * phase), 0.0);
    }
    assert_close(total, expected_total);
}

static void the_pair_kernel_matches(void **state)
{
    (void)state;
    const struct gj_spectrum inputs[2] = {draw_spectrum(), draw_spectrum()};
    const float *was[2] = {draw(0, 0.4), draw(0, 0.4)};
    const struct gj_pair_bins bins = {{copy(was[0]), copy(was[1])}, {blank(), blank()}, blank()};
    inputs[1].re[9] = inputs[1].im[9] = 0;
    const struct gj_pair_sums sums = gj_spatial_kernels_for(isa)->compare(&bins, inputs, 5, N);
    double rises = 0, missed = 0, power = 0, likeness = 0;
    for (size_t k = 5; k < N; k++) {
        const double complex cross = at(inputs[0], k) * conj(at(inputs[1], k));
        const double first = power_of(at(inputs[0], k)) / was[0][k],
                     second = power_of(at(inputs[1], k)) / was[1][k];
        rises += first > 9;
        missed += first > 9 && second < 2.5;
        power += power_of(at(inputs[1], k));
        likeness += (double)k * sqrt(cabs(cross)) * cos(carg(cross));
        assert_true(bins.rising[k] == (first > 9 || second > 9));
        assert_close(cabs(cabs(cross) * at(bins.phase, k) - cross), 0.0);
    }
    assert_true(sums.rises[0] == rises && sums.missed[1] == missed && missed > 0);
    assert_true(sums.silent[0] == 0 && sums.silent[1] == 1 && bins.rising[4] == UNTOUCHED);
    assert_close(sums.power[1], power);
    assert_close(sums.likeness, likeness);
}

enum { MOST = GJ_MOST_JOINT_INPUTS, JOINT_BINS = 32 };

// The textbook's update of one bin. Returns x* P x.
static double update(double complex p[MOST][MOST], double complex *w, const double complex *x,
                     double complex error, double inverse, int n)
{
    double complex u[MOST] = {0}, expected = 0;
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            u[i] += p[i][j] * x[j];
        expected += conj(x[i]) * u[i];
        w[i] += inverse * error * conj(u[i]);
    }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            p[i][j] -= inverse * u[i] * conj(u[j]);
    return creal(expected);
}

static void check_joint(int n)
{
    const struct gj_joint_kernels *kernels = gj_joint_kernels_for(isa);
    const float *zeros = GJ_TAKE(&arena, float, JOINT_BINS), *inverse = draw(0.02F, 0.05F);
    struct gj_joint_state joint = {n,
                                   JOINT_BINS,
                                   .covariance = GJ_TAKE(&arena, float, JOINT_BINS *MOST *MOST),
                                   .gains = GJ_TAKE(&arena, float, JOINT_BINS * 2 * MOST),
                                   .prior = draw(0.5F, 1),
                                   .share = 0.5F};
    double complex p[JOINT_BINS][MOST][MOST] = {0}, w[JOINT_BINS][MOST] = {0};
    for (int i = 0; i < n; i++) {
        joint.weights[i] = draw_spectrum();
        for (int k = 0; k < JOINT_BINS; k++)
            p[k][i][i] = 0.5 * joint.prior[k];
    }
    kernels->predict(&joint, zeros);
    for (int frame = 0; frame < 4; frame++) {
        struct gj_spectrum references[MOST];
        for (int i = 0; i < n; i++)
            references[i] = draw_spectrum();
        const struct gj_spectrum error = draw_spectrum();
        float *expected = GJ_TAKE(&arena, float, JOINT_BINS);
        kernels->expect(expected, &joint, references);
        kernels->correct(&joint, error, inverse, zeros, 1);
        for (size_t k = 0; k < JOINT_BINS; k++) {
            double complex x[MOST];
            for (int i = 0; i < n; i++)
                x[i] = at(references[i], k);
            const double wanted = update(p[k], w[k], x, at(error, k), inverse[k], n);
            assert_near(expected[k], wanted, 1e-3);
            assert_near(cabs(at(joint.weights[n - 1], k) - w[k][n - 1]), 0, 1e-4);
        }
    }
}

static void the_joint_kernels_are_a_kalman_filter(void **state)
{
    (void)state;
    for (int n = 2; n <= MOST; n++)
        check_joint(n);
}

static void the_leak_kernels_match(void **state)
{
    (void)state;
    const struct gj_spatial_kernels *kernels = gj_spatial_kernels_for(isa);
    const struct gj_spectrum a = draw_spectrum(), b = draw_spectrum(), c = draw_spectrum();
    const struct gj_spectrum blocked = {blank(), blank()};
    const struct gj_leak_bins bins = {blank(), {blank(), blank()}};
    const float *power = draw(0.1, 1), *whole = draw(0.1, 1);
    kernels->block(blocked, a, b, c, N);
    kernels->leak(&bins, a, power, b, whole, N);
    const struct gj_harm_frame frame = {power, whole, draw(0, 1), draw(0, 1)};
    double harm = 0, weights = 0;
    for (size_t k = 0; k < N; k++) {
        const double weight = whole[k] / (power[k] + 1e-3 * power_of(at(b, k)));
        assert_close(cabs(at(blocked, k) - at(a, k) + at(b, k) * at(c, k)), 0.0);
        assert_close(bins.information[k], weight * power_of(at(b, k)));
        assert_close(cabs(at(bins.gradient, k) - weight * at(a, k) * conj(at(b, k))), 0.0);
        harm += power[k] * (whole[k] - power[k]) /
                ((double)power[k] + whole[k] + frame.talker[k] + frame.usual[k]);
        weights += power[k];
    }
    assert_close(kernels->harm(&frame, power, N), harm / weights);
}

static void the_observation_kernels_match(void **state)
{
    (void)state;
    const struct gj_spatial_kernels *kernels = gj_spatial_kernels_for(isa);
    const struct gj_noise_floor old = {draw(0, 1), draw(0.5, 1), draw(0, 0.3)};
    const float *held = draw(0, 1), *sum = draw(0.1, 1), *output = draw(0, 1), *share = draw(0, 1);
    float *talker = copy(held), *desired = blank();
    const struct gj_spare_frame powers = {talker, sum, draw(0, 1), 0.2F};
    const struct gj_innovation_frame frame = {draw_spectrum(), draw_spectrum(), output, talker,
                                              desired};
    const struct gj_innovation innovation = {
        {blank(), blank()}, copy(old.mean), copy(old.recent), blank()};
    kernels->hold(talker, share, sum, old.floor, output, N);
    kernels->spare(desired,
                   &(struct gj_noise_floor){copy(old.recent), copy(old.mean), copy(old.floor)},
                   &powers, N);
    kernels->innovate(&innovation, &frame, N);
    for (size_t k = 0; k < N; k++) {
        const double power = fmaxf(held[k] / 2, fmaxf(share[k] * sum[k], old.floor[k] * output[k]));
        const double recent = 0.8 * old.recent[k] + 0.2 * powers.reference[k];
        const double mean = 0.98 * old.mean[k] + 0.02 * powers.reference[k];
        const double noise = 10 * fmin(recent, 1.01 * old.floor[k] + 2e-4 * recent) / mean + 0.2;
        assert_close(talker[k], power);
        assert_close(desired[k], fmin(1, power / sum[k]) / (1 + noise * noise));
        assert_close(
            cabs(at(innovation.error, k) - at(frame.voice, k) + desired[k] * at(frame.sum, k)),
            0.0);
        assert_close(innovation.variance[k], 0.15 * old.recent[k] + 0.85 * output[k] + power +
                                                 0.004 * (0.98 * old.mean[k] + 0.02 * output[k]));
    }
}

static void the_feature_kernels_match(void **state)
{
    (void)state;
    const struct gj_feature_kernels *kernels = gj_feature_kernels_for(isa);
    const struct gj_spectrum a = draw_spectrum(), b = draw_spectrum(), cross = {blank(), blank()};
    float *wide = draw(-40, 40), *logs = blank(), *cosines = blank(), *roots = blank(),
          *contrast = blank();
    for (size_t k = 0; k < N; k++)
        wide[k] = expf(wide[k]);
    kernels->logarithm(logs, wide, 1e-10F, 0.5F, N);
    kernels->cross(cross, a, b, N);
    kernels->cosine(cosines, -0.3F, 0.0625F, N);
    kernels->fourth_root(roots, wide, N);
    kernels->contrast(contrast, a.re, b.re, 1, N);
    for (size_t k = 0; k < N; k++) {
        assert_close(logs[k], 0.5 * log(wide[k] + 1e-10));
        assert_close(cabs(at(cross, k) - at(a, k) * conj(at(b, k))), 0.0);
        assert_close(cosines[k], cos(2 * M_PI * (0.0625 * (double)k - 0.3)));
        assert_close(roots[k], pow(wide[k], 0.25));
        assert_close(contrast[k], fmax(-1, fmin(1, a.re[k] - b.re[k])));
    }

    const struct gj_band_span spans[] = {{1, 3}, {2, 21}};
    float *weights = draw(0, 0), bands[2];
    memcpy(weights, b.re, 3 * sizeof(float));
    memcpy(weights + GJ_BAND_STEP, b.im, 21 * sizeof(float));
    kernels->gather(bands, a.re, spans, weights, 2);
    double expected[2] = {0};
    for (size_t k = 0; k < 21; k++) {
        expected[0] += k < 3 ? a.re[1 + k] * b.re[k] : 0;
        expected[1] += a.re[2 + k] * b.im[k];
    }
    assert_close(bands[0], expected[0]);
    assert_close(bands[1], expected[1]);
}

static void the_dense_layer_matches_at_its_extremes(void **state)
{
    (void)state;
    enum { ROWS = 2 * GJ_DENSE_ROWS, COLUMNS = GJ_MOST_DENSE_INPUTS };
    static int8_t weights[ROWS][COLUMNS];
    const struct gj_dense dense = {ROWS, COLUMNS, GJ_TAKE(&arena, int16_t, ROWS * COLUMNS / 2),
                                   draw(0, 0.01)};
    const float *in = draw(2.9, 3), *bias = draw(-1, 1);
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < COLUMNS; column++) {
            weights[row][column] =
                (int8_t)(row < 2 ? 127 - 254 * (int)row
                                 : (int)(gj_random_bits(&generator) % 255) - 127);
            int16_t *word = &dense.packed[gj_dense_place(&dense, row, column)];
            *word = (int16_t)(*word | (uint8_t)weights[row][column] << (column % 4 < 2 ? 0 : 8));
        }
    }
    float *out = blank();
    gj_recurrent_kernels_for(isa)->dense(out, &dense, in, bias);
    for (size_t row = 0; row < ROWS; row++) {
        double total = 0;
        for (size_t column = 0; column < COLUMNS; column++)
            total += weights[row][column] * (double)in[column];
        // The inputs are rounded to 16 bits.
        assert_near(out[row], bias[row] + dense.scales[row] * total, 2e-3);
    }
    assert_true(out[ROWS] == UNTOUCHED);
}

static double logistic_of(double x)
{
    return 1 / (1 + exp(-x));
}

// Five outputs leave one over, however many are worked out together.
static void the_pointwise_layer_matches(void **state)
{
    (void)state;
    enum { OUTPUTS = 5, INPUTS = 3, RECTIFIED = 3 };
    const struct gj_pointwise layer = {OUTPUTS, INPUTS, draw(-1, 1), draw(-1, 1), RECTIFIED};
    const float *in = draw(-8, 8);
    float out[OUTPUTS * GJ_MASK_BANDS];
    gj_recurrent_kernels_for(isa)->pointwise(out, &layer, in);
    for (size_t i = 0; i < OUTPUTS * GJ_MASK_BANDS; i++) {
        const size_t band = i % GJ_MASK_BANDS, output = i / GJ_MASK_BANDS;
        double total = layer.bias[i];
        for (size_t input = 0; input < INPUTS; input++)
            total +=
                layer.weights[INPUTS * output + input] * (double)in[input * GJ_MASK_BANDS + band];
        assert_close(out[i], output < RECTIFIED ? fmax(0, total) : total);
    }
}

static void the_other_layers_match(void **state)
{
    (void)state;
    const struct gj_recurrent_kernels *kernels = gj_recurrent_kernels_for(isa);
    const float *in = draw(-8, 8), *old = draw(-3, 3), *far = draw(-100, 100);
    float *means = copy(old), *hidden = blank(), *cell = copy(old), *squashed = blank(),
          *rectified = copy(in);
    kernels->gated_average(means, in, far, N);
    kernels->lstm(hidden, cell, in, N);
    kernels->logistic(squashed, far, N);
    kernels->rectify(rectified, N);
    for (size_t i = 0; i < N; i++) {
        assert_near(means[i], old[i] + logistic_of(in[i]) * (far[i] - old[i]), 1e-3);
        const double next =
            logistic_of(in[N + i]) * old[i] + logistic_of(in[i]) * tanh((double)in[2 * N + i]);
        assert_close(cell[i], next);
        assert_close(hidden[i], logistic_of(in[3 * N + i]) * tanh(next));
        assert_close(squashed[i], logistic_of(far[i]));
        assert_true(rectified[i] == fmaxf(0, in[i]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_phase_kernels_match),
        cmocka_unit_test(the_pair_kernel_matches),
        cmocka_unit_test(the_joint_kernels_are_a_kalman_filter),
        cmocka_unit_test(the_leak_kernels_match),
        cmocka_unit_test(the_observation_kernels_match),
        cmocka_unit_test(the_feature_kernels_match),
        cmocka_unit_test(the_dense_layer_matches_at_its_extremes),
        cmocka_unit_test(the_pointwise_layer_matches),
        cmocka_unit_test(the_other_layers_match),
    };
    int failures = 0;
    for (isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++)
        failures += cmocka_run_group_tests_name(gj_isa_name(isa), tests, NULL, NULL);
    gj_arena_free(arena);
    return failures;
}
