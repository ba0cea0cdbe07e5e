// Draws the polar patterns of `gjbeam pattern`.
#pragma once

#include "dsp/base/error.h"
#include "lab/measure/line_array.h"

enum { DELAY_AND_SUM, MOST_LIKELY, N_KINDS };

// One panel for each of `count` frequencies.
bool polar_save(const char *title, const struct gj_beam (*beams)[N_KINDS], int count,
                const char *path, struct gj_error *error);
