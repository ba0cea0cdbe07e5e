// The text of --help.
#pragma once

#include "cli/options.h"

#include <stdio.h>

// `commands` ends with NULL.
void print_program_help(FILE *stream, const struct command *const *commands);

void print_command_help(const struct command *command, const struct option_spec *options);
