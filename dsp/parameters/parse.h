// Reading what people type: stray spaces, either decimal mark, and near misses. Any thread.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Copies `text` without the white space around it. False if that does not fit.
bool gj_text_trim(char *trimmed, size_t size, const char *text);

// A finite decimal number. "0,5" and "0,999" are understood; "1,000" could
// be one or a thousand, and is not.
bool gj_text_number(const char *text, double *number);

// With a decimal point, whatever the locale.
void gj_text_write_number(char *text, size_t size, double number, int digits);

enum { GJ_UNIT_SIZE = 16 };

// A number and the unit that may follow it, as in "2 min". Where only a `whole` number makes sense,
// "1,000" is a thousand.
bool gj_text_quantity(const char *text, bool whole, double *number, char unit[GJ_UNIT_SIZE]);

// on, off, true, false, yes, no, 1 or 0, in any letter case.
bool gj_text_switch(const char *text, bool *on);

// Whether `text` is UTF-8 with no control characters, and so fit to show and to log.
bool gj_text_printable(const char *text);

// Adds an item to a list such as "a, b, c" that is being built in `list`.
void gj_text_list(char *list, size_t size, const char *item);

// Finds the known name that a mistyped one was meant to be:
//
//     struct gj_suggestion suggestion = {.typed = name};
//     for (...)
//         gj_suggestion_offer(&suggestion, known[i]);
//     gj_fail(error, "unknown thing '%s'%s", name, suggestion.hint);
struct gj_suggestion {
    const char *typed;
    size_t distance;
    char hint[112]; // "; did you mean 'NAME'?", or empty while no name is close
};

void gj_suggestion_offer(struct gj_suggestion *suggestion, const char *known);
