// A failure's cause, in words meant for the user.
#pragma once

#include <stdbool.h>

struct gj_error {
    char text[512];
};

// Writes the cause and returns false, so that a caller can `return gj_fail(...)`.
bool gj_fail(struct gj_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
