// With the folder forgotten, `gjbeam process takes/*.wav` names the last take as the output.
#pragma once

#include "cli/files/audio_in.h"

// Fails if `output` may be a recording like `in`, and not an earlier result.
bool check_spares_recording(const char *output, const struct audio_in *in, bool is_raw,
                            struct gj_error *error);
