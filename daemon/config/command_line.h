#pragma once

#include "daemon/config/options.h"

// The defaults, then the configuration file, then the arguments. Call it again to read the file
// again. With --help or --version, it reads no file. One thread at a time.
bool command_line_read(char *const *argv, struct options *options, struct gj_error *error);

void command_line_print_help(void);
