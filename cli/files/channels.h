// Which of a file's channels are the microphones, and which the loudspeakers' feed.
#pragma once

#include "cli/files/audio_in.h"

enum { N_MICROPHONES = 2, MOST_PICKED = N_MICROPHONES + 2 };

struct channel_choice {
    int picked[MOST_PICKED]; // counted from 0: the microphones, and then the feeds
    int count;
    bool feeds_given; // otherwise they are those that the file names
};

// Rows for a command's table of options.
#define CHANNELS_OPTION(value) \
    { \
        "channels", "A,B", "the two microphones in a wider file (default 1,2)", .text = (value) \
    }
#define SPEAKERS_OPTION(value) \
    { \
        "speakers", "A[,B]", \
            "the channels that the loudspeakers were sent, or none (default: those that a " \
            "recording or a scene of gjbeam's names)", \
            .text = (value) \
    }

// The values of --channels and --speakers, either of which may be NULL.
bool parse_channels(const char *microphones, const char *speakers, struct channel_choice *choice,
                    struct gj_error *error);

// The value of --raw-in, which may be NULL.
bool parse_raw_layout(const char *text, struct raw_layout *raw, struct gj_error *error);

// Completes the choice for this file. Requires its channels, and a rate that the engine runs at.
bool fit_channels(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error);
