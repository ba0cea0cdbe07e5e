// The daemon's checks on the sound, run along a file. Each is printed once, on standard error.
#pragma once

#include "lab/measure/diagnosis.h"

#include <stddef.h>

// Set the first members, and leave the rest zeroed.
struct checkup {
    const char *name; // the input's
    int rate;
    bool limited; // the output goes through the limiter

    size_t n_frames;
    float in_peak[2], out_peak;
    bool clipped[2];
    struct sighting {
        struct gj_finding finding;
        size_t first_frame;
        double n_frames;
        bool printed;
    } sightings[2 * GJ_MOST_FINDINGS];
    int n_sightings;
};

// For each block: before the engine, and after it.
void checkup_take_input(struct checkup *checkup, const float *const in[2], size_t n_frames);
void checkup_take_output(struct checkup *checkup, const float *out, size_t n_frames,
                         const struct gj_report *report);

// Prints what stands at the end. False if sound went in and none came out.
bool checkup_finish(struct checkup *checkup, const struct gj_report *report);

// A line in the same form. The text is a sentence with no full stop.
__attribute__((format(printf, 4, 5))) void checkup_say(const struct checkup *checkup,
                                                       enum gj_severity severity, const char *id,
                                                       const char *format, ...);
