#include "dsp/parameters/builtin_presets.h"
#include "protocol/control/presets.h"
#include "tests/protocol/json_check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RATE 48000
#define FILE_START "{'format': 'gjbeam-preset', 'version': 1, "

static struct gj_error error;
static char name[GJ_PRESET_NAME_SIZE];

static struct gj_values values_after(const char *change)
{
    struct gj_values values = gj_values_default();
    assert_true(gj_values_apply(&values, json(change), RATE, &error));
    return values;
}

static json_t *import(const char *text)
{
    text = with_quotes(text);
    return keep_json(gj_preset_import(text, strlen(text), RATE, name, &error));
}

static const char *import_refusal(const char *text)
{
    assert_null(import(text));
    return error.text;
}

static json_t *edit(const json_t *saved, const char *preset, json_t *change)
{
    return keep_json(gj_presets_edit(saved, preset, change, &error));
}

static void textbook_turns_off_what_the_papers_lack_and_nothing_else(void **state)
{
    (void)state;
    struct gj_values values = values_after("{'filter': 'fir', 'taps': 9, 'rate': 8000}");
    assert_true(gj_preset_load(&values, NULL, " TextBook ", RATE, &error));
    assert_json(keep_json(gj_values_current(&values, RATE)),
                "{'protect': false, 'condition': false, 'postfilter_db': 0, 'delay_ms': 0,"
                " 'filter': 'fir', 'taps': 9}");
    for (size_t i = 0; i < gj_filter_count; i++) {
        assert_int_equal(values.tunings[i].rate, GJ_RATE_NATIVE);
        assert_near(values.tunings[i].preemphasis, 0, 0);
    }
}

static void speech_restores_the_defaults_but_for_placement_and_loudness(void **state)
{
    (void)state;
    static const char kept[] = "{'steer_deg': 20, 'spacing_cm': 8, 'mute': true, 'gain_db': -9}";
    struct gj_values values = values_after(kept);
    assert_true(gj_preset_load(&values, NULL, "textbook", RATE, &error));
    assert_true(gj_preset_load(&values, NULL, "speech", RATE, &error));
    const json_t *changed = keep_json(gj_values_to_json(&values));
    assert_json(changed, kept);
    assert_int_equal(json_object_size(changed), 4);
}

static void no_preset_unmutes_or_raises_the_gain(void **state)
{
    (void)state;
    const struct gj_values loud = values_after("{'gain_db': 20}");
    json_t *saved = edit(NULL, "captured", keep_json(gj_preset_capture(&loud)));
    saved = edit(saved, "imported", import(FILE_START "'values': {'Mute': false, 'gain_db': 20}}"));
    json_object_set(saved, "edited on disk", json("{' GAIN_DB': 20, 'mute': 'off'}"));
    size_t i;
    json_t *preset, *list = keep_json(gj_presets_list(saved));
    json_array_foreach (list, i, preset) {
        struct gj_values values = values_after("{'mute': true, 'gain_db': -6}");
        assert_true(gj_preset_load(
            &values, saved, json_string_value(json_object_get(preset, "name")), RATE, &error));
        assert_true(values.globals.mute);
        assert_near(values.globals.gain_db, -6, 0);
    }
    assert_int_equal(i, gj_builtin_preset_count + 3);
}

static void an_exported_preset_comes_back_whole(void **state)
{
    (void)state;
    const struct gj_values values =
        values_after("{'filter': 'fir', 'lambda': 0.9995, 'sum.mu': 0.5, 'steer_deg': -7.5}");
    char *text = gj_preset_export("a \"hall\"", keep_json(gj_preset_capture(&values)));
    json_t *change = keep_json(gj_preset_import(text, strlen(text), 8000, name, &error));
    free(text);
    assert_string_equal(name, "a \"hall\"");
    struct gj_values loaded = gj_values_default();
    assert_true(gj_values_apply(&loaded, change, RATE, &error));
    assert_json(keep_json(gj_values_current(&loaded, RATE)),
                "{'filter': 'fir', 'lambda': 0.9995, 'steer_deg': -7.5}");
    assert_json(keep_json(gj_values_to_json(&loaded)), "{'sum.mu': 0.5}");
}

static void a_file_is_read_as_people_save_it(void **state)
{
    (void)state;
    const json_t *change =
        import("\xef\xbb\xbf\r\n{\r\n 'Format': 'GJBEAM-preset ', 'VERSION': '1',\r\n"
               " 'name ': ' Hall ', 'Values': {' Mu': '0,25', 'FILTER': 'Fir',\r\n"
               " 'protect': 'No', 'taps': 8.0}\r\n}\r\n\r\n");
    assert_true(json_equal(
        change, json("{'fir.mu': 0.25, 'filter': 'fir', 'protect': false, 'fir.taps': 8}")));
    assert_string_equal(name, "Hall");
}

static void a_bad_file_is_refused_with_the_cause(void **state)
{
    (void)state;
    assert_contains(import_refusal(""), "line 1");
    assert_contains(import_refusal(FILE_START "\n'values': {'mu': 0,5}}"), "line 2");
    assert_contains(import_refusal(FILE_START "'values': {'mu': 0.5, 'mu': 1}}"), "duplicate");
    assert_contains(import_refusal("{'mu': 0.5}"), "not a preset");
    assert_contains(import_refusal("{'format': 'gjbeam-preset', 'version': 2}"), "newer gjbeam");
    assert_contains(import_refusal(FILE_START "'values': {'delay_ms': 99}}"), "from 0 to 20");
    assert_contains(import_refusal(FILE_START "'name': 'x'}"), "values must be");
}

static void names_are_text_and_the_list_is_bounded(void **state)
{
    (void)state;
    json_t *saved = edit(NULL, "../<b>Hall</b>", json("{}"));
    saved = edit(saved, "../<B>hall</B>", json("{'mu': 0.5}"));
    assert_true(json_equal(saved, json("{'../<B>hall</B>': {'mu': 0.5}}")));
    assert_null(edit(saved, "Speech", json("{}")));
    assert_null(edit(saved, "speech", NULL));
    assert_null(edit(saved, "absent", NULL));
    assert_null(edit(saved, " ", json("{}")));
    assert_null(edit(saved, "a\nb", json("{}")));
    for (int i = 1; i < GJ_MAX_PRESETS; i++) {
        snprintf(name, sizeof name, "preset %d", i);
        saved = edit(saved, name, json("{}"));
    }
    assert_true(gj_presets_check(saved, &error));
    assert_null(edit(saved, "one more", json("{}")));
    assert_non_null(edit(saved, "preset 1", json("{}")));
    assert_int_equal(json_object_size(edit(saved, "PRESET 1", NULL)), GJ_MAX_PRESETS - 1);
    assert_false(gj_presets_check(json("{'x': {'mu': -1}}"), &error));
}

static void a_saved_preset_and_a_builtin_one_of_its_name_both_open(void **state)
{
    (void)state;
    const json_t *saved = json("{'Music': {'delay_ms': 7}}");
    assert_true(gj_presets_check(saved, &error));
    assert_json(keep_json(gj_preset_find(saved, "music", &error)), "{'delay_ms': 7}");
    assert_json(keep_json(gj_preset_find(saved, "Music (Built-in)", &error)), "{'wanted': 'any'}");
    const json_t *list = keep_json(gj_presets_list(saved));
    assert_json(json_array_get(list, 5), "{'name': 'music (built-in)', 'builtin': true}");
    const json_t *own = json_array_get(list, json_array_size(list) - 1);
    assert_contains(json_string_value(json_object_get(own, "summary")), "'music (built-in)'");
    assert_null(edit(saved, "music (built-in)", json("{}")));
    list = keep_json(gj_presets_list(edit(saved, "music", NULL)));
    assert_json(json_array_get(list, 5), "{'name': 'music'}");
}

static void a_name_is_measured_in_characters(void **state)
{
    (void)state;
    char text[GJ_PRESET_NAME_SIZE] = "";
    for (size_t i = 0; i < GJ_PRESET_NAME_LETTERS; i++)
        snprintf(text + 2 * i, sizeof text - 2 * i, "ü");
    assert_true(gj_preset_name(name, text, &error));
    text[strlen(text)] = 'x';
    assert_false(gj_preset_name(name, text, &error));
    assert_contains(error.text, "64 characters");
}

#define TEST(name) cmocka_unit_test_teardown(name, release_json)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(textbook_turns_off_what_the_papers_lack_and_nothing_else),
        TEST(speech_restores_the_defaults_but_for_placement_and_loudness),
        TEST(no_preset_unmutes_or_raises_the_gain),
        TEST(an_exported_preset_comes_back_whole),
        TEST(a_file_is_read_as_people_save_it),
        TEST(a_bad_file_is_refused_with_the_cause),
        TEST(names_are_text_and_the_list_is_bounded),
        TEST(a_saved_preset_and_a_builtin_one_of_its_name_both_open),
        TEST(a_name_is_measured_in_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
