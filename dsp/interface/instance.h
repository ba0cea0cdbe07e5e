// What stands behind the library's handle.
#pragma once

#include "dsp/gjbeam.h"
#include "dsp/interface/driver.h"
#include "dsp/parameters/arrays.h"
#include "dsp/parameters/value_set.h"

#include <stdatomic.h>

struct gjbeam {
    // Until the audio thread has taken the driver out of `unstarted`, another may take its place.
    struct gj_driver *_Atomic unstarted;
    struct gj_driver *running; // the audio thread's
    atomic_size_t delay;
    struct gj_array array; // never changes; has no microphones for a pair, or for one

    // The other thread's.
    struct gj_driver *driver;
    double rate;
    struct gj_values values;
    struct gj_calibration calibration; // to start from
    struct gj_error error;
    char value_text[32];
    char *calibration_text;
};

// From the project's `true` to the interface's 0.
static inline int gj_instance_status(bool succeeded)
{
    return succeeded ? 0 : -1;
}
