// What ffprobe finds in a file.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>

// Only a container gives each packet a time. The rest can be joined with cat.
enum wrapper { WRAPPER_CONTAINER, WRAPPER_OGG, WRAPPER_FLAC, WRAPPER_MPEG_AUDIO };

// Of the first sound track, where there are several. Starts zeroed.
struct contents {
    int n_channels; // 0 if there is no sound
    int bits;       // of integer samples, 16 or 24; 0 for lossy codecs and floats
    double seconds; // of the sound, or else of the whole file; 0 if unknown
    bool is_guess;  // that comes from the bit rate
    enum wrapper wrapper;
    bool has_picture; // a moving one
    bool has_cover;
    json_t *tags, *track_tags; // objects, or NULL
};

// `input` is what `path` means by /dev/stdin. Free the contents after a failure too.
bool contents_probe(struct contents *contents, const char *path, int input, struct gj_error *cause);

void contents_free(struct contents *contents);

// In any letter case; NULL if there is no such tag.
const char *find_tag(json_t *tags, const char *name);
