// Has FFmpeg make a compressed file or a video of bare samples, with all else that the source held.
#pragma once

#include "cli/files/audio_in.h"

struct encoding {
    const struct audio_format *format;
    const struct audio_shape *shape;
    const struct audio_in *source; // or NULL
    int output;                    // a descriptor
};

// Returns the descriptor that takes the samples, or -1. `left_out` names the source's tracks that
// do not fit.
int encoder_start(struct ffmpeg *encoder, const struct encoding *encoding,
                  struct gj_error *left_out, struct gj_error *cause);

// Once that descriptor is closed.
bool encoder_finish(struct ffmpeg *encoder, struct gj_error *cause);
