// The kinds of file that can be written, and which samples or codec an output gets.
#pragma once

#include "dsp/base/error.h"

#include <sndfile.h>

// The most audio in a file whose header counts in 32 bits.
#define AUDIO_MOST_32_BIT_BYTES (INT64_C(0xffffffff) - (1 << 17))

enum { AUDIO_MOST_CHANNELS = 1024 }; // libsndfile's limit

// The values of --format.
enum sample_format { SAMPLES_AUTO, SAMPLES_PCM16, SAMPLES_PCM24, SAMPLES_PCM32, SAMPLES_FLOAT };
extern const char *const sample_format_names[];

// What a kind of file has room for besides one sound track.
enum { HOLDS_COVER = 1, HOLDS_TRACKS = 2, HOLDS_VIDEO = 4, HOLDS_ROTATION = 8 };

struct codec {
    const char *name;        // FFmpeg's; "" is the bare samples
    int kbit_per_s, quality; // one of them, if it is lossy
};

struct file_kind {
    const char *endings; // each followed by a space
    int container;       // libsndfile's; 0 if FFmpeg writes it, with what follows
    unsigned holds;
    const char *muxer;
    const struct codec *lossy, *lossless; // either may be NULL
    const char *takes;     // the codecs of further tracks that it can hold, between spaces
    const char *subtitles; // the codec for subtitles that are text, or NULL
};

struct audio_shape {
    int rate;
    bool is_rate_fixed; // or else a codec that lacks it takes the nearest
    int n_channels;
    int samples;         // enum sample_format
    int like;            // a format whose samples SAMPLES_AUTO keeps where it can; otherwise floats
    int64_t n_frames;    // 0 if unknown
    double seconds;      // then an estimate; 0 if there is none
    bool raw;            // bare samples, whatever the name
    bool keep_lossless;  // where the kind of file has a choice
    const char *comment; // or NULL
    const int *microphones; // the source's channels that this sound replaces
    int n_microphones;
};

struct audio_format {
    const struct file_kind *kind;
    const struct codec *codec; // if FFmpeg writes the file
    SF_INFO info;              // what libsndfile writes: the file, or bare samples for FFmpeg
    bool has_headroom;         // it can pass full scale
};

// NULL if the path has no ending, or an unknown one.
const struct file_kind *file_kind_by_ending(const char *path);

// The same, but WAV if there is none.
const struct file_kind *file_kind_of(const char *path);

// WAV that may pass 4 GB becomes RF64.
bool audio_format_choose(const char *path, const struct audio_shape *shape,
                         struct audio_format *format, struct gj_error *error);

// libsndfile's code for an enum sample_format.
int audio_format_of_samples(int samples);

// 0 for a compressed format.
int audio_format_bits(int format);

bool audio_format_is_float(int format);

// sf_open_fd, made safe for several threads. The descriptor stays open. NULL, with libsndfile's
// words, on failure.
SNDFILE *audio_format_open(int descriptor, int mode, SF_INFO *info, struct gj_error *cause);
