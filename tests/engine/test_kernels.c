// The engine's kernels on every instruction set that this processor runs, against their formulas
// in double precision.
#include "dsp/kernels/signal.h"
#include "tests/support/arrays.h"

static enum gj_isa isa;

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fir_matches_at_every_length),
        cmocka_unit_test(signal_kernels_match),
        cmocka_unit_test(bin_kernels_match),
        cmocka_unit_test(pooling_and_spreading_use_the_same_triangles),
    };
    int failures = 0;
    for (isa = GJ_ISA_BASELINE; isa <= gj_isa_best(); isa++)
        failures += cmocka_run_group_tests_name(gj_isa_name(isa), tests, NULL, NULL);
    gj_arena_free(arena);
    return failures;
}
