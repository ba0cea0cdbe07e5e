// The configuration file: the long options as `key = value` lines.
#pragma once

#include "daemon/config/options.h"

// Sets options from a file's contents. `path` is for messages, and relative paths start from its
// folder. After a failure, which names the line, the options are partly set.
bool config_parse(const char *text, size_t size, const char *path, struct options *options,
                  struct gj_error *error);

bool config_read(const char *path, struct options *options, struct gj_error *error);
