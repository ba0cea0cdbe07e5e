// Which of a file's channels are the microphones, and which the loudspeakers' feed.
#pragma once

#include "cli/files/audio_in.h"
#include "dsp/base/buffers.h"

enum { MOST_MICROPHONES = 2, MOST_FEEDS = 2, MOST_PICKED = MOST_MICROPHONES + MOST_FEEDS };

struct channel_choice {
    int picked[MOST_PICKED]; // counted from 0: the microphones, and then the feeds
    int count, n_microphones;
    bool microphones_given, feeds_given; // otherwise the file decides
};

// Rows for a command's table of options.
#define CHANNELS_OPTION(value) \
    { \
        "channels", "A[,B]", "the microphones in a wider file (default 1,2)", .text = (value) \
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

// The engine's buffers for the picked channels' samples, from frame `at` on.
struct gj_buffers buffers_of_channels(const struct channel_choice *choice, float *const *samples,
                                      size_t at, float *out);

// Completes the choice for this file. Requires its channels, and a rate that the engine runs at.
bool fit_channels(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error);

// The same, for work that takes two microphones.
bool fit_pair(struct channel_choice *choice, const struct audio_in *in, struct gj_error *error);
