// Has FFmpeg make a compressed file or a video of bare samples, with all else that the source held.
#pragma once

#include "cli/files/audio_in.h"

// Writes to the descriptor `output`. `source` and `comment` may be NULL. Returns the descriptor
// that takes the samples, or -1.
int encoder_start(struct ffmpeg *encoder, const struct audio_format *format,
                  const struct audio_in *source, const char *comment, int output,
                  struct gj_error *cause);

// Once that descriptor is closed.
bool encoder_finish(struct ffmpeg *encoder, struct gj_error *cause);
