// One recording on disk: a WAV file of floats, whose channels are in_1, in_2 and out. Its header
// never claims more than the disk holds, so it opens after any crash. These wait for the disk.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>
#include <sndfile.h>

#define RECORDING_SUFFIX ".wav"

enum { RECORDING_CHANNELS = 3, RECORDING_NAME_SIZE = 48, RECORDING_HEADER_BYTES = 256 };

struct recording {
    SNDFILE *file;
    int fd;
    char name[RECORDING_NAME_SIZE];
};

// Names it after the time, and replaces no other.
bool recording_create(struct recording *recording, const char *folder, int rate,
                      struct gj_error *error);

// Fails before the disk is full, to leave room for the saved state.
bool recording_append(struct recording *recording, const float *frames, size_t n_frames,
                      struct gj_error *error);

void recording_close(struct recording *recording);

// {"name", "seconds", "bytes", "active": false}
json_t *recording_describe(const char *path, const char *name);
