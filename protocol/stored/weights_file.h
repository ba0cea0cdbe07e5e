// A trained set on disk: JSON, with a version. docs/filters.md describes the fields.
#pragma once

#include "dsp/filters/adapter/weights.h"

// The set called NAME is the file STATE_DIR/weights/NAME.json.
#define GJ_WEIGHTS_FOLDER "weights"
#define GJ_WEIGHTS_SUFFIX ".json"

enum { GJ_MAX_WEIGHTS_FILE_MEGABYTES = 16 };

// NULL, with the cause, for anything but a whole and valid set. Free it with gj_weights_destroy.
struct gj_weights *gj_weights_load(const char *path, struct gj_error *error);

// The contents of a set's file, to be freed. NULL, with the cause, on failure.
char *gj_weights_text(const struct gj_weights *weights, struct gj_error *error);
