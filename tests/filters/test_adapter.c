// What the host promises for every model, and the estimate of its load.
#include "dsp/base/random.h"
#include "dsp/filters/adapter/load.h"
#include "tests/filters/rig.h"

#include <string.h>
#include <sys/param.h>

enum { LENGTH = 192000, SHORT = 12000 };

static float jammer[LENGTH], sum[LENGTH], reference[LENGTH], estimate[LENGTH], other[LENGTH];
static const struct signals signals = {sum, reference, estimate}, again = {sum, reference, other};

// The reference is the sum itself, halved and a little late, so only a filter that looks ahead can
// cancel it, and only an exact delay can cancel it deeply.
static void hear_band(const struct rig *rig, size_t count)
{
    fill_band(sum, count, rig->rate, 6);
    const size_t lag = rig->reference_delay + (size_t)(rig->rate / 8000);
    for (size_t i = 0; i < count; i++)
        reference[i] = i >= lag ? sum[i - lag] / 2 : 0;
}

static void for_each_model(void (*check)(struct rig rig))
{
    for (size_t i = 0; i < gj_filter_count; i++) {
        struct rig rig = default_rig(gj_filters[i]->name);
        if (!rig.settings.filter->model)
            continue;
        print_message("%s\n", gj_filters[i]->name);
        rig.settings.steer_deg = 40;
        fill_uniform(jammer, SHORT, 7);
        hear_jammer(jammer, 1, sum, reference, SHORT);
        check(rig);
    }
}

static void check_cuts(struct rig rig)
{
    run_once(&rig, signals, SHORT);
    static const float silence[SHORT];
    assert_at_least(largest_difference(estimate, silence, SHORT), 1e-4);
    for (rig.cut = 1; rig.cut < GJ_MAX_CHUNK; rig.cut += 99) {
        run_once(&rig, again, SHORT);
        assert_at_most(largest_difference(estimate, other, SHORT), 1e-4);
    }
}

static void cuts_change_nothing(void **state)
{
    (void)state;
    for_each_model(check_cuts);
}

static void check_slave(struct rig rig)
{
    struct gj_canceller *canceller = build(&rig, 2);
    feed(&rig, canceller, signals, &again, SHORT);
    gj_canceller_destroy(canceller);
    assert_at_most(largest_difference(estimate, other, SHORT), 1e-4);
    run_once(&rig, again, SHORT);
    assert_at_most(largest_difference(estimate, other, SHORT), 1e-4);
}

static void the_slaved_path_meets_the_same_weights(void **state)
{
    (void)state;
    for_each_model(check_slave);
}

// Even after samples that overflow its state.
static void check_reset(struct rig rig)
{
    struct gj_canceller *canceller = build(&rig, 1);
    feed(&rig, canceller, signals, NULL, SHORT);
    for (size_t i = 0; i < 1000; i++)
        jammer[i] *= 3e38F;
    feed(&rig, canceller, (struct signals){jammer, jammer + 1, other}, NULL, 1001);
    canceller->ops->reset(canceller);
    feed(&rig, canceller, again, NULL, SHORT);
    gj_canceller_destroy(canceller);
    assert_at_most(largest_difference(estimate, other, SHORT), 0);
}

static void reset_is_as_good_as_new(void **state)
{
    (void)state;
    for_each_model(check_reset);
}

static void check_level(struct rig rig)
{
    run_once(&rig, signals, SHORT);
    for (size_t i = 0; i < SHORT; i++) {
        sum[i] /= 1024;
        reference[i] /= 1024;
    }
    run_once(&rig, again, SHORT);
    for (size_t i = 0; i < SHORT; i++)
        other[i] *= 1024;
    assert_at_most(largest_difference(estimate + SHORT / 2, other + SHORT / 2, SHORT / 2), 0.02);
}

static void a_quiet_input_is_treated_alike(void **state)
{
    (void)state;
    for_each_model(check_level);
}

static void check_freeze(struct rig rig)
{
    struct gj_canceller *canceller = build(&rig, 1);
    feed(&rig, canceller, signals, NULL, SHORT);
    const float complex learnt = canceller->ops->response(canceller, 1500).on_reference;
    assert_at_least(cabsf(learnt), 1e-5);
    rig.settings.freeze = true;
    canceller->ops->retune(canceller, &rig.settings);
    feed(&rig, canceller, (struct signals){reference, jammer, other}, NULL, SHORT);
    assert_true(canceller->ops->response(canceller, 1500).on_reference == learnt);
    gj_canceller_destroy(canceller);
}

static void freeze_keeps_the_weights(void **state)
{
    (void)state;
    for_each_model(check_freeze);
}

static void check_rate(double rate, enum gj_filter_rate filter_rate)
{
    struct rig rig = default_rig("fir");
    set_rate(&rig, rate);
    rig.settings.tuning.rate = filter_rate;
    rig.settings.tuning.taps = 64;
    const size_t count = (size_t)rate;
    hear_band(&rig, count);
    struct gj_canceller *canceller = build(&rig, 1);
    feed(&rig, canceller, signals, NULL, count);
    const double complex response = canceller->ops->response(canceller, 1000).on_reference;
    gj_canceller_destroy(canceller);
    assert_at_most(10 * log10(share_left(&rig, signals, count / 2, count)), -25);
    assert_at_most(cabs(response - 2 * cexp(2 * M_PI * I * 1000 * floor(rate / 8000) / rate)),
                   0.05);
}

static void the_estimate_is_in_step_at_any_rate(void **state)
{
    (void)state;
    static const double rates[] = {8000, 11025, 16000, 22050, 44100, 47999, 48000, 192000};
    for (size_t i = 0; i < sizeof rates / sizeof rates[0]; i++)
        for (enum gj_filter_rate rate = GJ_RATE_NATIVE; rate <= GJ_RATE_8000; rate++)
            check_rate(rates[i], rate);
}

// A loud talker in bursts, whom nothing announces, is only noise to the fit.
static double noise_left_beside_a_talker(bool protect)
{
    struct rig rig = default_rig("fir");
    rig.settings.protect = protect;
    hear_band(&rig, LENGTH);
    fill_band(jammer, LENGTH, rig.rate, 8);
    for (size_t i = 0; i < LENGTH; i++)
        jammer[i] =
            sum[i] + jammer[i] * (float)fmax(0, 4 * sin(2 * M_PI * 3 * (double)i / rig.rate));
    run_once(&rig, (struct signals){jammer, reference, estimate}, LENGTH);
    return 10 * log10(share_left(&rig, signals, LENGTH / 2, LENGTH));
}

static void protection_learns_from_the_pauses(void **state)
{
    (void)state;
    assert_at_most(noise_left_beside_a_talker(true), noise_left_beside_a_talker(false) - 6);
}

// Every model at both ends of its ranges, whether or not it can be built there.
static void check_extremes(struct rig rig)
{
    const struct gj_filter *filter = rig.settings.filter;
    struct gj_random random = {12};
    int n_built = 0;
    for (int trial = 0; trial < 24; trial++) {
        const uint64_t bits = gj_random_bits(&random);
        struct gj_tuning *tuning = &rig.settings.tuning;
        *tuning = bits & 1 ? filter->most : filter->least;
        tuning->taps = bits & 2 ? MIN(filter->most.taps, filter->most.order ? 7 : 300) : 1;
        tuning->memory_ms = bits & 4 ? filter->least.memory_ms : 0;
        tuning->mu = 1e-4;
        tuning->bias = bits & 8 && filter->tunables & GJ_TUNE_BIAS;
        tuning->odd_only = bits & 16;
        tuning->rule = trial % 4;
        tuning->density = trial % 5;
        tuning->rate = trial % 3;
        rig.settings.protect = bits & 32;
        rig.settings.delay_ms = bits & 64 ? GJ_MAX_DELAY_MS : trial / 10.0;
        set_rate(&rig, bits & 128 ? GJ_MAX_RATE : 11025);
        struct gj_canceller *canceller = try_build(&rig, 2, &(struct gj_error){0});
        if (!canceller)
            continue;
        n_built++;
        feed(&rig, canceller, signals, &again, 4500);
        gj_canceller_destroy(canceller);
        assert_true(isfinite(largest_difference(estimate, other, 4500)));
    }
    assert_in_range(n_built, 16, 24);
}

static void extreme_settings_stay_finite(void **state)
{
    (void)state;
    for_each_model(check_extremes);
}

static void check_refusal(const struct rig *rig, const char *cause)
{
    struct gj_error error;
    assert_null(try_build(rig, 1, &error));
    assert_non_null(strstr(error.text, cause));
}

static void what_cannot_be_built_is_refused(void **state)
{
    (void)state;
    struct rig rig = default_rig("volterra");
    rig.delay = rig.reference_delay = 0;
    check_refusal(&rig, "delay_ms");
    rig = default_rig("volterra");
    rig.settings.tuning.order = 3;
    rig.settings.tuning.taps = 64;
    check_refusal(&rig, "the limit is 1024 MB");
}

static void heavy_settings_are_refused_with_their_load(void **state)
{
    (void)state;
    struct gj_settings settings = default_rig("volterra").settings;
    const double usual = gj_load_estimate(&settings, 48000, 1, 256);
    assert_true(usual > 0 && gj_load_estimate(&settings, 48000, 2, 256) > usual);
    assert_true(gj_load_estimate(&settings, 48000, 1, 16) > usual);
    settings.tuning.order = 3;
    settings.tuning.taps = 40;
    struct gj_error error;
    assert_false(gj_load_check(&settings, 48000, 1, 256, &error));
    assert_non_null(strstr(error.text, "estimated load of"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cuts_change_nothing),
        cmocka_unit_test(the_slaved_path_meets_the_same_weights),
        cmocka_unit_test(reset_is_as_good_as_new),
        cmocka_unit_test(a_quiet_input_is_treated_alike),
        cmocka_unit_test(freeze_keeps_the_weights),
        cmocka_unit_test(the_estimate_is_in_step_at_any_rate),
        cmocka_unit_test(protection_learns_from_the_pauses),
        cmocka_unit_test(extreme_settings_stay_finite),
        cmocka_unit_test(what_cannot_be_built_is_refused),
        cmocka_unit_test(heavy_settings_are_refused_with_their_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
