// Reads the sound of any file, in constant memory. libsndfile reads uncompressed files, which keeps
// those quick, and FFmpeg decodes the rest into a pipe.
#pragma once

#include "cli/files/audio_format.h"
#include "cli/files/decoder.h"

// Bare little-endian samples, which say none of this themselves.
struct raw_layout {
    int samples; // enum sample_format; SAMPLES_AUTO if the input is not raw
    int rate, n_channels;
};

struct reading {
    struct raw_layout raw;
    int stream;          // a sound track, from 1; 0 for the one that a player would play
    bool folds_surround; // into stereo, since its voices are in the centre channel
};

struct audio_in {
    const char *name; // for messages
    const char *path; // by which FFmpeg can read it again; NULL for a pipe or bare samples
    int rate;
    int n_channels;
    int format;       // libsndfile's; only its kind of samples means anything
    int64_t n_frames; // as an uncompressed file promises; otherwise 0
    double seconds;   // about; 0 if unknown
    bool is_pipe;
    bool is_decoded;          // by FFmpeg
    struct contents contents; // of a decoded file, but not of a pipe
    SNDFILE *header;          // that of an uncompressed file; otherwise NULL
    struct gj_error damage;   // after the last read: what the decoder passed over, if anything

    int descriptor;
    struct decoder decoder;
    SNDFILE *samples; // may be the header
    int64_t n_read;
    float *interleaved;
};

// "-" is standard input, and `reading` may be NULL. Refuses a file that is empty or cut short.
// Close it after a failure too.
bool audio_in_open(struct audio_in *in, const char *path, const struct reading *reading,
                   struct gj_error *error);

// Reads up to `most` frames of `n_picked` channels, counted from 0, of which some may be the same.
// Returns how many: fewer only at the end, and -1 on failure.
long audio_in_read(struct audio_in *in, const int *picked, int n_picked, float *const *samples,
                   size_t most, struct gj_error *error);

void audio_in_close(struct audio_in *in);

// Finds only the channels and the tags, of any file, even one that is cut short. There are no
// channels if it holds no sound that can be read. Close it afterwards.
void audio_in_glance(struct audio_in *in, const char *path);
