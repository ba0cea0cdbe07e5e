#include "protocol/control/text.h"
#include "tests/protocol/json_check.h"

static void numbers_are_read_as_people_type_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        double number;
    } cases[] = {{" 0.5 ", 0.5}, {"0,5", 0.5},     {"0,999", 0.999}, {"-12,25", -12.25},
                 {"+3", 3},      {"1E-3\r", 1e-3}, {",5", 0.5},      {"1234,567", 1234.567}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        double number;
        assert_true(gj_text_number(cases[i].text, &number));
        assert_near(number, cases[i].number, 0);
    }
}

static void doubtful_numbers_are_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",      " ",   "1,000", "-16,000", "1,2,3", "1.000,5",
                                        "1e999", "nan", "inf",   "0x10",    "3 dB",  "1 2"};
    double number;
    for (size_t i = 0; i < sizeof texts / sizeof texts[0]; i++)
        assert_false(gj_text_number(texts[i], &number));
}

static const char *hint_for(const char *typed)
{
    static const char *const known[] = {"mu", "mute", "lambda", "gain_db"};
    static struct gj_suggestion suggestion;
    suggestion = (struct gj_suggestion){.typed = typed};
    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++)
        gj_suggestion_offer(&suggestion, known[i]);
    return suggestion.hint;
}

static void only_near_misses_get_a_suggestion(void **state)
{
    (void)state;
    assert_string_equal(hint_for("lamdba"), "; did you mean 'lambda'?");
    assert_contains(hint_for("MUTED"), "'mute'");
    assert_contains(hint_for("gain"), "'gain_db'");
    assert_string_equal(hint_for("volume"), "");
    assert_string_equal(hint_for(""), "");
}

static void text_that_could_forge_a_log_line_is_not_printable(void **state)
{
    (void)state;
    assert_true(gj_text_printable("K\xc3\xbc"
                                  "che <b>"));
    assert_false(gj_text_printable("two\nlines"));
    assert_false(gj_text_printable("\x1b[2J"));
    assert_false(gj_text_printable("\xc2\x9b"));
    assert_false(gj_text_printable("cut \xc3"));
    assert_false(gj_text_printable("overlong \xe0\x82\xa9"));
    assert_false(gj_text_printable("surrogate \xed\xa0\x80"));
    assert_false(gj_text_printable("beyond \xf4\x90\x80\x80"));
    assert_true(gj_text_printable("\xe2\x82\xac \xf0\x9f\x8e\xa4"));
    assert_json(keep_json(gj_text_to_json("cut \xc3")), "'cut ?'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_people_type_them),
        cmocka_unit_test(doubtful_numbers_are_refused),
        cmocka_unit_test(only_near_misses_get_a_suggestion),
        cmocka_unit_test(text_that_could_forge_a_log_line_is_not_printable),
    };
    return cmocka_run_group_tests(tests, NULL, release_json);
}
