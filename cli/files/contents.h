// What ffprobe finds in a file, and which of its sound is read.
#pragma once

#include "dsp/base/error.h"

#include <jansson.h>

// Only a container gives each packet a time. The rest can be joined with cat.
enum wrapper { WRAPPER_CONTAINER, WRAPPER_OGG, WRAPPER_FLAC, WRAPPER_MPEG_AUDIO };

enum track_type {
    TRACK_PICTURE,
    TRACK_SOUND,
    TRACK_SUBTITLES,
    TRACK_COVER,
    TRACK_FONT,
    TRACK_DATA
};

struct track {
    enum track_type type;
    int number;        // among those of its type, from 1
    const char *codec; // FFmpeg's name, or else the file's own four letters
    bool is_known;     // FFmpeg can decode it or at least copy it
    json_t *tags;      // an object, or NULL
    json_t *flags;     // {"default": 1, "comment": 0, ...}
    bool is_turned;    // a picture that players are to rotate, as a phone's

    // Of sound.
    int rate, n_channels;
    int bits;         // of integer samples, 16 or 24; 0 for lossy codecs and floats
    bool is_surround; // a mix for five loudspeakers or more
    double seconds;   // 0 if unknown
};

enum { MOST_JOINED_TRACKS = 16 };

// Starts zeroed.
struct contents {
    struct track *tracks; // in the file's order
    int n_tracks, n_sound_tracks;
    enum wrapper wrapper;
    json_t *tags; // an object, or NULL

    // The sound that is read: one track, or several mono tracks in a row as its channels.
    const struct track *sound;
    int n_joined;
    int n_channels; // 0 if there is no sound
    double seconds; // of that sound, or else of the whole file; 0 if unknown
    bool is_guess;  // that comes from the bit rate

    json_t *report;
};

// `input` is what `path` means by /dev/stdin. `stream` is the number of a sound track, or 0 for the
// one that a player would play. Free the contents after a failure too.
bool contents_probe(struct contents *contents, const char *path, int input, int stream,
                    struct gj_error *cause);

void contents_free(struct contents *contents);

// Whether it plays along with other such tracks.
bool track_is_timed(const struct track *track);

// In any letter case; NULL if there is no such tag.
const char *find_tag(json_t *tags, const char *name);
