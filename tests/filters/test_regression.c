// `fir` and `volterra` in the papers' form, sample for sample against the papers' equations.
#include "tests/filters/normal_equations.h"
#include "tests/filters/rig.h"

enum { LENGTH = 6000, SETTLED = 4000 };

static float jammer[LENGTH], talker[LENGTH], noise[LENGTH], sum[LENGTH], reference[LENGTH];
static float estimate[LENGTH], slaved[LENGTH];

static int make_signals(void **state)
{
    (void)state;
    fill_uniform(jammer, LENGTH, 1);
    fill_uniform(talker, LENGTH, 2);
    hear_jammer(jammer, 1, noise, reference, LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        sum[i] = noise[i] + 0.3F * talker[i];
    return 0;
}

// Eq. 5.5. Returns how many.
static int expand(const struct gj_settings *settings, const float *signal, int now,
                  double *features)
{
    const struct gj_tuning *tuning = &settings->tuning;
    const int order = settings->filter->tunables & GJ_TUNE_ORDER ? tuning->order : 1;
    double x[MOST_UNKNOWNS];
    for (int i = 0; i < tuning->taps; i++)
        x[i] = now >= i ? signal[now - i] : 0;
    int n = 0;
    if (tuning->bias)
        features[n++] = 1;
    for (int i = 0; i < tuning->taps; i++) {
        features[n++] = x[i];
        for (int j = i; order >= 2 && j < tuning->taps; j++) {
            if (!tuning->odd_only)
                features[n++] = x[i] * x[j];
            for (int k = j; order >= 3 && k < tuning->taps; k++)
                features[n++] = x[i] * x[j] * x[k];
        }
    }
    return n;
}

static void adapt(struct normal_equations *plain, const struct rig *rig, const double *x, int now)
{
    const struct gj_tuning *tuning = &rig->settings.tuning;
    if (tuning->rule == GJ_RULE_RLS || tuning->rule == GJ_RULE_EXACT) {
        take_sample(plain, x, sum[now], 1, gj_tuning_lambda(tuning, rig->rate));
        return;
    }
    double energy = 0;
    for (int i = 0; i < plain->n; i++)
        energy += x[i] * x[i];
    const double push = tuning->mu * (sum[now] - predict(plain, x));
    for (int i = 0; i < plain->n; i++)
        plain->weights[i] += push * x[i] / (tuning->rule == GJ_RULE_NLMS ? energy : 1);
}

// The slaved path gets another reference, to show that it meets the same weights and teaches none.
// The two forms of RLS are compared once their start, which the papers leave open, has faded.
static void check_rule(struct rig rig, enum gj_rule rule)
{
    rig.settings.tuning.rule = rule;
    rig.settings.tuning.mu = 0.05;
    set_lambda(&rig, 0.996);
    struct gj_canceller *canceller = build(&rig, 2);
    feed(&rig, canceller, (struct signals){sum, reference, estimate},
         &(struct signals){noise, talker, slaved}, LENGTH);
    gj_canceller_destroy(canceller);

    double x[MOST_UNKNOWNS] = {0}, other[MOST_UNKNOWNS] = {0};
    struct normal_equations plain = {.n = expand(&rig.settings, reference, 0, x)};
    assert_int_equal(plain.n, gj_weights_count(rig.settings.filter, &rig.settings.tuning));
    for (int i = 0; i < plain.n; i++)
        plain.sums[i][i] = 1e-9;
    const int first = rule == GJ_RULE_RLS ? SETTLED : rule == GJ_RULE_EXACT ? 10 * plain.n : 0;
    for (int now = 0; now < LENGTH; now++) {
        expand(&rig.settings, reference, now, x);
        expand(&rig.settings, talker, now, other);
        if (rule == GJ_RULE_EXACT)
            adapt(&plain, &rig, x, now);
        if (now >= first) {
            assert_near(estimate[now], predict(&plain, x), 1e-5);
            assert_near(slaved[now], predict(&plain, other), 1e-4);
        }
        if (rule != GJ_RULE_EXACT)
            adapt(&plain, &rig, x, now);
    }
}

static void check_all_rules(struct rig rig)
{
    for (enum gj_rule rule = GJ_RULE_LMS; rule <= GJ_RULE_EXACT; rule++)
        check_rule(rig, rule);
}

static void fir_follows_each_rule(void **state)
{
    (void)state;
    struct rig rig = textbook_rig("fir");
    rig.settings.tuning.taps = 21;
    check_all_rules(rig);
    rig.settings.tuning.bias = true;
    check_all_rules(rig);
}

static void volterra_follows_each_rule(void **state)
{
    (void)state;
    struct rig rig = textbook_rig("volterra");
    rig.settings.tuning.taps = 4;
    for (int shape = 0; shape < 4; shape++) {
        rig.settings.tuning.order = 2 + shape / 2;
        rig.settings.tuning.odd_only = shape % 2;
        check_all_rules(rig);
    }
}

static void counts_are_those_of_the_thesis(void **state)
{
    (void)state;
    const struct gj_filter *volterra = gj_filter_find("volterra");
    struct gj_tuning tuning = {.taps = 21, .order = 3, .bias = true};
    assert_int_equal(gj_weights_count(volterra, &tuning), 2024);
    tuning = (struct gj_tuning){.taps = 9, .order = 3, .odd_only = true, .bias = true};
    assert_int_equal(gj_weights_count(volterra, &tuning), 175);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fir_follows_each_rule),
        cmocka_unit_test(volterra_follows_each_rule),
        cmocka_unit_test(counts_are_those_of_the_thesis),
    };
    return cmocka_run_group_tests(tests, make_signals, NULL);
}
