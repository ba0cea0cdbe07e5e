// One recording on disk: a WAV file of floats. Its channels are in_1, in_2 and out, and in version
// 2 also speaker_1 and speaker_2. Its header never claims more than the disk holds, so it opens
// after any crash. Its comment gives the version, and what is amiss. These wait for the disk.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>
#include <sndfile.h>

#define RECORDING_SUFFIX ".wav"

enum { RECORDING_PLAIN_CHANNELS = 3, RECORDING_FULL_CHANNELS = 5 };
enum { RECORDING_NAME_SIZE = 48, RECORDING_HEADER_BYTES = 512 };

struct recording {
    SNDFILE *file;
    int fd;
    int n_channels;
    char name[RECORDING_NAME_SIZE];
};

// Names it after the time, and replaces no other.
bool recording_create(struct recording *recording, const char *folder, int rate, int n_channels,
                      struct gj_error *error);

// Fails before the disk is full, to leave room for the saved state.
bool recording_append(struct recording *recording, const float *frames, size_t n_frames,
                      struct gj_error *error);

// `fault` tells why it is not whole, in a sentence or two; "" if it is.
void recording_close(struct recording *recording, const char *fault);

// {"name", "seconds", "bytes", "active": false}, with "cut_short" and "speakers" if so.
json_t *recording_describe(const char *path, const char *name);
