// A command of the gjbeam program is one struct command, and one row in the table in main.c.
#pragma once

#include "dsp/base/error.h"

// Exit codes.
enum status {
    STATUS_OK = 0,
    STATUS_FAILED = 1,      // the work could not be done: a bad file, a full disk
    STATUS_USAGE = 2,       // the request is wrong: an unknown option or name, a value out of range
    STATUS_UNREACHABLE = 3, // no daemon answers
    STATUS_DENIED = 4,      // the token is unreadable or was refused
};

// One run of a command.
struct call {
    const struct command *command;
    int argc;
    char **argv;

    // Filled in by parse_options.
    const char *state_dir; // --state-dir, which every command takes; NULL if not given
    char **operands;
    int n_operands;

    struct gj_error error; // printed, unless empty, if the command does not return STATUS_OK
};

enum { ANY_NUMBER = -1 };

struct command {
    const char *name;
    const char *summary;  // a phrase, for the list of commands
    const char *operands; // as shown in the help, such as "IN OUT"; NULL for none
    int least_operands;
    int most_operands;       // or ANY_NUMBER
    const char *description; // whole lines, of at most 80 columns
    const char *examples;    // likewise
    enum status (*run)(struct call *call);
};
