#include "dsp/parameters/builtin_presets.h"

#include <string.h>
#include <strings.h>

// Microphones in a line take this as their own widest.
#define ALL_ROUND_DEG 360

// OSC picks a preset by its index too, so new ones go last.
const struct gj_builtin_preset gj_builtin_presets[] = {
    {
        .name = "speech",
        .summary = "The defaults: a clear voice in a room, with little delay.",
        .from_defaults = true,
    },
    {
        .name = "low-delay",
        .summary = "For monitoring and stage use: less delay, and less noise removed.",
        .from_defaults = true,
        .values = {{"delay_ms", 2}},
    },
    {
        .name = "strong",
        .summary = "Cuts the remaining noise deeply, at some cost in naturalness.",
        .from_defaults = true,
        .values = {{"postfilter_db", 60}},
    },
    {
        .name = "calls",
        .summary = "Spends the delay that a call can afford on removing more noise.",
        .from_defaults = true,
        .values = {{"delay_ms", 20}},
    },
    {
        .name = "textbook",
        .summary =
            "Turns off all that the papers lack. With real microphones it cancels the talker.",
        .values = {{"wanted", GJ_WANTED_ANY},
                   {"protect", false},
                   {"condition", false},
                   {"postfilter_db", 0},
                   {"delay_ms", 0},
                   {"rate", GJ_RATE_NATIVE},
                   {"preemphasis", 0}},
    },
    {
        .name = "music",
        .summary = "Keeps every sound from the front, such as an instrument, and not only voices.",
        .from_defaults = true,
        .values = {{"wanted", GJ_WANTED_ANY}, {"postfilter_db", 14}},
    },
    {
        .name = "podcast",
        .summary = "Keeps every voice and levels them, with look-ahead.",
        .from_defaults = true,
        .values = {{"width_deg", ALL_ROUND_DEG}, {"level_lufs", -19}, {"delay_ms", 20}},
    },
    {
        .name = "assistant",
        .summary = "For speech recognition: keeps every voice, levels them, and cuts gently.",
        .from_defaults = true,
        .values = {{"width_deg", ALL_ROUND_DEG},
                   {"level_lufs", -23},
                   {"delay_ms", 20},
                   {"postfilter_db", 15}},
    },
    {
        .name = "stage",
        .summary =
            "For loudspeakers in the same room: cancels the feedback, so that it does not howl.",
        .from_defaults = true,
        .values = {{"feedback", true}},
    },
};

const size_t gj_builtin_preset_count = sizeof gj_builtin_presets / sizeof gj_builtin_presets[0];

const struct gj_builtin_preset *gj_builtin_preset_find(const char *name)
{
    for (size_t i = 0; i < gj_builtin_preset_count; i++)
        if (strcasecmp(gj_builtin_presets[i].name, name) == 0)
            return &gj_builtin_presets[i];
    return NULL;
}

// NULL if the preset does not name it.
static const double *named_value(const struct gj_builtin_preset *preset,
                                 const struct gj_parameter *parameter)
{
    for (size_t i = 0; i < sizeof preset->values / sizeof preset->values[0]; i++)
        if (preset->values[i].name && strcmp(preset->values[i].name, parameter->name) == 0)
            return &preset->values[i].number;
    return NULL;
}

bool gj_builtin_preset_sets(const struct gj_builtin_preset *preset,
                            const struct gj_parameter *parameter, size_t filter)
{
    // memory_ms stands for lambda.
    if (parameter == &gj_parameters[GJ_PARAMETER_LAMBDA] ||
        parameter->flags & GJ_PARAMETER_NOT_IN_PRESET ||
        !gj_parameter_applies(parameter, gj_filters[filter]))
        return false;
    return (preset->from_defaults && !(parameter->flags & GJ_PARAMETER_PLACEMENT)) ||
           named_value(preset, parameter);
}

void gj_builtin_preset_apply(const struct gj_builtin_preset *preset, struct gj_values *values)
{
    const struct gj_values defaults = gj_values_default();
    for (size_t filter = 0; filter < gj_filter_count; filter++) {
        for (size_t i = 0; i < gj_parameter_count; i++) {
            const struct gj_parameter *parameter = &gj_parameters[i];
            if (!gj_builtin_preset_sets(preset, parameter, filter))
                continue;
            const double *named = named_value(preset, parameter);
            if (parameter->type == GJ_TEXT)
                gj_values_store_text(values, parameter, filter,
                                     gj_values_text(&defaults, parameter, filter));
            else
                gj_values_store(values, parameter, filter,
                                named ? *named : gj_values_stored(&defaults, parameter, filter));
        }
    }
}
