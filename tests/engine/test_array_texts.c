// Arrays as people type them, and devices as they name themselves.
#include "dsp/parameters/arrays.h"
#include "tests/support/check.h"

#include <string.h>

static struct gj_array parsed(const char *text)
{
    struct gj_array array = {0};
    struct gj_error error;
    if (!gj_array_parse(text, &array, &error))
        fail_msg("%s: %s", text, error.text);
    return array;
}

static void assert_same(const char *text, const char *other)
{
    const struct gj_geometry a = parsed(text).geometry, b = parsed(other).geometry;
    assert_int_equal(a.count, b.count);
    for (int i = 0; i < 3 * a.count; i++)
        assert_near(a.places_m[i / 3][i % 3], b.places_m[i / 3][i % 3], 1e-9);
}

static void shapes_are_their_places(void **state)
{
    (void)state;
    assert_same("line:4:3", "0,-4.5/0,-1.5/0,1.5/0,4.5");
    assert_same("ring:4:9.4", "4.7,0/0,4.7,0/-4.7,0/0,-4.7");
    assert_same("ring:4:9.4", " Ring : 4 : 9,4 cm\r\n");
    assert_same("1,2,3/4,5", " +1, 2 ,3 / 4.0,5\n");
    assert_same("ps3-eye", "PS3-Eye ");
    assert_near(parsed("1,2,3/4,5").geometry.places_m[0][2], 0.03, 1e-9);
    assert_int_equal(parsed("line:2:50").geometry.count, 2);
}

static void only_what_is_no_line_from_above_is_round(void **state)
{
    (void)state;
    assert_true(gj_geometry_extent(&(struct gj_array[]) { parsed("ring:3:5") } -> geometry).round);
    static const struct {
        const char *text;
        double axis_deg, length_cm;
    } lines[] = {{"ps3-eye", 90, 6},
                 {"0,0/3,0/8,0", 0, 8},
                 {"0,0/3,3/6,6", 45, 8.485},
                 {"0,-5/0,0,4/0,5", 90, 10}};
    for (size_t i = 0; i < sizeof lines / sizeof lines[0]; i++) {
        const struct gj_array array = parsed(lines[i].text);
        const struct gj_extent extent = gj_geometry_extent(&array.geometry);
        assert_false(extent.round);
        assert_near(remainder(extent.axis_deg - lines[i].axis_deg, 180), 0, 0.01);
        assert_near(100 * extent.length_m, lines[i].length_cm, 0.01);
    }
}

static void a_bad_array_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "unknown array"},
        {"respeker-usb", "did you mean 'respeaker-usb'"},
        {"square:4:3", "line or ring"},
        {"line:4", "such as line:4:3"},
        {"ring:4:-3", "such as ring:6:9.3"},
        {"ring:4:30mm", "in cm"},
        {"ring:9:10", "1 to 8 microphones, not 9"},
        {"ring:3.5:10", "not 3.5"},
        {"ring:4:0.064", "sizes are in cm"},
        {"line:4:20", "1 and 4 of the array are 60 cm apart"},
        {"0,0/1,1/0,0", "1 and 3 of the array are 0 cm apart"},
        {"0,0/1e308,1e308", "apart"},
        {"0,0/1/2,2", "microphone 2"},
        {"0,0/1,1/", "microphone 3"},
        {"0,0/4,7,3,3", "decimal points"},
        {"0,0/nan,1", "microphone 2"},
        {"0,0,0/0,0,4/0,0,8", "above one another"},
        {"ring\x1b:4:3", "one line"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct gj_array array = {0};
        struct gj_error error;
        assert_false(gj_array_parse(cases[i][0], &array, &error));
        if (!strstr(error.text, cases[i][1]))
            fail_msg("%s: %s", cases[i][0], error.text);
        assert_int_equal(array.geometry.count, 0);
    }
}

static void a_device_s_other_channels_are_not_microphones(void **state)
{
    (void)state;
    struct gj_error error;
    for (size_t i = 0; i < gj_device_count; i++)
        assert_at_most(gj_devices[i].first_channel + parsed(gj_devices[i].name).geometry.count,
                       gj_devices[i].n_channels);
    const struct gj_array usb = parsed("respeaker-usb");
    assert_int_equal(gj_array_first_channel(&usb, 6, &error), 1);
    assert_int_equal(gj_array_first_channel(&usb, 4, &error), 0);
    assert_int_equal(gj_array_first_channel(&usb, 2, &error), -1);
    assert_string_equal(error.text, "the array has 4 microphones, but 2 inputs are given");

    const char *name = "alsa_input.usb-SEEED_ReSpeaker_4_Mic_Array__UAC1.0_-00.multichannel-input";
    assert_ptr_equal(gj_device_recognise(name, 6), usb.device);
    assert_null(gj_device_recognise(name, 1));
    assert_ptr_equal(gj_device_recognise("USB Camera-B4.09.24.1 Analog Surround 4.0", 4),
                     parsed("ps3-eye").device);
    assert_null(gj_device_recognise("Scarlett 4i4 USB", 4));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_are_their_places),
        cmocka_unit_test(only_what_is_no_line_from_above_is_round),
        cmocka_unit_test(a_bad_array_is_refused_with_its_cause),
        cmocka_unit_test(a_device_s_other_channels_are_not_microphones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
