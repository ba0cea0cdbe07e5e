// OSC address patterns: ? * [a-z] [!a-z] {one,two} and //. Any thread.
#pragma once

#include <stdbool.h>

bool gj_osc_is_pattern(const char *address);

// In any letter case, and in time that grows with the product of the two lengths alone. `address`
// has under 64 bytes. A pattern with an open bracket matches nothing.
bool gj_osc_pattern_matches(const char *pattern, const char *address);
