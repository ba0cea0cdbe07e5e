#include "cli/files/audio_format.h"

#include "protocol/control/text.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

const char *const sample_format_names[] = {"auto", "pcm16", "pcm24", "pcm32", "float", NULL};

static const struct ending {
    const char *text;
    int format; // with a codec if there is no choice of samples
} endings[] = {
    {".wav", SF_FORMAT_WAV},
    {".flac", SF_FORMAT_FLAC},
    {".aiff", SF_FORMAT_AIFF},
    {".aif", SF_FORMAT_AIFF},
    {".caf", SF_FORMAT_CAF},
    {".w64", SF_FORMAT_W64},
    {".rf64", SF_FORMAT_RF64},
    {".au", SF_FORMAT_AU},
    {".ogg", SF_FORMAT_OGG | SF_FORMAT_VORBIS},
    {".opus", SF_FORMAT_OGG | SF_FORMAT_OPUS},
    {".mp3", SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III},
};

int audio_format_bits(int format)
{
    switch (format & SF_FORMAT_SUBMASK) {
    case SF_FORMAT_PCM_16:
        return 16;
    case SF_FORMAT_PCM_24:
        return 24;
    case SF_FORMAT_PCM_32:
    case SF_FORMAT_FLOAT:
        return 32;
    case SF_FORMAT_DOUBLE:
        return 64;
    default:
        return 0;
    }
}

bool audio_format_is_float(int format)
{
    const int samples = format & SF_FORMAT_SUBMASK;
    return samples == SF_FORMAT_FLOAT || samples == SF_FORMAT_DOUBLE;
}

// 0 on failure.
static int format_of_ending(const char *path, struct gj_error *error)
{
    const char *ending = strrchr(basename(path), '.');
    if (!ending)
        return SF_FORMAT_WAV;
    char known[128] = "";
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        if (!strcasecmp(ending, endings[i].text))
            return endings[i].format;
        gj_text_list(known, sizeof known, endings[i].text);
    }
    return gj_fail(error, "cannot write %s: the name must end in one of %s", path, known);
}

static int choose_samples(int container, const struct audio_shape *shape)
{
    static const int asked[] = {0, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24, SF_FORMAT_PCM_32,
                                SF_FORMAT_FLOAT};
    if (shape->samples != SAMPLES_AUTO)
        return asked[shape->samples];
    const int bits = audio_format_bits(shape->like);
    if (container == SF_FORMAT_FLAC)
        return bits == 16 ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_24;
    return bits ? shape->like & SF_FORMAT_SUBMASK : SF_FORMAT_FLOAT;
}

bool audio_format_choose(const char *path, const struct audio_shape *shape, SF_INFO *info,
                         struct gj_error *error)
{
    *info = (SF_INFO){.samplerate = shape->rate,
                      .channels = shape->n_channels,
                      .format = format_of_ending(path, error)};
    if (!info->format)
        return false;
    const int container = info->format & SF_FORMAT_TYPEMASK;
    const bool has_codec = info->format != container;
    if (!has_codec)
        info->format |= choose_samples(container, shape);
    if ((has_codec && shape->samples != SAMPLES_AUTO) || !sf_format_check(info))
        return gj_fail(error, "cannot write %s: that kind of file has no %s samples", path,
                       sample_format_names[shape->samples]);

    const int64_t bytes = shape->n_frames * shape->n_channels * audio_format_bits(info->format) / 8;
    if (container == SF_FORMAT_WAV && (bytes == 0 || bytes > AUDIO_MOST_32_BIT_BYTES))
        info->format = SF_FORMAT_RF64 | (info->format & SF_FORMAT_SUBMASK);
    return true;
}

SNDFILE *audio_format_open(int descriptor, int mode, SF_INFO *info, struct gj_error *cause)
{
    // libsndfile keeps the cause of a failed open in a global.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    // It also closes the descriptor then, whatever it is told, so it gets one of its own.
    SNDFILE *file = sf_open_fd(dup(descriptor), mode, info, SF_TRUE);
    if (!file)
        gj_fail(cause, "%s", sf_strerror(NULL));
    pthread_mutex_unlock(&lock);
    return file;
}
