// One recording on disk: a WAV file of floats. Its channels are the inputs, the output, and any
// feed. Its header never claims more than the disk holds, so it opens after any crash. Its comment
// gives the version, the channels, an array's places, and what is amiss. These wait for the disk.
#pragma once

#include "dsp/base/error.h"
#include "dsp/base/geometry.h"

#include <jansson.h>
#include <sndfile.h>

#define RECORDING_SUFFIX ".wav"

enum { RECORDING_NAME_SIZE = 48, RECORDING_HEADER_BYTES = 1024 };

struct recording_layout {
    struct gj_geometry array; // of three or more; otherwise there are two inputs
    bool with_speakers;
};

static inline int recording_count_inputs(const struct recording_layout *layout)
{
    return layout->array.count > 2 ? layout->array.count : 2;
}

static inline int recording_count_channels(const struct recording_layout *layout)
{
    return recording_count_inputs(layout) + (layout->with_speakers ? 3 : 1);
}

struct recording {
    SNDFILE *file;
    int fd;
    struct recording_layout layout;
    char name[RECORDING_NAME_SIZE];
};

// Names it after the time, and replaces no other.
bool recording_create(struct recording *recording, const char *folder, int rate,
                      const struct recording_layout *layout, struct gj_error *error);

// Fails before the disk is full, to leave room for the saved state.
bool recording_append(struct recording *recording, const float *frames, size_t n_frames,
                      struct gj_error *error);

// `fault` tells why it is not whole, in a sentence or two; "" if it is.
void recording_close(struct recording *recording, const char *fault);

// {"name", "seconds", "bytes", "active": false}, with "cut_short" and "speakers" if so.
json_t *recording_describe(const char *path, const char *name);
