// cmocka, with comparisons that fail on NaN: its own assert_float_equal lets NaN pass.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <math.h>

void check_between(double value, double least, double most, const char *expression,
                   const char *file, int line);

#define assert_between(value, least, most) \
    check_between((value), (least), (most), #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance) \
    assert_between(value, (expected) - (tolerance), (expected) + (tolerance))
#define assert_at_most(value, most) assert_between(value, -INFINITY, most)
#define assert_at_least(value, least) assert_between(value, least, INFINITY)
