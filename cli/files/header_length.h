// Whether the length in a file's header can be believed. Neither libsndfile nor
// FFmpeg tells: both read the shorter of the header's length and the file's, in silence.
#pragma once

#include <sndfile.h>
#include <stdbool.h>

// Enough of what follows the promised samples to tell what it is.
enum { TAIL_BYTES = 132 };

enum tail {
    TAIL_NONE,  // nothing, or tags
    TAIL_AUDIO, // more samples: the recorder died before it could finish the header
    TAIL_WAV,   // another whole file
};

// `count` is less than TAIL_BYTES only at the end of the file.
enum tail classify_tail(const unsigned char *bytes, size_t count);

// A program that streams a file cannot know its length, and writes one of these.
bool is_placeholder(long long bytes);

// It holds less than its header says.
bool is_truncated(SNDFILE *file);

// Ogg has no length in its header, but marks its last page.
bool ogg_has_its_end(int descriptor);
