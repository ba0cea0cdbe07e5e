// Tells when the engine is too much for this processor, as against being held up by other programs.
#pragma once

#include <stdbool.h>

// Totals in seconds, since the pipeline was built or the audio thread began.
struct strain_totals {
    double audio_s;
    double late_s; // of that audio, in callbacks that took all of their period
    double busy_s; // in the callback, by the clock on the wall
    double cpu_s;  // of the audio thread
};

// Starts zeroed.
struct strain {
    struct strain_totals seen;
    double lasted_s;
};

// Call about once a second. True once it has been too much for a few seconds on end.
bool strain_update(struct strain *strain, const struct strain_totals *totals);
