// Presets are named changes (see values.h). Any thread.
//
// The user's own are kept in one JSON object, {NAME: CHANGE, ...}, called `saved` below; NULL
// stands for none. No preset holds mute, bypass or gain_db, nor a freeze unless it has trained
// weights to keep.
//
// A later release may build in a preset under a name that the user has taken. The user's own keeps
// the name, and the built-in one is then listed as "NAME (built-in)", to which it always answers.
#pragma once

#include "protocol/control/values.h"

enum {
    GJ_MAX_PRESETS = 64,
    GJ_PRESET_NAME_LETTERS = 64,
    GJ_PRESET_NAME_SIZE = 4 * GJ_PRESET_NAME_LETTERS + 1,
    GJ_MAX_PRESET_FILE_BYTES = 32768,
};

// Trims a name and checks it.
bool gj_preset_name(char clean[GJ_PRESET_NAME_SIZE], const char *name, struct gj_error *error);

// {"name", "builtin", "summary"} as in the list, to be released, or NULL if there is none.
json_t *gj_presets_entry(const json_t *saved, const char *name);

// Whether loading it would change nothing that is heard.
bool gj_preset_fits(const json_t *saved, const char *name, const struct gj_values *values,
                    double rate);

// The change of that name, in any letter case, to be released. NULL, with a suggestion, if there
// is none.
json_t *gj_preset_find(const json_t *saved, const char *name, struct gj_error *error);

// Finds the preset and applies it, wholly or not at all.
bool gj_preset_load(struct gj_values *values, const json_t *saved, const char *name, double rate,
                    struct gj_error *error);

// [{"name", "builtin", "summary"}, ...]
json_t *gj_presets_list(const json_t *saved);

// The change that restores these values.
json_t *gj_preset_capture(const struct gj_values *values);

// A new `saved` that has `change` under `name`, or lacks `name` if `change` is NULL.
json_t *gj_presets_edit(const json_t *saved, const char *name, json_t *change,
                        struct gj_error *error);

// Whether `saved`, as read from a disk, holds only good names and valid changes.
bool gj_presets_check(const json_t *saved, struct gj_error *error);

// The text of a versioned preset file, to be freed.
char *gj_preset_export(const char *name, const json_t *change);

// Reads and checks a preset file, and returns its change. `name` is empty if the file has none.
json_t *gj_preset_import(const char *text, size_t size, double rate, char name[GJ_PRESET_NAME_SIZE],
                         struct gj_error *error);
