// A trained set on disk: JSON, with a version. docs/filters.md describes the fields.
#pragma once

#include "dsp/filters/weights.h"

// The set called NAME is the file STATE_DIR/weights/NAME.json.
#define GJ_WEIGHTS_FOLDER "weights"
#define GJ_WEIGHTS_SUFFIX ".json"

enum { GJ_MAX_WEIGHTS_FILE_MEGABYTES = 16 };

// NULL, with the cause, for anything but a whole and valid set. Free it with gj_weights_destroy.
struct gj_weights *gj_weights_load(const char *path, struct gj_error *error);

// Replaces the file whole, or leaves it as it was.
bool gj_weights_save(const struct gj_weights *weights, const char *path, struct gj_error *error);
