// Which of libsndfile's formats an output gets, and the one call that opens any of them.
#pragma once

#include "dsp/base/error.h"

#include <sndfile.h>

// The most audio in a file whose header counts in 32 bits.
#define AUDIO_MOST_32_BIT_BYTES (INT64_C(0xffffffff) - 4096)

// The values of --format.
enum sample_format { SAMPLES_AUTO, SAMPLES_PCM16, SAMPLES_PCM24, SAMPLES_PCM32, SAMPLES_FLOAT };
extern const char *const sample_format_names[];

struct audio_shape {
    int rate;
    int n_channels;
    int64_t n_frames; // 0 if unknown
    int samples;      // enum sample_format
    int like;         // a format whose samples SAMPLES_AUTO keeps where it can; otherwise floats
};

// The kind of file comes from the path's ending, and is WAV if there is none. WAV that may pass
// 4 GB becomes RF64.
bool audio_format_choose(const char *path, const struct audio_shape *shape, SF_INFO *info,
                         struct gj_error *error);

// 0 for a compressed format.
int audio_format_bits(int format);

bool audio_format_is_float(int format);

// sf_open_fd, made safe for several threads. The descriptor stays open. NULL, with libsndfile's
// words, on failure.
SNDFILE *audio_format_open(int descriptor, int mode, SF_INFO *info, struct gj_error *cause);
