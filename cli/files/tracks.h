// Which of a source's tracks go into an output beside the cleaned sound, and how.
#pragma once

#include "cli/files/audio_format.h"
#include "cli/files/contents.h"
#include "cli/files/ffmpeg.h"

struct track_plan {
    const struct contents *source;
    const struct file_kind *kind; // the output's
    bool is_same_kind;
    const int *microphones; // the channels whose tracks the cleaned sound replaces
    int n_microphones;
};

// Maps the cleaned sound, FFmpeg's input 0, and the tracks of input 1. Returns the cleaned sound's
// place in the output. `left_out` names what that kind of file might have held and does not.
int add_tracks(struct ffmpeg *encoder, const struct track_plan *plan, struct gj_error *left_out);

// For the output's track at `place`.
void add_codec(struct ffmpeg *encoder, const struct codec *codec, int place, int n_channels);
