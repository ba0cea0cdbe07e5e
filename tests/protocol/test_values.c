#include "dsp/base/random.h"
#include "dsp/parameters/range.h"
#include "protocol/control/describe.h"
#include "tests/protocol/json_check.h"

#include <stdlib.h>
#include <string.h>

#define RATE 48000

static struct gj_values values;
static struct gj_error error;

static int start_from_defaults(void **state)
{
    (void)state;
    values = gj_values_default();
    return 0;
}

static void apply_json(const json_t *change)
{
    if (!gj_values_apply(&values, change, RATE, &error))
        fail_msg("%s", error.text);
}

static void apply(const char *change)
{
    apply_json(json(change));
}

static json_t *current(void)
{
    return keep_json(gj_values_current(&values, RATE));
}

// The cause, after checking that nothing has changed.
static const char *refusal(const char *change)
{
    const json_t *before = keep_json(gj_values_to_json(&values));
    assert_false(gj_values_apply(&values, json(change), RATE, &error));
    assert_true(json_equal(before, keep_json(gj_values_to_json(&values))));
    return error.text;
}

static void the_named_rows_are_in_their_places(void **state)
{
    (void)state;
    assert_string_equal(gj_parameters[GJ_PARAMETER_FILTER].name, "filter");
    assert_string_equal(gj_parameters[GJ_PARAMETER_LAMBDA].name, "lambda");
    assert_string_equal(gj_parameters[GJ_PARAMETER_MEMORY].name, "memory_ms");
}

static void every_default_is_in_range_and_every_tunable_has_a_row(void **state)
{
    (void)state;
    unsigned named = 0;
    for (size_t i = 0; i < gj_parameter_count; i++)
        named |= gj_parameters[i].tunable;
    for (size_t i = 0; i < gj_filter_count; i++) {
        assert_int_equal(gj_filters[i]->tunables & ~named, 0);
        values.globals.filter = gj_filters[i];
        apply_json(current());
    }
    assert_int_equal(json_object_size(keep_json(gj_values_to_json(&values))), 1);
}

static void a_name_addresses_the_filter_of_the_same_change(void **state)
{
    (void)state;
    const double spectral_mu = values.tunings[0].mu;
    apply("{'mu': 0.125, 'taps': 12, 'filter': 'fir', 'sum.mu': 0.25}");
    assert_json(current(), "{'filter': 'fir', 'mu': 0.125, 'taps': 12}");
    apply("{'filter': 'sum'}");
    assert_json(current(), "{'mu': 0.25}");
    assert_null(json_object_get(current(), "taps"));
    apply("{'filter': 0}");
    assert_near(gj_values_settings(&values).tuning.mu, spectral_mu, 0);
}

static void lambda_and_mu_read_back_under_every_filter_and_rate(void **state)
{
    (void)state;
    static const double rates[] = {8000, 44100, 48000, 192000};
    static const double lambdas[] = {0.99, 0.999, 0.9995, 0.99998765, 0.999999, 1};
    for (size_t f = 0; f < gj_filter_count; f++) {
        for (size_t n = 0; n < 24; n++) {
            const double rate = rates[n / 6], lambda = lambdas[n % 6];
            json_t *change = keep_json(json_pack("{ss sf sf}", "filter", gj_filters[f]->name,
                                                 "lambda", lambda, "mu", 0.01));
            assert_true(gj_values_apply(&values, change, rate, &error));
            const json_t *now = keep_json(gj_values_current(&values, rate));
            assert_near(json_real_value(json_object_get(now, "lambda")), lambda, 0);
            assert_json(now, "{'mu': 0.01}");
        }
    }
}

static void the_memory_outlasts_a_change_of_rate(void **state)
{
    (void)state;
    apply("{'lambda': 0.999, 'rate': 8000, 'filter': 'fir'}");
    assert_near(gj_values_settings(&values).tuning.memory_ms, -1000 / (8000 * log(0.999)), 1e-9);
    apply("{'rate': '16000'}");
    assert_near(json_real_value(json_object_get(current(), "lambda")), sqrt(0.999), 1e-12);
    apply("{'memory_ms': 0}");
    assert_json(current(), "{'lambda': 1, 'rate': '16000'}");
}

static void an_edited_result_of_get_can_be_sent_back(void **state)
{
    (void)state;
    json_t *edited = current();
    json_object_set_new(edited, "lambda", json_real(0.999));
    apply_json(edited);
    assert_json(current(), "{'lambda': 0.999}");
    edited = current();
    json_object_set_new(edited, "memory_ms", json_real(300));
    apply_json(edited);
    assert_json(current(), "{'memory_ms': 300}");
    assert_contains(refusal("{'lambda': 0.99, 'memory_ms': 500}"), "give only one");
}

static void a_refusal_changes_nothing_and_says_why(void **state)
{
    (void)state;
    assert_string_equal(refusal("{'mute': true, 'steer_deg': 91}"),
                        "steer_deg must be from -90 to 90, not 91");
    assert_contains(refusal("{'filter': 'fir', 'lambda': 1.5}"), "to 1 for fir, not 1.5");
    assert_contains(refusal("{'lambda': 0}"), "lambda must be from");
    assert_contains(refusal("{'memory_ms': -1}"), "or 0 for endless");
    assert_contains(refusal("{'filter': 'fir', 'taps': 2.5}"), "a whole number");
    assert_contains(refusal("{'filter': 'fir', 'taps': 1e300}"), "a whole number");
    assert_contains(refusal("{'filter': 'spectrl'}"), "did you mean 'spectral'?");
    assert_contains(refusal("{'filter': 99}"), "one of spectral");
    assert_contains(refusal("{'lamda': 1}"), "did you mean 'lambda'?");
    assert_contains(refusal("{'filter': 'sum', 'taps': 8}"), "does not apply to the filter sum");
    assert_contains(refusal("{'filter': 'sum', 'rate': 8000}"), "does not apply");
    assert_contains(refusal("{'fir.mute': true}"), "is global");
    assert_contains(refusal("{'fur.mu': 0.1}"), "did you mean 'fir'?");
    assert_contains(refusal("{'mute': 2}"), "on or off");
    assert_contains(refusal("{'mu': null}"), "not null");
    assert_contains(refusal("{'mu': true}"), "not true");
    assert_contains(refusal("{'mu': {'fader': 2}}"), "from 0 to 1");
    assert_contains(refusal("{'memory_ms': '1,000'}"), "decimal point");
    assert_contains(refusal("{'fir.weights': 'a\\nb'}"), "control characters");
    assert_contains(refusal("[]"), "an object");
}

static void a_filter_accepts_that_what_it_lacks_is_off(void **state)
{
    (void)state;
    apply("{'filter': 'sum', 'rate': 'native', 'preemphasis': 0, 'weights': ''}");
}

static void texts_are_taken_as_typed_and_the_later_wins(void **state)
{
    (void)state;
    static const char *const texts[] = {"mu=1",          " MU = 0,25 ", "Rule=RLS",    "bypass=Yes",
                                        "lambda=0.9999", "filter= Fir", "memory_ms=40"};
    assert_true(gj_values_apply_texts(&values, texts, 7, RATE, &error));
    assert_json(current(),
                "{'filter': 'fir', 'mu': 0.25, 'rule': 'rls', 'bypass': true, 'memory_ms': 40}");
    assert_false(gj_values_apply_texts(&values, (const char *[]){"mu"}, 1, RATE, &error));
    assert_contains(error.text, "NAME=VALUE");
}

static void numbers_are_typed_with_their_units(void **state)
{
    (void)state;
    apply("{'memory_ms': '1.5 s', 'spacing_cm': '85mm', 'steer_deg': '\u221220°', 'gain_db': '-3 "
          "db'}");
    assert_json(current(),
                "{'memory_ms': 1500, 'spacing_cm': 8.5, 'steer_deg': -20, 'gain_db': -3}");
    apply("{'lambda': '2 min'}");
    assert_json(current(), "{'memory_ms': 120000}");
    apply("{'lambda': '0'}");
    assert_json(current(), "{'memory_ms': 0, 'lambda': 1}");
    apply("{'lambda': '0,9875'}");
    assert_json(current(), "{'lambda': 0.9875}");
    apply("{'lambda': 'Endless'}");
    assert_json(current(), "{'lambda': 1}");
    assert_contains(refusal("{'gain_db': '3 ms'}"), "not '3 ms'");
}

static void a_thousands_mark_never_becomes_a_decimal_point(void **state)
{
    (void)state;
    apply("{'filter': 'fir', 'taps': '1,000 taps', 'rate': '16,000'}");
    assert_json(current(), "{'taps': 1000, 'rate': '16000'}");
    assert_contains(refusal("{'taps': '1,00,0'}"), "thousands mark");
    assert_contains(refusal("{'lambda': '1,500 ms'}"), "thousands mark");
    assert_contains(refusal("{'delay_ms': '1,500 ms'}"), "thousands mark");
}

static void check_fader(const struct gj_parameter *parameter)
{
    const struct gj_range range =
        gj_range_of(parameter, values.globals.filter, gj_values_filter_rate(&values, RATE), false);
    double last = -1;
    for (int step = 0; step <= 20; step++) {
        apply_json(keep_json(json_pack("{s{sf}}", parameter->name, "fader", step / 20.0)));
        const double position =
            gj_range_position_of(&range, gj_values_number(&values, parameter, RATE));
        assert_between(position, last, 1);
        if (parameter->type == GJ_NUMBER && range.least < range.most)
            assert_near(position, step / 20.0, 1e-6);
        last = position;
    }
}

static void every_fader_stays_in_range_and_reads_back(void **state)
{
    (void)state;
    for (size_t f = 0; f < gj_filter_count; f++) {
        values.globals.filter = gj_filters[f];
        for (size_t i = 0; i < gj_parameter_count; i++)
            if (gj_parameter_is_numeric(&gj_parameters[i]) &&
                gj_parameter_applies(&gj_parameters[i], gj_filters[f]))
                check_fader(&gj_parameters[i]);
    }
}

static void change_at_random(struct gj_random *random)
{
    const struct gj_parameter *parameter =
        &gj_parameters[gj_random_bits(random) % gj_parameter_count];
    json_t *value = gj_parameter_is_numeric(parameter)
                        ? json_pack("{sf}", "fader", gj_random_uniform(random))
                        : json_integer((int)(gj_random_bits(random) % gj_filter_count));
    gj_values_apply(&values, keep_json(json_pack("{so}", parameter->name, value)), RATE, &error);
}

static void saved_state_restores_every_filter_at_any_rate(void **state)
{
    (void)state;
    struct gj_random random = {1};
    for (int i = 0; i < 2000; i++)
        change_at_random(&random);
    const json_t *saved = keep_json(gj_values_to_json(&values));
    assert_at_least(json_object_size(saved), 2 * gj_filter_count);
    struct gj_values loaded = gj_values_default();
    assert_true(gj_values_apply(&loaded, saved, 16000, &error));
    for (size_t f = 0; f < gj_filter_count; f++) {
        assert_int_equal(gj_values_differences(&values, RATE, &loaded, RATE), 0);
        values.globals.filter = loaded.globals.filter = gj_filters[f];
    }
}

static json_t *described(const char *name)
{
    return keep_json(
        gj_describe_parameter(gj_parameter_find(name, &error), &values, RATE, json("['hall']")));
}

static void the_description_follows_the_filter_and_its_rule(void **state)
{
    (void)state;
    apply("{'filter': 'sum'}");
    assert_json(described("taps"), "{'applies': false, 'active': false}");
    apply("{'filter': 'fir', 'rule': 'nlms'}");
    assert_json(described("lambda"),
                "{'applies': true, 'active': false, 'max': 1, 'scale': 'memory'}");
    assert_json(described("weights"), "{'choices': ['', 'hall']}");
    assert_json(described("filter"), "{'default': 'spectral'}");
    apply("{'rule': 'rls'}");
    assert_json(described("lambda"), "{'active': true}");
    assert_json(described("mu"), "{'applies': true, 'active': false}");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start_from_defaults, release_json)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_named_rows_are_in_their_places),
        TEST(every_default_is_in_range_and_every_tunable_has_a_row),
        TEST(a_name_addresses_the_filter_of_the_same_change),
        TEST(lambda_and_mu_read_back_under_every_filter_and_rate),
        TEST(the_memory_outlasts_a_change_of_rate),
        TEST(an_edited_result_of_get_can_be_sent_back),
        TEST(a_refusal_changes_nothing_and_says_why),
        TEST(a_filter_accepts_that_what_it_lacks_is_off),
        TEST(texts_are_taken_as_typed_and_the_later_wins),
        TEST(numbers_are_typed_with_their_units),
        TEST(a_thousands_mark_never_becomes_a_decimal_point),
        TEST(every_fader_stays_in_range_and_reads_back),
        TEST(saved_state_restores_every_filter_at_any_rate),
        TEST(the_description_follows_the_filter_and_its_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
