// Reads audio files of any format that libsndfile knows, in constant memory.
#pragma once

#include "dsp/base/error.h"

#include <sndfile.h>

struct audio_in {
    const char *name; // for messages
    int rate;
    int n_channels;
    int format;       // libsndfile's
    int64_t n_frames; // 0 if unknown

    SNDFILE *file;
    int descriptor;
    int64_t n_read;
    float *interleaved;
};

// "-" is standard input. Refuses a file that is empty or cut short. Close it after a failure too.
bool audio_in_open(struct audio_in *in, const char *path, struct gj_error *error);

// Likewise, and requires the channels, counted from 0, and a rate that the engine runs at.
bool audio_in_open_pair(struct audio_in *in, const char *path, const int channels[2],
                        struct gj_error *error);

// Reads up to `most` frames of two channels, which may be the same one. Returns how many: fewer
// only at the end, and -1 on failure.
long audio_in_read(struct audio_in *in, const int channels[2], float *const samples[2], size_t most,
                   struct gj_error *error);

void audio_in_close(struct audio_in *in);

// The value of --channels, "A,B" counted from 1, as indices counted from 0.
bool parse_channels(const char *text, int channels[2], struct gj_error *error);
