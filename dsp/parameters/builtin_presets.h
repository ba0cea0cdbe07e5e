// The presets that every program has. Any thread.
#pragma once

#include "dsp/parameters/value_set.h"

struct gj_builtin_preset {
    const char *name;
    const char *summary;
    bool from_defaults; // or else it leaves alone what it does not name
    // A per-filter value is given to every filter that has it.
    struct {
        const char *name;
        double number;
    } values[8];
};

extern const struct gj_builtin_preset gj_builtin_presets[];
extern const size_t gj_builtin_preset_count;

// In any letter case. NULL if there is none of that name.
const struct gj_builtin_preset *gj_builtin_preset_find(const char *name);

// Whether it has a value for this parameter of the filter at that place in gj_filters.
bool gj_builtin_preset_sets(const struct gj_builtin_preset *preset,
                            const struct gj_parameter *parameter, size_t filter);

void gj_builtin_preset_apply(const struct gj_builtin_preset *preset, struct gj_values *values);
