// The parts of the scene cafe.wav are cafe-talker.wav and cafe-noise.wav.
#pragma once

#include "dsp/base/error.h"

#include <limits.h>

enum { PART_TALKER, PART_NOISE, N_PARTS };

bool name_scene_parts(const char *mixture, char parts[N_PARTS][PATH_MAX], struct gj_error *error);
