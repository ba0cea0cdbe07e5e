// Times gjbeam. A `tuning` is words such as "textbook filter=fir taps=32": built-in presets and
// assignments, applied to the defaults.
#pragma once

#include "dsp/base/geometry.h"
#include "dsp/base/settings.h"
#include "tests/echo/call.h"

#include <stddef.h>

struct sound {
    int rate;
    size_t n_frames;
    float *in[GJ_MOST_MICROPHONES];
    const float *feeds[2]; // or NULL
    const char *array;
};

// The demo's scene: a talker and a moving rival in a room. `array` is NULL for the pair.
struct sound sound_create(int rate, double seconds, const char *array);

void sound_free(struct sound *sound);

struct gj_settings settings_from(const char *tuning, int rate);

// CPU seconds for the whole sound, through the engine.
double time_engine(const struct sound *sound, const char *tuning, size_t period, bool meters);

// CPU seconds for the whole call, through the echo stage alone.
double time_echo_stage(const struct call *call, size_t period);

// CPU seconds of the whole program `gjbeam process`, from file to file.
double time_program(const struct sound *sound, const char *tuning);

// The 99.9th percentile of a callback's CPU seconds. With `other`, the engine switches between the
// two tunings four times a second, and only the tenth of a second after each switch counts.
double time_worst_callback(const struct sound *sound, const char *tuning, const char *other,
                           size_t period);
