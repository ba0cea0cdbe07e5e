#include "cli/files/audio_format.h"

#include "protocol/control/text.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

const char *const sample_format_names[] = {"auto", "pcm16", "pcm24", "pcm32", "float", NULL};

static const struct codec aac = {"aac", .kbit_per_s = 160}, opus = {"libopus", .kbit_per_s = 128},
                          mp3 = {"libmp3lame", .quality = 2}, vorbis = {"libvorbis", .quality = 6},
                          flac = {.name = "flac"}, alac = {.name = "alac"}, pcm = {.name = ""};

#define IN_PCM " pcm_s16le pcm_s24le "
#define IN_MP4 " aac ac3 eac3 mp3 alac mov_text "
#define IN_WEBM " opus vorbis webvtt "
#define IN_MATROSKA \
    IN_PCM IN_WEBM "aac ac3 eac3 mp2 mp3 alac flac dts truehd pcm_s16be pcm_s24be pcm_f32le " \
                   "subrip ass dvd_subtitle dvb_subtitle hdmv_pgs_subtitle "

enum { FILM = HOLDS_VIDEO | HOLDS_TRACKS, PHONE_FILM = FILM | HOLDS_ROTATION };

static const struct file_kind kinds[] = {
    {".wav .bwf ", .container = SF_FORMAT_WAV},
    {".flac ", 0, HOLDS_COVER, "flac", .lossless = &flac},
    {".aiff .aif ", .container = SF_FORMAT_AIFF},
    {".caf ", .container = SF_FORMAT_CAF},
    {".w64 ", .container = SF_FORMAT_W64},
    {".rf64 ", .container = SF_FORMAT_RF64},
    {".au ", .container = SF_FORMAT_AU},
    {".raw .pcm ", .container = SF_FORMAT_RAW | SF_ENDIAN_LITTLE},
    {".ogg .oga ", .muxer = "ogg", &vorbis},
    {".opus ", .muxer = "opus", &opus},
    {".mp3 ", 0, HOLDS_COVER, "mp3", .lossy = &mp3},
    {".m4a .m4b ", 0, HOLDS_COVER | HOLDS_TRACKS, "ipod", &aac, &alac, " aac ac3 alac ", NULL},
    {".aac ", .muxer = "adts", &aac},
    {".mka ", 0, HOLDS_TRACKS, "matroska", &opus, &flac, IN_MATROSKA, NULL},
    {".mp4 .m4v ", 0, PHONE_FILM | HOLDS_COVER, "mp4", &aac, NULL, IN_MP4 "opus ", "mov_text"},
    {".mov ", 0, PHONE_FILM, "mov", &aac, &pcm, IN_MP4 IN_PCM "pcm_s16be pcm_s24be ", "mov_text"},
    {".3gp ", 0, PHONE_FILM, "3gp", &aac, NULL, " aac ", "mov_text"},
    {".mkv ", 0, FILM, "matroska", &opus, &flac, IN_MATROSKA, "ass"},
    {".webm ", 0, FILM, "webm", &opus, NULL, IN_WEBM, "webvtt"},
    {".avi ", 0, FILM, "avi", NULL, &pcm, IN_PCM "ac3 mp2 mp3 ", NULL},
    {".mxf ", 0, FILM, "mxf", NULL, &pcm, IN_PCM, NULL},
    {".ts .mts .m2ts ", 0, FILM, "mpegts", &aac, NULL, " aac ac3 eac3 mp2 mp3 dts ", NULL},
};

int audio_format_of_samples(int samples)
{
    static const int formats[] = {0, SF_FORMAT_PCM_16, SF_FORMAT_PCM_24, SF_FORMAT_PCM_32,
                                  SF_FORMAT_FLOAT};
    return formats[samples];
}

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

const struct file_kind *file_kind_of(const char *path)
{
    const char *ending = strrchr(basename(path), '.');
    char word[16];
    snprintf(word, sizeof word, "%s ", ending ? ending : ".wav");
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcasestr(kinds[i].endings, word))
            return &kinds[i];
    return NULL;
}

const struct file_kind *file_kind_by_ending(const char *path)
{
    return strchr(basename(path), '.') ? file_kind_of(path) : NULL;
}

static bool refuse_ending(const char *path, struct gj_error *error)
{
    char known[256] = "", first[16];
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        sscanf(kinds[i].endings, "%15s", first);
        gj_text_list(known, sizeof known, first);
    }
    return gj_fail(error, "cannot write %s: the name must end in one of %s", path, known);
}

// Gives the samples to send to FFmpeg, or 0 if the kind of file cannot hold those asked for.
static int choose_codec(struct audio_format *format, const struct audio_shape *shape)
{
    const struct file_kind *kind = format->kind;
    if (kind->lossy && !shape->samples && !(kind->lossless && shape->keep_lossless)) {
        format->codec = kind->lossy;
        return SF_FORMAT_FLOAT;
    }
    format->codec = kind->lossless;
    if (!kind->lossless || shape->samples > SAMPLES_PCM24)
        return 0;
    if (shape->samples)
        return audio_format_of_samples(shape->samples);
    return audio_format_bits(shape->like) == 16 ? SF_FORMAT_PCM_16 : SF_FORMAT_PCM_24;
}

static int choose_samples(const struct audio_shape *shape)
{
    if (shape->samples)
        return audio_format_of_samples(shape->samples);
    return audio_format_bits(shape->like) ? shape->like & SF_FORMAT_SUBMASK : SF_FORMAT_FLOAT;
}

static bool may_outgrow_wav(const struct audio_shape *shape, int samples)
{
    // An estimate from the bit rate of the first frames can be far too short.
    const double n_frames =
        shape->n_frames ? (double)shape->n_frames : 10 * shape->seconds * shape->rate;
    const double bytes = n_frames * shape->n_channels * audio_format_bits(samples) / 8;
    return bytes == 0 || bytes > (double)AUDIO_MOST_32_BIT_BYTES;
}

bool audio_format_choose(const char *path, const struct audio_shape *shape,
                         struct audio_format *format, struct gj_error *error)
{
    const struct file_kind *kind = file_kind_of(shape->raw ? ".raw" : path);
    if (!kind)
        return refuse_ending(path, error);
    *format = (struct audio_format){.kind = kind};
    const int samples = kind->container ? choose_samples(shape) : choose_codec(format, shape);
    int container = kind->container ? kind->container : SF_FORMAT_RAW | SF_ENDIAN_LITTLE;
    if (container == SF_FORMAT_WAV && may_outgrow_wav(shape, samples))
        container = SF_FORMAT_RF64;
    format->info = (SF_INFO){
        .samplerate = shape->rate, .channels = shape->n_channels, .format = container | samples};
    format->has_headroom = kind->container && audio_format_is_float(samples);
    if (!sf_format_check(&format->info))
        return gj_fail(error, "cannot write %s: that kind of file has no %s samples", path,
                       sample_format_names[shape->samples]);
    // Lossy codecs would take further channels for surround sound, and mix or filter them.
    if (format->codec && format->codec == kind->lossy && shape->n_channels > 2)
        return gj_fail(error, "cannot write %s: %d channels need a lossless file, such as .wav",
                       path, shape->n_channels);
    return true;
}

SNDFILE *audio_format_open(int descriptor, int mode, SF_INFO *info, struct gj_error *cause)
{
    // libsndfile keeps the cause of a failed open in a global.
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    // It also closes the descriptor then, whatever it is told, so it gets one of its own.
    SNDFILE *file = sf_open_fd(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), mode, info, SF_TRUE);
    if (!file)
        gj_fail(cause, "%s", sf_strerror(NULL));
    pthread_mutex_unlock(&lock);
    return file;
}
