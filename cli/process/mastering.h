// The cleaned sound's way into its file: a new rate, and then a loudness, where they are asked for.
#pragma once

#include "cli/files/audio_out.h"
#include "cli/process/resampler.h"

// Set the first members, and leave the rest zeroed.
struct mastering {
    struct audio_out *out;
    int rate;           // of the sound that it takes
    double target_lufs; // 0 for none

    bool is_unmeasured; // after the end: it was too short or too faint to be given a loudness
    struct resampler resampler;
    struct loudness *loudness;
};

// Close it after a failure too.
bool mastering_open(struct mastering *mastering, struct gj_error *error);

bool mastering_write(struct mastering *mastering, const float *samples, size_t count,
                     struct gj_error *error);

// Writes what was held back. A sound that waited for its loudness adds `work` to the progress bar.
bool mastering_finish(struct mastering *mastering, double work, struct gj_error *error);

void mastering_close(struct mastering *mastering);
