#include "daemon/audio/strain.h"
#include "tests/support/check.h"

// After how many seconds like this one it is too much, or 0 if not within a minute.
static int seconds_until_strained(double late_s, double busy_s, double cpu_s, int calm_every)
{
    struct strain strain = {0};
    struct strain_totals totals = {0};
    for (int second = 1; second <= 60; second++) {
        const bool calm = calm_every && second % calm_every == 0;
        totals.audio_s += 1;
        totals.late_s += calm ? 0 : late_s;
        totals.busy_s += calm ? 0.1 : busy_s;
        totals.cpu_s += calm ? 0.1 : cpu_s;
        if (strain_update(&strain, &totals))
            return second;
    }
    return 0;
}

static void a_high_load_is_too_much_and_so_are_bursts_that_overrun(void **state)
{
    (void)state;
    assert_int_equal(seconds_until_strained(0, 0.85, 0.86, 0), 3);
    assert_int_equal(seconds_until_strained(0.17, 0.3, 0.33, 0), 3);
    assert_int_equal(seconds_until_strained(0.01, 0.7, 0.72, 0), 0);
}

static void other_programs_and_passing_peaks_are_not(void **state)
{
    (void)state;
    assert_int_equal(seconds_until_strained(0.5, 0.95, 0.2, 0), 0);
    assert_int_equal(seconds_until_strained(0.5, 0.95, 0.95, 3), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_high_load_is_too_much_and_so_are_bursts_that_overrun),
        cmocka_unit_test(other_programs_and_passing_peaks_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
