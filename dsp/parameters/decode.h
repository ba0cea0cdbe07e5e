// Reads one parameter's value from whatever was given for it, and checks it. Any thread.
#pragma once

#include "dsp/parameters/range.h"

// A value that has not been checked.
struct gj_given {
    enum {
        GJ_GIVEN_TEXT, // as people type it
        GJ_GIVEN_NUMBER,
        GJ_GIVEN_SWITCH, // `number` is 0 or 1
        GJ_GIVEN_FADER,  // `number` is a position, from 0 to 1
        GJ_GIVEN_OTHER,  // nothing that a parameter takes; `text` says what it is
    } kind;
    const char *text;
    double number;
};

// Any type but text. A switch gives 0 or 1, and a choice its index.
bool gj_decode_number(const struct gj_parameter *parameter, const struct gj_filter *filter,
                      double filter_rate, bool round, const struct gj_given *given, double *number,
                      struct gj_error *error);

bool gj_decode_text(const struct gj_parameter *parameter, const struct gj_given *given,
                    char text[GJ_NAME_SIZE], struct gj_error *error);

// Whether a value for lambda is typed as a time, as in "2 min", "0" or "endless".
bool gj_given_is_time(const struct gj_given *given);
