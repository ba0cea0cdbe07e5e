#include "dsp/parameters/decode.h"

#include "dsp/parameters/parse.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

// The lowest lambda is no round number, so one that was copied from a message or came as a float
// may fall this far short of it.
#define LAMBDA_SLACK 1e-6

// A given value, as a refusal shows it.
struct shown {
    char text[80];
};

// Other units in which a parameter may be typed, each spelling between spaces.
static const struct {
    const char *typed, *unit;
    double factor;
} conversions[] = {
    {" s sec secs second seconds ", "ms", 1000},
    {" min mins minute minutes ", "ms", 60000},
    {" msec millisecond milliseconds ", "ms", 1},
    {" mm millimetre millimetres millimeter millimeters ", "cm", 0.1},
    {" centimetre centimetres centimeter centimeters ", "cm", 1},
    {" m metre metres meter meters ", "cm", 100},
    {" in inch inches ", "cm", 2.54},
    {" deg degree degrees ", "°", 1},
    {" decibel decibels ", "dB", 1},
};

static struct shown show(const struct gj_given *given)
{
    struct shown shown;
    if (given->kind == GJ_GIVEN_TEXT)
        snprintf(shown.text, sizeof shown.text, "'%.64s'", given->text);
    else if (given->kind == GJ_GIVEN_OTHER)
        snprintf(shown.text, sizeof shown.text, "%s", given->text);
    else if (given->kind == GJ_GIVEN_SWITCH)
        snprintf(shown.text, sizeof shown.text, "%s", given->number != 0 ? "true" : "false");
    else
        snprintf(shown.text, sizeof shown.text, "%.10g", given->number);
    return shown;
}

static bool is_memory(const struct gj_parameter *parameter)
{
    return parameter == &gj_parameters[GJ_PARAMETER_MEMORY];
}

static bool says_endless(const char *text)
{
    char word[16];
    return gj_text_trim(word, sizeof word, text) &&
           (strcasecmp(word, "endless") == 0 || strcasecmp(word, "inf") == 0 ||
            strcmp(word, "∞") == 0);
}

static bool convert(const struct gj_parameter *parameter, const char *typed, double *number)
{
    // A count has its own name for a unit: "128 taps".
    const char *unit = parameter->unit ? parameter->unit : parameter->name;
    if (!*typed || strcasecmp(typed, unit) == 0)
        return true;
    char spaced[GJ_UNIT_SIZE + 2];
    snprintf(spaced, sizeof spaced, " %s ", typed);
    for (size_t i = 0; i < sizeof conversions / sizeof conversions[0]; i++) {
        if (!strchr(typed, ' ') && strcasestr(conversions[i].typed, spaced) &&
            strcmp(unit, conversions[i].unit) == 0) {
            *number *= conversions[i].factor;
            return true;
        }
    }
    return false;
}

static bool read_number(const struct gj_parameter *parameter, const struct gj_given *given,
                        double *number)
{
    if (given->kind != GJ_GIVEN_TEXT) {
        *number = given->number;
        return given->kind == GJ_GIVEN_NUMBER;
    }
    if (is_memory(parameter) && says_endless(given->text)) {
        *number = 0;
        return true;
    }
    bool on;
    if (parameter->flags & GJ_PARAMETER_ZERO_IS_OFF && gj_text_switch(given->text, &on) && !on) {
        *number = 0;
        return true;
    }
    char unit[GJ_UNIT_SIZE];
    return gj_text_quantity(given->text, parameter->type != GJ_NUMBER, number, unit) &&
           convert(parameter, unit, number);
}

bool gj_given_is_time(const struct gj_given *given)
{
    double number;
    char unit[GJ_UNIT_SIZE];
    return given->kind == GJ_GIVEN_TEXT &&
           (says_endless(given->text) ||
            (gj_text_quantity(given->text, true, &number, unit) && (number == 0 || unit[0])));
}

static bool decode_switch(const struct gj_parameter *parameter, const struct gj_given *given,
                          double *number, struct gj_error *error)
{
    bool on = given->number != 0;
    if (given->kind == GJ_GIVEN_SWITCH ||
        (given->kind == GJ_GIVEN_TEXT && gj_text_switch(given->text, &on))) {
        *number = on;
        return true;
    }
    if (read_number(parameter, given, number) && (*number == 0 || *number == 1))
        return true;
    return gj_fail(error, "%s must be on or off (true or false, 1 or 0), not %s", parameter->name,
                   show(given).text);
}

static bool decode_choice(const struct gj_parameter *parameter, const struct gj_filter *filter,
                          const struct gj_given *given, double *number, struct gj_error *error)
{
    char word[64] = "";
    if (given->kind == GJ_GIVEN_TEXT)
        gj_text_trim(word, sizeof word, given->text);
    double index;
    if (read_number(parameter, given, &index))
        snprintf(word, sizeof word, "%.10g", index); // some choices, such as 16000, are numbers
    else
        index = -1;

    struct gj_suggestion suggestion = {.typed = word};
    char allowed[256] = "";
    const char *name;
    for (int i = 0; (name = gj_parameter_choice(parameter, i)); i++) {
        if (!gj_parameter_allows_choice(parameter, filter, i))
            continue;
        if (i == index || strcasecmp(name, word) == 0) {
            *number = i;
            return true;
        }
        gj_text_list(allowed, sizeof allowed, name);
        gj_suggestion_offer(&suggestion, name);
    }
    return gj_fail(error, "%s must be one of %s, not %s%s", parameter->name, allowed,
                   show(given).text, suggestion.hint);
}

static bool decode_fader(const struct gj_range *range, const struct gj_given *given, double *number,
                         struct gj_error *error)
{
    if (!(given->number >= 0 && given->number <= 1))
        return gj_fail(error, "the fader of %s must be from 0 to 1, not %s", range->parameter->name,
                       show(given).text);
    *number = gj_range_value_at(range, given->number);
    return true;
}

static bool decode_in_range(const struct gj_range *range, const struct gj_filter *filter,
                            const struct gj_given *given, double *number, struct gj_error *error)
{
    const struct gj_parameter *parameter = range->parameter;
    const bool whole = parameter->type == GJ_INTEGER;
    const char *zero = is_memory(parameter)                          ? ", or 0 for endless"
                       : parameter->flags & GJ_PARAMETER_ZERO_IS_OFF ? ", or 0 for off"
                                                                     : "";
    const bool is_lambda = parameter == &gj_parameters[GJ_PARAMETER_LAMBDA];
    const double slack = is_lambda ? LAMBDA_SLACK : 0;
    const bool is_number = read_number(parameter, given, number);
    if (is_number && (!whole || *number == round(*number)) &&
        ((*number >= range->least - slack && *number <= range->most) || (*zero && *number == 0)))
        return true;

    if (!is_number && given->kind == GJ_GIVEN_TEXT && strchr(given->text, ','))
        return gj_fail(error, "%s cannot be %s: use a decimal point, and no thousands mark",
                       parameter->name, show(given).text);
    return gj_fail(error, "%s must be %sfrom %g to %g%s%s%s, not %s%s", parameter->name,
                   whole ? "a whole number " : "", range->least, range->most, zero,
                   parameter->tunable ? " for " : "", parameter->tunable ? filter->name : "",
                   show(given).text, is_lambda ? "; a time needs its unit, as in '8 s'" : "");
}

bool gj_decode_number(const struct gj_parameter *parameter, const struct gj_filter *filter,
                      double filter_rate, bool round, const struct gj_given *given, double *number,
                      struct gj_error *error)
{
    if (parameter->type == GJ_SWITCH)
        return decode_switch(parameter, given, number, error);
    if (parameter->type == GJ_CHOICE)
        return decode_choice(parameter, filter, given, number, error);
    const struct gj_range range = gj_range_of(parameter, filter, filter_rate, round);
    if (given->kind == GJ_GIVEN_FADER)
        return decode_fader(&range, given, number, error);
    return decode_in_range(&range, filter, given, number, error);
}

bool gj_decode_text(const struct gj_parameter *parameter, const struct gj_given *given,
                    char text[GJ_NAME_SIZE], struct gj_error *error)
{
    if (given->kind == GJ_GIVEN_TEXT && gj_text_trim(text, GJ_NAME_SIZE, given->text) &&
        gj_text_printable(text))
        return true;
    return gj_fail(error, "%s must be a name of up to %d bytes, with no control characters",
                   parameter->name, GJ_NAME_SIZE - 1);
}
