// JSON in tests, written with ' in place of " so that it can be read.
#pragma once

#include "tests/support/check.h"

#include <jansson.h>

// Valid until the next call.
const char *with_quotes(const char *text);

// These values last until release_json.
json_t *json(const char *text);
json_t *keep_json(json_t *value);

// A cmocka teardown.
int release_json(void **state);

// An expected object may leave members out; all else must be equal.
void check_json(const json_t *actual, const char *expected, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#define assert_json(actual, expected) check_json((actual), (expected), __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)
