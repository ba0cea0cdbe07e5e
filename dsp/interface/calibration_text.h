// The calibration as the library's users store it: a version, then names, each with its numbers.
#pragma once

#include "dsp/analysis/reports/report.h"
#include "dsp/base/error.h"

// To be freed. NULL if out of memory.
char *gj_calibration_to_text(const struct gj_calibration *calibration);

bool gj_calibration_from_text(const char *text, struct gj_calibration *calibration,
                              struct gj_error *error);
