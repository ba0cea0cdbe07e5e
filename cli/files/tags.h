// Titles, time code and markers, on their way into an uncompressed file. FFmpeg carries them into
// the other kinds.
#pragma once

#include "cli/files/audio_in.h"

// Results carry this as the name of the program that made them, where their kind has a place.
#define CLEANED_MARK "gjbeam process"

bool tags_say_cleaned(const struct audio_in *in);

// The frames since midnight at `rate`, by the BWF time code; -1 if there is none.
int64_t tags_time_code(const struct audio_in *in, int rate);

// Before the first sample is written. What the kind of file has no place for is left out.
void tags_copy(const struct audio_in *from, SNDFILE *to);

// "in_1, in_2, speaker_1" and the like, from the comment of a file that gjbeam made; otherwise
// NULL. Such a comment is not true of the output, and so is not copied.
const char *tags_channel_names(const struct audio_in *in);
