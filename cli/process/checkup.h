// The daemon's checks on the sound, run along a file. Each is printed once, on standard error.
#pragma once

#include "dsp/base/buffers.h"
#include "lab/measure/diagnosis.h"

#include <stddef.h>

// Set the first members, and leave the rest zeroed.
struct checkup {
    const char *name; // the input's
    int rate, n_microphones;
    bool limited; // the output goes through the limiter

    size_t n_frames;
    float in_peak[GJ_MOST_MICROPHONES], out_peak;
    struct sighting {
        struct gj_finding finding;
        size_t first_frame;
        double n_frames;
        bool printed;
    } sightings[3 * GJ_MOST_FINDINGS];
    int n_sightings;
};

// For each block, once the engine has run.
void checkup_take(struct checkup *checkup, const struct gj_buffers *buffers, size_t n_frames,
                  const struct gj_report *report);

// Prints what stands at the end. False if sound went in and none came out.
bool checkup_finish(struct checkup *checkup, const struct gj_report *report);

// A line in the same form. The text is a sentence with no full stop.
__attribute__((format(printf, 4, 5))) void checkup_say(const struct checkup *checkup,
                                                       enum gj_severity severity, const char *id,
                                                       const char *format, ...);
