// Has FFmpeg turn the sound of a compressed file or a video into an AU stream.
#pragma once

#include "cli/files/contents.h"
#include "cli/files/ffmpeg.h"

struct decoding {
    const char *path; // NULL for a pipe, whose contents are not known
    int descriptor;
    const struct contents *contents;
    int stream; // of a pipe: the number of a sound track, or 0 for the first
    bool folds_surround;
};

// Starts zeroed.
struct decoder {
    struct ffmpeg reader;
    struct ffmpeg aligner; // after it, where the sound has other tracks to stay in step with
};

// Returns the descriptor that gives the stream, or -1. Close the decoder after a failure too.
int decoder_start(struct decoder *decoder, const struct decoding *decoding, struct gj_error *cause);

// Once the stream has ended.
bool decoder_finish(struct decoder *decoder, struct gj_error *cause);

void decoder_close(struct decoder *decoder);

// Some kinds of file count their time from the first of the tracks that are read. This adds an
// output that reads them all from the input of that number, so that every run counts alike.
void add_common_clock(struct ffmpeg *ffmpeg, const struct contents *contents, int input);
