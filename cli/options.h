// A command's options are one table, which gives both the parsing and the text of --help.
#pragma once

#include "cli/command.h"

enum { MAX_OPTIONS = 40, MAX_REPEATS = 256 };

struct text_list {
    const char *items[MAX_REPEATS];
    int count;
};

// Set one of the pointers. What it points to keeps its value if the option is not given.
struct option_spec {
    const char *name;       // without the dashes
    const char *value_name; // such as "FILE"; NULL for a flag
    const char *help;       // a phrase, wrapped when printed
    bool *flag;
    const char **text;
    struct text_list *list; // may be given several times
    double *number;         // from `least` to `most`
    int *integer;           // likewise, or the index of one of the `choices`
    double least, most;
    const char *const *choices; // ends with NULL
};

// `options` ends with {0}. Options and operands may come in any order, and a negative number is an
// operand. Checks the number of operands. On --help, prints it and exits.
bool parse_options(struct call *call, const struct option_spec *options);

// `what` names the value in the error.
bool parse_number(const char *text, const char *what, double least, double most, double *number,
                  struct gj_error *error);

// Numbers with commas between them. Returns how many, or 0 on failure.
int parse_numbers(const char *text, const char *what, double least, double most, double *numbers,
                  int capacity, struct gj_error *error);

// `choices` ends with NULL. Letter case does not matter.
bool parse_choice(const char *text, const char *what, const char *const *choices, int *index,
                  struct gj_error *error);
