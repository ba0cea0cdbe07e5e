#include "lab/measure/diagnosis.h"
#include "tests/support/check.h"

#include <stdio.h>
#include <string.h>

// Each finding as "id: text|".
static const char *say(struct gj_symptoms symptoms, struct gj_report report)
{
    static char said[2048];
    symptoms.report = &report;
    const struct gj_diagnosis diagnosis = gj_diagnose(&symptoms);
    said[0] = '\0';
    for (int i = 0; i < diagnosis.count; i++) {
        const struct gj_finding *finding = &diagnosis.findings[i];
        assert_true(strlen(finding->advice) > 10);
        snprintf(said + strlen(said), sizeof said - strlen(said), "%s: %s|", finding->id,
                 finding->text);
    }
    return said;
}

static const struct gj_symptoms none;

static void a_missing_microphone_is_named_once_and_hides_the_faults_of_a_pair(void **state)
{
    (void)state;
    assert_string_equal(say(none, (struct gj_report){0}), "");
    const struct gj_report dead = {.pair = {GJ_PAIR_DEAD, .kept = 0}, .mismatch_db = -40};
    assert_string_equal(
        say(none, dead),
        "input_2_silent: Microphone 2 is silent, so the voice comes from the other alone.|");
    assert_string_equal(say((struct gj_symptoms){.unconnected[1] = true}, dead), "");
    assert_string_equal(
        say((struct gj_symptoms){.silent = {true, true}},
            (struct gj_report){.identical = true, .echo.unheard = true}),
        "input_1_silent: Microphone 1 is silent.|input_2_silent: Microphone 2 is silent.|");
}

static void a_channel_that_goes_on_alone_is_named_with_the_cause(void **state)
{
    (void)state;
    assert_string_equal(
        say(none, (struct gj_report){.pair = {GJ_PAIR_UNRELATED, .kept = 1}, .mismatch_db = 20}),
        "not_a_pair: Input 1 carries hum, hiss or some other sound than input 2, which goes on "
        "alone.|");
    assert_string_equal(say(none, (struct gj_report){.pair = {GJ_PAIR_LATE, 0, -12.5F}}),
                        "not_a_pair: The inputs are 12.5 ms out of step, or drift apart, so input "
                        "1 goes on alone.|");
}

static void the_room_is_described(void **state)
{
    (void)state;
    assert_string_equal(
        say(none, (struct gj_report){.outside = {true, false, -58}, .echo.unheard = true}),
        "voice_outside: A voice at -60° is outside the beam, and is being removed.|"
        "no_echo: The loudspeakers' feed carries sound, but no echo of it is heard.|");
    assert_non_null(strstr(say(none, (struct gj_report){.outside = {true, true, 44}}),
                           "at 45° is outside the beam, and is being kept"));
    assert_string_equal(
        say(none, (struct gj_report){.echo = {.unheard = true, .late = true, .late_ms = 12}}),
        "feed_late: The loudspeakers' feed comes 12 ms after the microphones hear the same sound, "
        "so it is ignored.|");
    assert_non_null(strstr(say(none, (struct gj_report){.echo.howling = true}), "howl: "));
    const struct gj_symptoms empty = {.beam_is_empty = true};
    assert_non_null(strstr(say(empty, (struct gj_report){.outside = {true, false, 44}}),
                           "The only voice is being removed: at 45°"));
    assert_non_null(strstr(say(empty, (struct gj_report){.outside = {true, true, 44}}), "kept"));
}

static void each_input_of_an_array_is_judged_by_itself(void **state)
{
    (void)state;
    const struct gj_symptoms symptoms = {
        .n_microphones = 8, .clipping[7] = true, .unconnected[5] = true};
    const struct gj_report report = {.inputs = {[1] = {.fault = GJ_INPUT_REVERSED},
                                                {.fault = GJ_INPUT_DEAD},
                                                {GJ_INPUT_COPIED, 0},
                                                {.fault = GJ_INPUT_UNRELATED},
                                                {.fault = GJ_INPUT_DEAD}}};
    assert_string_equal(
        say(symptoms, report),
        "input_3_silent: Microphone 3 is silent.|"
        "input_4_left_out: Input 4 carries the same signal as input 1, and is left out.|"
        "input_5_left_out: Input 5 carries some other sound than the rest, or comes late, and is "
        "left out.|"
        "input_8_clipping: Microphone 8 is clipping.|"
        "reversed: Microphone 2 has reversed polarity, which is being corrected.|");
}

static void gains_near_the_limit_do_not_flicker(void **state)
{
    (void)state;
    const struct gj_report near = {.mismatch_db = -5.4F};
    assert_string_equal(say(none, near), "");
    assert_string_equal(say((struct gj_symptoms){.gains_were_apart = true}, near),
                        "gains_apart: Microphone 1 is 5 dB louder than the other.|");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_microphone_is_named_once_and_hides_the_faults_of_a_pair),
        cmocka_unit_test(a_channel_that_goes_on_alone_is_named_with_the_cause),
        cmocka_unit_test(the_room_is_described),
        cmocka_unit_test(each_input_of_an_array_is_judged_by_itself),
        cmocka_unit_test(gains_near_the_limit_do_not_flicker),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
