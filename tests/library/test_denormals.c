#include "dsp/base/denormals.h"
#include "tests/support/check.h"

#include <float.h>

static float half_of_the_least_normal(void)
{
    volatile float least = FLT_MIN, half = least / 2;
    return half;
}

static void they_are_zero_until_the_mode_is_restored(void **state)
{
    (void)state;
    const uint64_t mode = gj_denormals_flush();
    const float flushed = half_of_the_least_normal();
    gj_denormals_restore(mode);
    assert_true(flushed == 0);
    assert_true(half_of_the_least_normal() > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_are_zero_until_the_mode_is_restored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
