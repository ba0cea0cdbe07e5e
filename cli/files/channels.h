// Which of a file's channels are the microphones, and which the loudspeakers' feed.
#pragma once

#include "cli/files/audio_in.h"
#include "dsp/parameters/arrays.h"

enum { MOST_FEEDS = 2, MOST_PICKED = GJ_MOST_MICROPHONES + MOST_FEEDS };

struct channel_choice {
    int picked[MOST_PICKED]; // counted from 0: the microphones, and then the feeds
    int count, n_microphones;
    bool microphones_given, feeds_given; // otherwise the file decides
    struct gj_array array;               // of no microphones, if none is given
};

// Rows for a command's table of options.
#define CHANNELS_OPTION(value) \
    { \
        "channels", "A[,B]...", "the microphones in a wider file (default 1,2, or the array's)", \
            .text = (value) \
    }
#define ARRAY_OPTION(value) \
    { \
        "array", "ARRAY", \
            "where the microphones are: a device such as respeaker-usb, line:COUNT:PITCH, " \
            "ring:COUNT:DIAMETER or X,Y[,Z]/X,Y[,Z]/... in cm", \
            .text = (value) \
    }
#define SPEAKERS_OPTION(value) \
    { \
        "speakers", "A[,B]", \
            "the channels that the loudspeakers were sent, or none (default: those that a " \
            "recording or a scene of gjbeam's names)", \
            .text = (value) \
    }

// The values of --array, --channels and --speakers, any of which may be NULL.
bool parse_array_channels(const char *array, const char *microphones, const char *speakers,
                          struct channel_choice *choice, struct gj_error *error);

// The same with no array.
bool parse_channels(const char *microphones, const char *speakers, struct channel_choice *choice,
                    struct gj_error *error);

// The value of --raw-in, which may be NULL.
bool parse_raw_layout(const char *text, struct raw_layout *raw, struct gj_error *error);

// NULL for a pair or one microphone that was given none.
const struct gj_geometry *geometry_of_channels(const struct channel_choice *choice);

// The engine's buffers for the picked channels' samples, from frame `at` on.
struct gj_buffers buffers_of_channels(const struct channel_choice *choice, float *const *samples,
                                      size_t at, float *out);

// Completes the choice for this file. Requires its channels, and a rate that the engine runs at.
bool fit_channels(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error);

// The same, for work that takes two microphones.
bool fit_pair(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error);
