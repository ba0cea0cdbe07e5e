// The one table of parameters. The library, the plug-ins, OSC, JSON, presets, the page and the
// reference page all derive from it. Ranges and defaults of the per-filter ones come from struct
// gj_filter.
#pragma once

#include "dsp/filters/filter.h"

#include <stdint.h>

enum gj_parameter_type { GJ_NUMBER, GJ_INTEGER, GJ_SWITCH, GJ_CHOICE, GJ_TEXT };

// How a fader's travel maps to the range.
enum gj_scale {
    GJ_SCALE_LINEAR,
    GJ_SCALE_LOG,    // where the range starts at 0, the lowest position stands for 0
    GJ_SCALE_MEMORY, // the logarithm of the memory time, with endless at the top
};

enum gj_parameter_flag {
    GJ_PARAMETER_ADVANCED = 1 << 0,      // left off the page's first screen
    GJ_PARAMETER_NOT_IN_PRESET = 1 << 1, // a preset must not make the output louder
    GJ_PARAMETER_PLACEMENT =
        1 << 2, // describes the set-up; built-in presets keep it unless they name it
    GJ_PARAMETER_EVERY_FILTER = 1 << 3,  // stored even by a filter that has no use for it
    GJ_PARAMETER_OFF_ELSEWHERE = 1 << 4, // a filter without it still accepts "off"
    GJ_PARAMETER_NAMES_FILE = 1 << 5,    // out of OSC's reach
    GJ_PARAMETER_ZERO_IS_OFF = 1 << 6,   // outside its range, and at the foot of its fader
    GJ_PARAMETER_GOES_ROUND = 1 << 7,    // an angle, which reaches twice as far on a round array
};

struct gj_parameter {
    const char *name;
    const char *label; // for the page
    const char *unit;  // or NULL
    const char *help;
    enum gj_parameter_type type;
    enum gj_scale scale;
    unsigned flags;
    unsigned tunable;           // its gj_tunable bit; 0 for a global parameter
    size_t offset;              // in struct gj_tuning, or for a global one in struct gj_settings
    double least, most;         // of a global number
    const char *const *choices; // ends with NULL
};

// The first rows, which other code needs by name.
enum { GJ_PARAMETER_FILTER, GJ_PARAMETER_LAMBDA, GJ_PARAMETER_MEMORY };

extern const struct gj_parameter gj_parameters[];
extern const size_t gj_parameter_count;

enum { GJ_MAX_PARAMETERS = 64 };

// A set of parameters: bit n stands for row n.
typedef uint64_t gj_parameter_set;
#define GJ_ALL_PARAMETERS UINT64_MAX

// In any letter case. NULL, with a suggestion, if there is none of that name.
const struct gj_parameter *gj_parameter_find(const char *name, struct gj_error *error);

gj_parameter_set gj_parameters_flagged(enum gj_parameter_flag flag);

// Whether the filter keeps a value for it. True of every global parameter.
bool gj_parameter_applies(const struct gj_parameter *parameter, const struct gj_filter *filter);

// The same, and if not, says to which filters it does apply.
bool gj_parameter_check_applies(const struct gj_parameter *parameter,
                                const struct gj_filter *filter, struct gj_error *error);

// Whether it has an effect under these settings.
bool gj_parameter_active(const struct gj_parameter *parameter, const struct gj_settings *settings);

// The name of a choice, counted from 0; NULL past the last.
const char *gj_parameter_choice(const struct gj_parameter *parameter, int index);

bool gj_parameter_allows_choice(const struct gj_parameter *parameter,
                                const struct gj_filter *filter, int index);

static inline bool gj_parameter_is_numeric(const struct gj_parameter *parameter)
{
    return parameter->type == GJ_NUMBER || parameter->type == GJ_INTEGER;
}

static inline gj_parameter_set gj_parameter_bit(const struct gj_parameter *parameter)
{
    return (gj_parameter_set)1 << (parameter - gj_parameters);
}
