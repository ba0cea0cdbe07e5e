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
    "\n"
    "These names are the same in `--set NAME=VALUE`, `gjbeam set`, presets, the\n"
    "[library](library.md) and both [protocols](protocol.md). A value out of range is refused,\n"
    "never clamped.\n"
    "\n"
    "Names and choices may be in any letter case, and a switch may be on, off, true, false, yes,\n"
    "no, 1 or 0. A number may have its unit or a related one: `2 min`, `85 mm`, `-3 dB`. `lambda`\n"
    "may be typed as a time, with `0` or `endless` for 1. A decimal comma is understood where it\n"
    "cannot be a thousands mark: `0,5` is a half, `1,000` taps are a thousand, and `1,500 ms` is\n"
    "refused.\n"
    "\n"
    "Later wins: the defaults, the saved state, `--preset`, `--set`.\n";

static const char per_filter_introduction[] =
    "Each filter remembers its own values and has its own ranges. A name addresses the running\n"
    "filter, or the one chosen in the same request; `FILTER.NAME`, as in `fir.taps`, addresses "
    "any.\n"
    "A change to `lambda`, `memory_ms` or `mu` keeps the weights, and any other starts the filter\n"
    "afresh.\n"
    "\n"
    "`lambda` is stored as `memory_ms`, so the time is what outlasts a change of rate. Its "
    "figures\n"
    "below are for a sample rate of 48 kHz. A `lambda` beyond the longest memory counts as 1.\n";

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

// Leaves the row open.
static void print_row(const struct gj_parameter *parameter, const struct gj_values *values)
{
    json_t *entry = gj_describe_parameter(parameter, values, RATE, NULL);
    printf("| `%s` | ", parameter->name);
    print_range(parameter, entry);
    fputs(" | ", stdout);
    print_value(json_object_get(entry, "default"));
    fputs(" |", stdout);
    json_decref(entry);
}

static void print_globals(void)
{
    const struct gj_values values = gj_values_default();
    puts("## Global\n\n| Name | Range | Default | Meaning |\n| --- | --- | --- | --- |");
    for (size_t i = 0; i < gj_parameter_count; i++) {
        if (gj_parameters[i].tunable)
            continue;
        print_row(&gj_parameters[i], &values);
        printf(" %s |\n", gj_parameters[i].help);
    }
}

static void print_filter(size_t index)
{
    struct gj_values values = gj_values_default();
    const struct gj_filter *filter = values.globals.filter = gj_filters[index];
    printf("\n### %s\n\n%s Its index is %zu.\n", filter->name, filter->summary, index);
    if (filter->tunables)
        puts("\n| Name | Range | Default |\n| --- | --- | --- |");
    for (size_t i = 0; i < gj_parameter_count; i++) {
        if (!(gj_parameters[i].tunable & filter->tunables))
            continue;
        print_row(&gj_parameters[i], &values);
        putchar('\n');
    }
}

static void print_per_filter(void)
{
    printf("\n## Per filter\n\n%s\n| Name | Meaning |\n| --- | --- |\n", per_filter_introduction);
    for (size_t i = 0; i < gj_parameter_count; i++)
        if (gj_parameters[i].tunable)
            printf("| `%s` | %s |\n", gj_parameters[i].name, gj_parameters[i].help);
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
         "No preset changes `mute`, `bypass`, `gain_db` or `enhancer`. A built-in one changes the "
         "beam,\n"
         "`spacing_cm` or `feedback` only as it says below. `textbook` also runs every filter at "
         "`rate`\n"
         "native with no `preemphasis`, and leaves all else alone. The rest start from the "
         "defaults.\n\n"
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
