// Titles, time code and markers, on their way into an uncompressed file. FFmpeg carries them into
// the other kinds.
#pragma once

#include "cli/files/audio_in.h"

// Before the first sample is written. What the kind of file has no place for is left out.
void tags_copy(const struct audio_in *from, SNDFILE *to);

// "in_1, in_2, speaker_1" and the like, from the comment of a file that gjbeam made; otherwise
// NULL. Such a comment is not true of the output, and so is not copied.
const char *tags_channel_names(const struct audio_in *in);
