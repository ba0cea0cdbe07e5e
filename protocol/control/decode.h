// Reads one parameter's value from whatever JSON a client gave for it, and checks it. Any thread.
#pragma once

#include "protocol/control/range.h"

#include <jansson.h>

// Any type but text. A switch gives 0 or 1, and a choice its index.
bool gj_decode_number(const struct gj_parameter *parameter, const struct gj_filter *filter,
                      double filter_rate, const json_t *given, double *number,
                      struct gj_error *error);

bool gj_decode_text(const struct gj_parameter *parameter, const json_t *given,
                    char text[GJ_NAME_SIZE], struct gj_error *error);
