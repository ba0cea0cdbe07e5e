// What the libFuzzer targets share. Besides the sanitizers' findings, each checks a property.
#pragma once

#include "protocol/control/values.h"

#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// Whatever values a parser lets through must be good to save, and to load again.
static inline void check_values_reload(const struct gj_values *values)
{
    struct gj_error error;
    struct gj_values reloaded = gj_values_default();
    json_t *saved = gj_values_to_json(values);
    const bool loads = gj_values_apply(&reloaded, saved, 48000, &error);
    json_t *saved_again = gj_values_to_json(&reloaded);
    assert(loads && json_equal(saved, saved_again));
    json_decref(saved);
    json_decref(saved_again);
}

// Hands each part between separators to `take`, in a block of its own so that any overrun shows.
static inline void for_each_part(const uint8_t *data, size_t size, const char *separator,
                                 void (*take)(void *context, const char *part, size_t size),
                                 void *context)
{
    for (size_t at = 0; at < size; at += strlen(separator)) {
        const uint8_t *end = memmem(data + at, size - at, separator, strlen(separator));
        const size_t length = end ? (size_t)(end - data) - at : size - at;
        char *part = malloc(length + !length);
        assert(part);
        take(context, memcpy(part, data + at, length), length);
        free(part);
        at += length;
    }
}
