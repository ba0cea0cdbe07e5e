#include "dsp/base/random.h"
#include "dsp/gjbeam.h"
#include "tests/support/check.h"

#include <dirent.h>
#include <fftw3.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RATE = 16000, LENGTH = RATE / 2 };

static gjbeam *beam;
static float front[LENGTH], out[LENGTH];

static void set(const char *name, const char *value)
{
    if (gjbeam_set(beam, name, value) != 0)
        fail_msg("%s", gjbeam_error(beam));
}

static int create(void **state)
{
    (void)state;
    struct gj_random random = {1};
    for (size_t i = 0; i < LENGTH; i++)
        front[i] = (float)(0.2 * gj_random_uniform(&random) - 0.1);
    beam = gjbeam_create(RATE);
    return !beam;
}

static int destroy(void **state)
{
    (void)state;
    gjbeam_destroy(beam);
    return 0;
}

static void play(void)
{
    gjbeam_process(beam, front, front, out, LENGTH);
}

static void assert_refused(int status, const char *reason)
{
    assert_int_not_equal(status, 0);
    if (!strstr(gjbeam_error(beam), reason))
        fail_msg("'%s' does not say '%s'", gjbeam_error(beam), reason);
}

static void assert_delayed_from(size_t first, double gain)
{
    const size_t delay = gjbeam_delay(beam);
    for (size_t i = first; i < LENGTH; i++)
        assert_near(out[i], i < delay ? 0 : gain * front[i - delay], 1e-5);
}

static void a_rate_out_of_range_is_refused(void **state)
{
    (void)state;
    static const double rates[] = {0, -48000, 7999, 192001, NAN, INFINITY};
    for (size_t i = 0; i < sizeof rates / sizeof rates[0]; i++)
        assert_null(gjbeam_create(rates[i]));
    assert_non_null(strstr(gjbeam_error(NULL), "192000"));
    gjbeam_destroy(NULL);
}

static void early_values_hold_from_the_first_frame_with_the_stated_delay(void **state)
{
    (void)state;
    set("condition", "off");
    set("bypass", "on");
    set("gain_db", "-20 dB");
    set("delay_ms", "10");
    assert_int_equal(gjbeam_delay(beam), RATE / 100);
    play();
    assert_delayed_from(0, 0.1);
}

static void the_newest_value_wins_while_the_audio_is_stopped(void **state)
{
    (void)state;
    set("condition", "off");
    set("bypass", "on");
    play();
    for (int i = 0; i < 2000; i++) {
        assert_int_equal(gjbeam_set_number(beam, "gain_db", -i % 60), 0);
        if (i % 5 == 0)
            assert_int_equal(gjbeam_set_number(beam, "delay_ms", i % 7), 0);
    }
    set("delay_ms", "12");
    set("gain_db", "-20");
    play();
    assert_delayed_from(LENGTH / 2, 0.1);
}

static void a_refusal_says_why_and_changes_nothing(void **state)
{
    (void)state;
    for (int started = 0; started < 2; started++) {
        assert_refused(gjbeam_set(beam, "width_deg", "181"), "from 10 to 180");
        assert_refused(gjbeam_set(beam, "widht_deg", "90"), "did you mean 'width_deg'?");
        assert_refused(gjbeam_set(beam, "width_deg", NULL), "NULL");
        assert_refused(gjbeam_set(beam, NULL, "90"), "NULL");
        assert_refused(gjbeam_set_number(beam, "width_deg", NAN), "nan");
        assert_refused(gjbeam_set(beam, "fir.weights", "hall"), "reads no files");
        assert_refused(gjbeam_load_preset(beam, "loud"), "speech, low-delay");
        assert_refused(gjbeam_meter(beam, "talkre", &(double){0}), "did you mean 'talker'?");
        assert_refused(gjbeam_get(beam, "hidden") == NULL, "does not apply");
        set("volterra.rule", "rls");
        set("volterra.taps", "64");
        set("volterra.order", "3");
        assert_refused(gjbeam_set(beam, "filter", "volterra"), "volterra");
        assert_string_equal(gjbeam_get(beam, "filter"), "spectral");
        assert_string_equal(gjbeam_get(beam, "width_deg"), "70");
        play();
    }
}

static void check_description(const struct gjbeam_parameter *parameter)
{
    char value[32];
    snprintf(value, sizeof value, "%s", gjbeam_get(beam, parameter->name));
    assert_int_equal(gjbeam_set_number(beam, parameter->name, parameter->default_value), 0);
    if (parameter->type == GJBEAM_NUMBER)
        assert_near(strtod(value, NULL), parameter->default_value, 1e-4);
    else if (strcmp(parameter->name, "filter") != 0)
        assert_string_equal(gjbeam_get(beam, parameter->name), value);
    set(parameter->name, value);
    assert_int_not_equal(gjbeam_set_number(beam, parameter->name, parameter->most + 1), 0);
    if (parameter->type == GJBEAM_CHOICE)
        assert_non_null(gjbeam_choice(parameter->name, (size_t)parameter->most));
    assert_null(gjbeam_choice(parameter->name, (size_t)fabs(parameter->most) + 1));
}

static void every_filter_describes_its_parameters(void **state)
{
    (void)state;
    play();
    size_t n_checked = 0;
    for (size_t f = 0; gjbeam_choice("filter", f); f++) {
        set("filter", gjbeam_choice("filter", f));
        struct gjbeam_parameter parameter;
        for (size_t i = 0; gjbeam_describe(beam, i, &parameter) == 0; i++) {
            if (!(parameter.flags & GJBEAM_ACTIVE))
                continue;
            check_description(&parameter);
            n_checked++;
        }
    }
    assert_at_least(n_checked, 150);
}

static void presets_load_and_keep_the_placement(void **state)
{
    (void)state;
    set("steer_deg", "20");
    assert_int_equal(gjbeam_load_preset(beam, "Music"), 0);
    assert_string_equal(gjbeam_get(beam, "wanted"), "any");
    assert_int_equal(gjbeam_load_preset(beam, "calls"), 0);
    assert_string_equal(gjbeam_get(beam, "wanted"), "voice");
    assert_int_equal(gjbeam_delay(beam), RATE / 50);
    for (size_t i = 0; gjbeam_preset_name(i); i++) {
        assert_int_equal(gjbeam_load_preset(beam, gjbeam_preset_name(i)), 0);
        assert_non_null(gjbeam_preset_summary(i));
    }
    assert_string_equal(gjbeam_get(beam, "steer_deg"), "20");
}

static double meter(const char *name)
{
    double reading;
    assert_int_equal(gjbeam_meter(beam, name, &reading), 0);
    return reading;
}

static void the_loudspeakers_echo_is_removed_and_metered(void **state)
{
    (void)state;
    enum { LATE = 300 };
    static float feed[LATE + 1 + LENGTH];
    struct gj_random random = {2};
    assert_int_equal(gjbeam_load_preset(beam, "music"), 0);
    assert_true(isnan(meter("echo_removed_db")));
    for (int block = 0; block < 8; block++) {
        memmove(feed, feed + LENGTH, (LATE + 1) * sizeof(float));
        float *now = feed + LATE + 1;
        for (size_t i = 0; i < LENGTH; i++)
            now[i] = (float)(0.2 * gj_random_uniform(&random) - 0.1);
        gjbeam_process_with_speakers(beam, feed, feed + 1, now, NULL, out, LENGTH);
    }
    double energy = 0;
    for (size_t i = 0; i < LENGTH; i++)
        energy += out[i] * out[i];
    assert_at_most(sqrt(energy / LENGTH), 0.01);
    assert_at_least(meter("echo_removed_db"), 10);
    for (size_t i = 0; gjbeam_meter_name(i); i++)
        assert_false(isinf(meter(gjbeam_meter_name(i))));
}

// What a first version wrote for a reversed microphone, as an editor may save it.
static char *reversed_calibration(void)
{
    static char text[1024];
    char zeros[2 * 64 + 1] = "";
    for (size_t i = 0; i < 64; i++)
        memcpy(zeros + 2 * i, " 0", 3);
    snprintf(text, sizeof text,
             "gjbeam-calibration 1\r\nreversed 1\r\ntalker_established 1\r\nspacing_cm 12.5\r\n"
             "leak_re%s\r\nleak_im%s\r\nend",
             zeros, zeros);
    return text;
}

static void a_calibration_holds_from_the_first_frame_and_is_saved_again(void **state)
{
    (void)state;
    assert_int_equal(gjbeam_load_calibration(beam, reversed_calibration()), 0);
    assert_int_equal(gjbeam_load_preset(beam, "music"), 0);
    char *saved = strdup(gjbeam_save_calibration(beam));
    assert_non_null(strstr(saved, "reversed 1\n"));
    assert_non_null(strstr(saved, "spacing_cm 12.5"));
    gjbeam_reset(beam);
    assert_non_null(strstr(gjbeam_save_calibration(beam), "reversed 0\n"));
    assert_int_equal(gjbeam_load_calibration(beam, saved), 0);

    enum { BRIEF = 400 };
    float opposite[BRIEF];
    for (size_t i = 0; i < BRIEF; i++)
        opposite[i] = -front[i];
    gjbeam_process(beam, front, opposite, out, BRIEF);
    double energy = 0;
    for (size_t i = 0; i < BRIEF; i++)
        energy += out[i] * out[i];
    assert_at_least(sqrt(energy / BRIEF), 0.02);
    assert_refused(gjbeam_load_calibration(beam, saved), "before the first");
    free(saved);
}

static void a_damaged_calibration_is_refused(void **state)
{
    (void)state;
    assert_refused(gjbeam_load_calibration(beam, NULL), "not a calibration");
    assert_refused(gjbeam_load_calibration(beam, "gjbeam-calibration 2"), "newer gjbeam");
    char *text = reversed_calibration();
    strstr(text, "12.5")[0] = '9';
    assert_refused(gjbeam_load_calibration(beam, text), "damaged at spacing_cm");
    text = reversed_calibration();
    for (size_t length = strlen(text); length-- > 0;) {
        text[length] = '\0';
        assert_int_not_equal(gjbeam_load_calibration(beam, text), 0);
    }
}

static atomic_bool stopping;
static atomic_uint n_blocks;

static void *keep_playing(void *peak)
{
    for (size_t at = 0; !stopping; at = (at + 50) % LENGTH, n_blocks++) {
        gjbeam_process(beam, front + at, front + LENGTH - 50 - at, out, 50);
        for (size_t i = 0; i < 50; i++)
            if (!(fabsf(out[i]) <= *(float *)peak))
                *(float *)peak = isnan(out[i]) ? INFINITY : fabsf(out[i]);
    }
    return NULL;
}

static void one_thread_may_call_everything_while_another_processes(void **state)
{
    (void)state;
    float peak = 0;
    pthread_t audio;
    set("wanted", "any"); /* the sound is no voice */
    pthread_create(&audio, NULL, keep_playing, &peak);
    for (int i = 0; i < 300 || n_blocks < 300; i++) {
        set("filter", (const char *[]){"fir", "spectral", "sum"}[i % 3]);
        assert_int_equal(gjbeam_set_number(beam, "steer_deg", i % 20), 0);
        assert_between(meter("talker"), 0, 1);
        assert_non_null(gjbeam_save_calibration(beam));
        if (i % 50 == 0)
            gjbeam_reset(beam);
    }
    stopping = true;
    pthread_join(audio, NULL);
    assert_between(peak, 0.01, 1);
}

static int count_threads(void)
{
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    while (readdir(tasks))
        count++;
    closedir(tasks);
    return count;
}

static void a_neighbours_threaded_fftw_starts_no_thread_in_the_audio(void **state)
{
    assert_true(fftwf_init_threads());
    fftwf_plan_with_nthreads(4);
    const int before = count_threads();
    assert_int_equal(create(state), 0);
    play();
    assert_at_most(count_threads(), before);
    assert_int_equal(fftwf_planner_nthreads(), 4);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, create, destroy)

static void an_input_that_is_null_is_not_there(void **state)
{
    (void)state;
    static float swapped[LENGTH];
    set("wanted", "any");
    gjbeam *other = gjbeam_create(RATE);
    gjbeam_set(other, "wanted", "any");
    gjbeam_process(other, front, front, NULL, LENGTH);
    gjbeam_process(other, NULL, front, swapped, LENGTH);
    gjbeam_destroy(other);
    gjbeam_process(beam, front, NULL, out, LENGTH);
    assert_true(out[LENGTH - 1] != 0);
    assert_memory_equal(out, swapped, sizeof out);

    gjbeam_process(beam, NULL, NULL, out, LENGTH);
    assert_near(out[LENGTH - 1], 0, 1e-6);
}

static void the_leveller_is_switched_off_by_the_word(void **state)
{
    (void)state;
    set("level_lufs", "-20 LUFS");
    set("level_lufs", " Off");
    assert_string_equal(gjbeam_get(beam, "level_lufs"), "0");
    assert_int_not_equal(gjbeam_set(beam, "level_lufs", "on"), 0);
}

static void an_array_is_described_and_heard(void **state)
{
    (void)state;
    assert_null(gjbeam_create_array(RATE, "ring:9:10"));
    assert_non_null(strstr(gjbeam_error(NULL), "8"));
    assert_int_not_equal(gjbeam_set(beam, "steer_deg", "150"), 0);
    assert_int_equal(gjbeam_first_channel(beam, 2), 0);
    gjbeam_destroy(beam);

    beam = gjbeam_create_array(RATE, "respeaker-usb");
    assert_int_equal(gjbeam_microphones(beam), 4);
    assert_int_equal(gjbeam_first_channel(beam, 6), 1);
    assert_int_equal(gjbeam_first_channel(beam, 3), -1);
    set("steer_deg", "150");
    set("wanted", "any");
    gjbeam_process_array(beam, (const float *[]){front, front, front, front}, NULL, out, LENGTH);
    assert_true(out[LENGTH - 1] != 0);
    set("filter", "sum");
    gjbeam_process_array(beam, (const float *[]){front, front, front, NULL}, NULL, out, LENGTH);
    assert_true(out[LENGTH - 1] != 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rate_out_of_range_is_refused),
        TEST(early_values_hold_from_the_first_frame_with_the_stated_delay),
        TEST(the_newest_value_wins_while_the_audio_is_stopped),
        TEST(an_input_that_is_null_is_not_there),
        TEST(the_leveller_is_switched_off_by_the_word),
        TEST(an_array_is_described_and_heard),
        TEST(a_refusal_says_why_and_changes_nothing),
        TEST(every_filter_describes_its_parameters),
        TEST(presets_load_and_keep_the_placement),
        TEST(the_loudspeakers_echo_is_removed_and_metered),
        TEST(a_calibration_holds_from_the_first_frame_and_is_saved_again),
        TEST(a_damaged_calibration_is_refused),
        TEST(one_thread_may_call_everything_while_another_processes),
        cmocka_unit_test_teardown(a_neighbours_threaded_fftw_starts_no_thread_in_the_audio,
                                  destroy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
