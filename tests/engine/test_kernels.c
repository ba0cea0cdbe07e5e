// The engine's kernels on every instruction set that this processor runs, against their formulas
// in double precision. Arrays are misaligned, and of a length that is no whole number of vectors.
#include "dsp/base/arena.h"
#include "dsp/base/random.h"
#include "dsp/kernels/protect.h"
#include "dsp/kernels/signal.h"
#include "tests/support/check.h"

#include <complex.h>
#include <string.h>

enum { N = 83, ROOM = 512 };

#define UNTOUCHED 12345.0F

static enum gj_isa isa;
static struct gj_arena arena;
static struct gj_random generator = {1995};

#define assert_close(value, expected) assert_near(value, expected, 2e-5 * (1 + fabs(expected)))

static float *draw(double least, double most)
{
    float *values = GJ_TAKE(&arena, float, ROOM + 1) + 1;
    for (size_t i = 0; i < ROOM; i++)
        values[i] = (float)(least + (most - least) * gj_random_uniform(&generator));
    return values;
}

static float *blank(void)
{
    return draw(UNTOUCHED, UNTOUCHED);
}

static float *copy(const float *values)
{
    return memcpy(blank(), values, ROOM * sizeof *values);
}

static struct gj_spectrum draw_spectrum(void)
{
    return (struct gj_spectrum){draw(-1, 1), draw(-1, 1)};
}

static struct gj_spectrum copy_spectrum(struct gj_spectrum spectrum)
{
    return (struct gj_spectrum){copy(spectrum.re), copy(spectrum.im)};
}

static double complex at(struct gj_spectrum spectrum, size_t k)
{
    return (double)spectrum.re[k] + I * (double)spectrum.im[k];
}

static double power_of(double complex value)
{
    return creal(value * conj(value));
}

static void fir_matches_at_every_length(void **state)
{
    (void)state;
    const float *samples = draw(-1, 1), *taps = draw(-1, 1);
    for (size_t n_taps = GJ_FIR_STEP; n_taps <= 7 * GJ_FIR_STEP; n_taps += GJ_FIR_STEP) {
        for (size_t count = 0; count < 150; count += 7) {
            float *out = blank();
            gj_signal_kernels_for(isa)->fir(out, samples, taps, n_taps, count);
            for (size_t i = 0; i < count; i++) {
                double expected = 0;
                for (size_t k = 0; k < n_taps; k++)
                    expected += (double)taps[k] * samples[i + k];
                assert_close(out[i], expected);
            }
            assert_true(out[-1] == 0 && out[count + 15] == UNTOUCHED);
        }
    }
}

static void signal_kernels_match(void **state)
{
    (void)state;
    const struct gj_signal_kernels *kernels = gj_signal_kernels_for(isa);
    const float *a = draw(-2, 2), *b = draw(-1, 1), *weights = draw(0, 1);
    float *dirty = copy(a), *confined = copy(a), *reversed = blank();
    float *clean = blank(), *mixed = blank(), *blended = blank(), *curve = blank();
    dirty[3] = dirty[N - 1] = NAN;
    dirty[40] = -INFINITY;
    kernels->clean(clean, dirty, 1.5F, N);
    kernels->reverse(reversed, a, N);
    kernels->mix(mixed, a, 0.3F, b, -2, N);
    kernels->blend(blended, a, b, weights, N);
    kernels->curve(curve, 2, -1, -10, 50, N);
    kernels->confine(confined, b, 0.4F, 2, N);
    for (int i = 0; i < N; i++) {
        const double part = fmin(1, fmax(0, (i - 10) / 50.0)), limit = 2 * fmax(0.4, fabsf(b[i]));
        assert_close(clean[i], isfinite(dirty[i]) ? fmax(-1.5, fmin(1.5, a[i])) : 0);
        assert_true(reversed[i] == a[N - 1 - i]);
        assert_close(mixed[i], 0.3 * a[i] - 2.0 * b[i]);
        assert_close(blended[i], (1.0 - weights[i]) * a[i] + weights[i] * b[i]);
        assert_close(curve[i], 2 - 3 * part * part * (3 - 2 * part));
        assert_close(confined[i], fmax(-limit, fmin(limit, a[i])));
    }
    assert_true(clean[N] == UNTOUCHED && mixed[N] == UNTOUCHED && confined[N] == a[N]);
    assert_true(blended[N] == UNTOUCHED && curve[N] == UNTOUCHED);
}

static void bin_kernels_match(void **state)
{
    (void)state;
    const struct gj_bin_kernels *kernels = gj_bin_kernels_for(isa);
    const struct gj_spectrum a = draw_spectrum(), b = draw_spectrum(), back = {blank(), blank()};
    const struct gj_spectrum sum = copy_spectrum(a), exponent = {draw(-5, 1), draw(-10, 10)};
    const struct gj_spectrum exponential = copy_spectrum(exponent), untangled = {blank(), blank()};
    float *pairs = blank(), *power = blank(), *smooth = blank(), *average = copy(a.re);
    kernels->merge(pairs, a, N);
    kernels->split(back, pairs, N);
    kernels->power(power, a, N);
    kernels->smooth(smooth, a.re, N);
    kernels->follow(average, b.re, 0.25F, N);
    kernels->add_product(sum, a, b, N);
    kernels->exponential(exponential, N);
    kernels->untangle(untangled, a, b, 0.5F, N + 9, N);
    for (size_t k = 0; k < N; k++) {
        const bool end = k == 0 || k == N - 1;
        assert_true(pairs[2 * k + 1] == a.im[k] && at(back, k) == at(a, k));
        assert_close(power[k], power_of(at(a, k)));
        assert_close(smooth[k], end ? a.re[k] : (a.re[k - 1] + 2.0 * a.re[k] + a.re[k + 1]) / 4);
        assert_close(average[k], 0.75 * a.re[k] + 0.25 * b.re[k]);
        assert_close(cabs(at(sum, k) - at(a, k) * (1 + at(b, k))), 0.0);
        const double complex mirror = conj(at(a, N + 9 - k));
        assert_close(
            cabs(2 * at(untangled, k) - at(a, k) - mirror - at(b, k) * (at(a, k) - mirror)), 0.0);
        assert_at_most(cabs(at(exponential, k) / cexp(at(exponent, k)) - 1), 1e-4);
    }
    assert_true(pairs[2 * N] == UNTOUCHED && back.im[N] == UNTOUCHED && smooth[N] == UNTOUCHED);
}

static void pooling_and_spreading_use_the_same_triangles(void **state)
{
    (void)state;
    enum { POOLS = 6, BINS = (POOLS - 1) * GJ_POOL_BINS };
    const float *values = draw(-1, 1);
    float *pools = blank(), *bins = blank();
    gj_bin_kernels_for(isa)->pool(pools, values, BINS);
    gj_bin_kernels_for(isa)->spread(bins, values, BINS);
    double pooled[POOLS] = {0}, spread[BINS] = {0};
    for (int pool = 0; pool < POOLS; pool++) {
        for (int k = 0; k < BINS; k++) {
            const double weight = fmax(0, 1 - fabs((double)k / GJ_POOL_BINS - pool));
            pooled[pool] += weight * values[k];
            spread[k] += weight * values[pool];
        }
        assert_close(pools[pool], pooled[pool]);
    }
    for (int k = 0; k < BINS; k++)
        assert_close(bins[k], spread[k]);
    assert_true(pools[POOLS] == UNTOUCHED && bins[BINS] == UNTOUCHED);
}

static void the_phase_kernel_matches(void **state)
{
    (void)state;
    const struct gj_spectrum sum = draw_spectrum(), difference = draw_spectrum();
    const struct gj_spectrum match = draw_spectrum();
    const float *background = draw(0, 2);
    const struct gj_phase_bins bins = {draw(0, 1), copy(background), copy_spectrum(match), blank(),
                                       blank()};
    const double total = gj_protect_kernels_for(isa)->phase(&bins, sum, difference, N);
    double expected_total = 0;
    for (size_t k = 0; k < N; k++) {
        const double complex s = at(sum, k), d = at(difference, k), cross = (s + d) * conj(s - d);
        const double power = power_of(s) + power_of(d);
        const double weight =
            bins.mask[k] * pow(power / (power + 2.0 * background[k]), 2) * pow(cabs(cross), 0.25);
        expected_total += weight;
        assert_close(bins.weight[k], weight);
        assert_close(bins.cosine[k], cos(carg(cross)));
        assert_close(bins.background[k], 0.8 * background[k] + 0.2 * power);
        assert_close(cabs(at(bins.match, k) - at(match, k) / 2 - weight * cexp(I * carg(cross))),
                     0.0);
    }
    assert_close(total, expected_total);
}

static void the_leak_kernels_match(void **state)
{
    (void)state;
    const struct gj_protect_kernels *kernels = gj_protect_kernels_for(isa);
    const struct gj_spectrum a = draw_spectrum(), b = draw_spectrum(), c = draw_spectrum();
    const struct gj_spectrum blocked = {blank(), blank()};
    const struct gj_leak_bins bins = {blank(), {blank(), blank()}};
    const float *power = draw(0.1, 1), *whole = draw(0.1, 1);
    kernels->block(blocked, a, b, c, N);
    kernels->leak(&bins, a, power, b, N);
    double share = 0;
    for (size_t k = 0; k < N; k++) {
        const double weight = 1 / (power[k] + 1e-3 * power_of(at(b, k)));
        assert_close(cabs(at(blocked, k) - at(a, k) + at(b, k) * at(c, k)), 0.0);
        assert_close(bins.information[k], weight * power_of(at(b, k)));
        assert_close(cabs(at(bins.gradient, k) - weight * at(a, k) * conj(at(b, k))), 0.0);
        share += a.re[k] * power[k] / ((double)power[k] + whole[k]);
    }
    assert_close(kernels->share(a.re, power, whole, N), share);
}

static void the_talker_kernel_matches(void **state)
{
    (void)state;
    const struct gj_talker_bins old = {draw(0, 1), NULL, draw(0, 1), draw(0.5, 1), draw(0, 0.3)};
    const struct gj_talker_bins bins = {copy(old.power), blank(), copy(old.recent), copy(old.mean),
                                        copy(old.floor)};
    const struct gj_talker_frame frame = {draw(0.1, 1), draw(0, 1), draw(0, 1), 0.3F, 0.4F, 0.2F};
    gj_protect_kernels_for(isa)->talker(&bins, &frame, N);
    for (size_t k = 0; k < N; k++) {
        const double power = fmax(old.power[k] / 2, fmax(0.3 * frame.sum[k], 0.4 * frame.voice[k]));
        const double recent = 0.8 * old.recent[k] + 0.2 * frame.reference[k];
        const double mean = 0.98 * old.mean[k] + 0.02 * frame.reference[k];
        const double noise = 10 * fmin(recent, 1.01 * old.floor[k] + 2e-4 * recent) / mean + 0.2;
        assert_close(bins.power[k], power);
        assert_close(bins.restraint[k], fmin(1, power / frame.sum[k]) / (1 + noise * noise));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fir_matches_at_every_length),
        cmocka_unit_test(signal_kernels_match),
        cmocka_unit_test(bin_kernels_match),
        cmocka_unit_test(pooling_and_spreading_use_the_same_triangles),
        cmocka_unit_test(the_phase_kernel_matches),
        cmocka_unit_test(the_leak_kernels_match),
        cmocka_unit_test(the_talker_kernel_matches),
    };
    int failures = 0;
    for (isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++)
        failures += cmocka_run_group_tests_name(gj_isa_name(isa), tests, NULL, NULL);
    gj_arena_free(arena);
    return failures;
}
