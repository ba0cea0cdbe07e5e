// Prints docs/parameters.md from the tables. `make parameters-page` writes it.
#include "protocol/control/describe.h"
#include "protocol/control/presets.h"
#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>

#define RATE 48000

static const char introduction[] =
    "# Parameters\n"
    "\n"
    "<!-- Made from the tables by `make parameters-page`. Do not edit. -->\n"
    "These names are the same in every interface. Later wins: the defaults, the saved state, "
    "`--preset`,\n"
    "`--set`. A value out of range is refused, never clamped. Letter case does not matter, a "
    "switch also\n"
    "takes yes, true or 1, and a number may have a unit: `2 min`, `85 mm`. A decimal comma is "
    "understood\n"
    "where it cannot be a thousands mark: `0,5` is a half, and `1,500 ms` is refused.\n";

static const char per_filter_introduction[] =
    "Each filter remembers its own values. A name addresses the running filter, or the one chosen "
    "in the\n"
    "same request; `fir.taps` addresses `fir`. Any change but to `lambda`, `memory_ms` or `mu` "
    "starts the\n"
    "filter afresh. `lambda` is stored as `memory_ms`, so the time outlasts a change of rate. It "
    "may be typed\n"
    "as a time or as `endless`, and its figures below are for 48 kHz.\n";

static void print_value(const json_t *value)
{
    if (json_is_number(value))
        printf("%.7g", json_number_value(value));
    else if (json_is_boolean(value))
        fputs(json_is_true(value) ? "on" : "off", stdout);
    else
        fputs(json_string_length(value) ? json_string_value(value) : "none", stdout);
}

static void print_range(const struct gj_parameter *parameter, const json_t *entry)
{
    if (gj_parameter_is_numeric(parameter)) {
        printf("%.7g to %.7g%s%s", json_number_value(json_object_get(entry, "min")),
               json_number_value(json_object_get(entry, "max")), parameter->unit ? " " : "",
               parameter->unit ? parameter->unit : "");
        return;
    }
    char choices[256] = "";
    size_t i;
    json_t *choice;
    json_array_foreach (json_object_get(entry, "choices"), i, choice)
        gj_text_list(choices, sizeof choices, json_string_value(choice));
    fputs(parameter->type == GJ_CHOICE ? choices
          : parameter->type == GJ_TEXT ? "a name"
                                       : "on, off",
          stdout);
}

// With these three texts before the range, before the default and after it.
static void print_parameter(const struct gj_parameter *parameter, const struct gj_values *values,
                            const char *const marks[3])
{
    json_t *entry = gj_describe_parameter(parameter, values, RATE, NULL);
    printf(" `%s`%s", parameter->name, marks[0]);
    print_range(parameter, entry);
    fputs(marks[1], stdout);
    print_value(json_object_get(entry, "default"));
    fputs(marks[2], stdout);
    json_decref(entry);
}

static void print_globals(void)
{
    const struct gj_values values = gj_values_default();
    puts("## Global\n\n| Name | Range | Default | Meaning |\n| --- | --- | --- | --- |");
    for (size_t i = 0; i < gj_parameter_count; i++) {
        if (gj_parameters[i].tunable)
            continue;
        putchar('|');
        print_parameter(&gj_parameters[i], &values, (const char *[]){" | ", " | ", " |"});
        printf(" %s |\n", gj_parameters[i].help);
    }
}

static void print_filter(size_t index)
{
    struct gj_values values = gj_values_default();
    const struct gj_filter *filter = values.globals.filter = gj_filters[index];
    printf("| %zu `%s` | %s |", index, filter->name, filter->summary);
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (gj_parameters[i].tunable & filter->tunables)
            print_parameter(&gj_parameters[i], &values, (const char *[]){" ", " (", ")."});
    puts(" |");
}

static void print_per_filter(void)
{
    printf("\n## Per filter\n\n%s\n| Name | Meaning |\n| --- | --- |\n", per_filter_introduction);
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (gj_parameters[i].tunable)
            printf("| `%s` | %s |\n", gj_parameters[i].name, gj_parameters[i].help);
    puts("\n| Filter, by index | What it is | Ranges (and defaults) |\n| --- | --- | --- |");
    for (size_t i = 0; i < gj_filter_count; i++)
        print_filter(i);
}

static void print_departures(const char *preset)
{
    struct gj_error error;
    struct gj_values values = gj_values_default();
    gj_preset_load(&values, NULL, preset, RATE, &error);
    json_t *change = gj_values_to_json(&values), *value;
    const char *name, *separator = "";
    json_object_foreach (change, name, value) {
        if (strchr(name, '.'))
            continue;
        printf("%s`%s` ", separator, name);
        print_value(value);
        separator = ", ";
    }
    json_decref(change);
}

static void print_presets(void)
{
    puts("\n## Presets\n\n"
         "No preset changes `mute`, `bypass`, `gain_db` or `enhancer`. Built-in ones start from "
         "the defaults,\n"
         "but leave the beam, `spacing_cm` and `feedback` alone unless named below. `textbook` "
         "changes only\n"
         "what it names, and runs every filter at `rate` native with no `preemphasis`.\n\n"
         "| Name | Purpose | Global values |\n| --- | --- | --- |");
    json_t *presets = gj_presets_list(NULL), *preset;
    size_t i;
    json_array_foreach (presets, i, preset) {
        const char *name = json_string_value(json_object_get(preset, "name"));
        printf("| `%s` | %s | ", name, json_string_value(json_object_get(preset, "summary")));
        print_departures(name);
        puts(" |");
    }
    json_decref(presets);
}

int main(void)
{
    puts(introduction);
    print_globals();
    print_per_filter();
    print_presets();
    return fflush(stdout) != 0;
}
