// Lists of JACK ports as people type them.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>

// Appends the names in "CLIENT:PORT, CLIENT:PORT" to an array. A name may itself hold commas.
bool gj_port_names_split(json_t *names, const char *text, struct gj_error *error);
