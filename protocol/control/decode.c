#include "protocol/control/decode.h"

#include "protocol/control/text.h"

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

static struct shown show(const json_t *given)
{
    struct shown shown;
    if (json_is_number(given))
        snprintf(shown.text, sizeof shown.text, "%.10g", json_number_value(given));
    else if (json_is_string(given))
        snprintf(shown.text, sizeof shown.text, "'%.64s'", json_string_value(given));
    else if (json_is_boolean(given))
        snprintf(shown.text, sizeof shown.text, "%s", json_is_true(given) ? "true" : "false");
    else
        snprintf(shown.text, sizeof shown.text, "%s", json_is_null(given) ? "null" : "a list");
    return shown;
}

static bool read_number(const json_t *given, double *number)
{
    if (json_is_string(given))
        return gj_text_number(json_string_value(given), number);
    *number = json_number_value(given);
    return json_is_number(given);
}

static bool decode_switch(const struct gj_parameter *parameter, const json_t *given, double *number,
                          struct gj_error *error)
{
    bool on = json_is_true(given);
    if (json_is_boolean(given) ||
        (json_is_string(given) && gj_text_switch(json_string_value(given), &on))) {
        *number = on;
        return true;
    }
    if (read_number(given, number) && (*number == 0 || *number == 1))
        return true;
    return gj_fail(error, "%s must be on or off (true or false, 1 or 0), not %s", parameter->name,
                   show(given).text);
}

static bool decode_choice(const struct gj_parameter *parameter, const struct gj_filter *filter,
                          const json_t *given, double *number, struct gj_error *error)
{
    char word[64] = "";
    if (json_is_string(given))
        gj_text_trim(word, sizeof word, json_string_value(given));
    double index;
    if (read_number(given, &index))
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

static bool decode_fader(const struct gj_range *range, const json_t *given, double *number,
                         struct gj_error *error)
{
    double position;
    if (json_object_size(given) != 1 || !json_object_get(given, "fader"))
        return gj_fail(error, "%s must be a number or {\"fader\": 0 to 1}", range->parameter->name);
    given = json_object_get(given, "fader");
    if (!read_number(given, &position) || position < 0 || position > 1)
        return gj_fail(error, "the fader of %s must be from 0 to 1, not %s", range->parameter->name,
                       show(given).text);
    *number = gj_range_value_at(range, position);
    return true;
}

static bool decode_in_range(const struct gj_range *range, const struct gj_filter *filter,
                            const json_t *given, double *number, struct gj_error *error)
{
    const struct gj_parameter *parameter = range->parameter;
    const bool whole = parameter->type == GJ_INTEGER;
    const bool may_be_endless = parameter == &gj_parameters[GJ_PARAMETER_MEMORY];
    const double slack = parameter == &gj_parameters[GJ_PARAMETER_LAMBDA] ? LAMBDA_SLACK : 0;
    const bool is_number = read_number(given, number);
    if (is_number && (!whole || *number == round(*number)) &&
        ((*number >= range->least - slack && *number <= range->most) ||
         (may_be_endless && *number == 0)))
        return true;

    const bool has_comma = json_is_string(given) && strchr(json_string_value(given), ',');
    return gj_fail(error, "%s must be %sfrom %g to %g%s%s%s, not %s%s", parameter->name,
                   whole ? "a whole number " : "", range->least, range->most,
                   may_be_endless ? ", or 0 for endless" : "", parameter->tunable ? " for " : "",
                   parameter->tunable ? filter->name : "", show(given).text,
                   has_comma && !is_number ? "; use a decimal point, and no thousands mark" : "");
}

bool gj_decode_number(const struct gj_parameter *parameter, const struct gj_filter *filter,
                      double filter_rate, const json_t *given, double *number,
                      struct gj_error *error)
{
    if (parameter->type == GJ_SWITCH)
        return decode_switch(parameter, given, number, error);
    if (parameter->type == GJ_CHOICE)
        return decode_choice(parameter, filter, given, number, error);
    const struct gj_range range = gj_range_of(parameter, filter, filter_rate);
    if (json_is_object(given))
        return decode_fader(&range, given, number, error);
    return decode_in_range(&range, filter, given, number, error);
}

bool gj_decode_text(const struct gj_parameter *parameter, const json_t *given,
                    char text[GJ_NAME_SIZE], struct gj_error *error)
{
    if (json_is_string(given) && gj_text_trim(text, GJ_NAME_SIZE, json_string_value(given)) &&
        gj_text_printable(text))
        return true;
    return gj_fail(error, "%s must be a name of up to %d bytes, with no control characters",
                   parameter->name, GJ_NAME_SIZE - 1);
}
