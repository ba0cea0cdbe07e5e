// Writes an audio file, in constant memory, that appears whole or not at all.
#pragma once

#include "cli/files/audio_in.h"
#include "cli/files/output_file.h"

struct audio_out {
    struct output_file file;
    struct audio_format format;
    struct ffmpeg encoder;
    struct gj_error left_out; // the tracks of the source that found no place
    SNDFILE *sound;
    int64_t n_written;
};

// "-" is WAV on standard output. It gets the tags and the picture of `source`, which may be NULL.
// Close it after a failure too.
bool audio_out_open(struct audio_out *out, const char *path, const struct audio_shape *shape,
                    const struct audio_in *source, struct gj_error *error);

// Takes one array for each channel. Integer samples are rounded, and stop at full scale.
bool audio_out_write(struct audio_out *out, const float *const *channels, size_t n_frames,
                     struct gj_error *error);

bool audio_out_commit(struct audio_out *out, struct gj_error *error);

// Discards what was not committed. Accepts a zeroed struct.
void audio_out_close(struct audio_out *out);
