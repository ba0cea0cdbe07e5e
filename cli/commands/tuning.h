// From --preset and --set to what an engine needs.
#pragma once

#include "cli/options.h"
#include "dsp/base/geometry.h"
#include "dsp/filters/adapter/weights.h"

#include <limits.h>

struct tuning_request {
    const char *preset; // a name or a file; NULL for none
    struct text_list assignments;
    const char *state_dir;              // NULL for the daemon's usual one
    const struct gj_geometry *geometry; // NULL for a pair
    bool can_wait; // so the delay is the longest, unless the preset or a setting gives one
};

// Rows for a command's table of options.
#define PRESET_OPTION(request) \
    { \
        "preset", "NAME", \
            "start from a built-in or saved preset, or from an exported preset file", \
            .text = &(request)->preset \
    }
#define SET_OPTION(request) \
    { \
        "set", "NAME=VALUE", "set a parameter, after the preset; may be repeated", \
            .list = &(request)->assignments \
    }

struct tuning {
    struct gj_settings settings;
    struct gj_weights *weights; // or NULL
};

// `weights=NAME` is a set in the state folder, and `weights=PATH` one anywhere. It brings its
// filter and its shape with it. Free the tuning after a failure too.
bool tuning_resolve(struct tuning *tuning, const struct tuning_request *request, double rate,
                    struct gj_error *error);

void tuning_free(struct tuning *tuning);

// Where a trained set is, or is to be. A name with a slash or the ending .json is a path already.
bool find_weights(const char *name, const char *state_dir, char path[PATH_MAX],
                  struct gj_error *error);
