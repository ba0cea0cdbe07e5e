#include "cli/files/audio_in.h"

#include "cli/files/audio_format.h"
#include "cli/options.h"
#include "dsp/base/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

// The most samples in one read. libsndfile allows 1024 channels.
enum { BUFFER_SAMPLES = 16384, MAX_CHANNELS = 1024, MOST_METADATA_BYTES = 1 << 24 };

// A program that streams a file cannot know its length, and writes one of these, give or take the
// header.
static bool is_placeholder(long long bytes)
{
    const long long slack = 1 << 16;
    return llabs(bytes - 0x7f000000) < slack || llabs(bytes - 0x80000000) < slack ||
           llabs(bytes - 0xffffffff) < slack;
}

// libsndfile reads what there is of a file that was cut short, and says so only in its log, with a
// line such as "data : 4000 (should be 956)".
static bool is_truncated(SNDFILE *file)
{
    static const char *const sizes[] = {
        "data :", "SSND :", "riff :", "Riff size :", "Data Size   :"};
    char log[8192], *rest = log;
    sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
    if (strstr(log, "lacks an end-of-stream bit") || strstr(log, "PCM end     : unknown"))
        return true;
    for (char *line; (line = strsep(&rest, "\n"));)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            const char *size = strstr(line, sizes[i]);
            long long promised, present;
            if (size && sscanf(size, "%*[^:]: %lld (should be %lld", &promised, &present) == 2 &&
                promised > present && !is_placeholder(promised))
                return true;
        }
    return false;
}

static bool open_descriptor(struct audio_in *in, const char *path, struct gj_error *error)
{
    const bool is_stdin = !strcmp(path, "-");
    *in = (struct audio_in){.name = is_stdin ? "standard input" : path};
    in->descriptor = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (in->descriptor < 0 || fstat(in->descriptor, &status) != 0)
        return gj_fail(error, "cannot read %s: %s", in->name, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return gj_fail(error, "%s is a folder, not an audio file", in->name);
    if (isatty(in->descriptor))
        return gj_fail(error, "%s is a terminal, not audio", in->name);
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        return gj_fail(error, "%s is empty", in->name);
    return true;
}

static bool is_pipe(const struct audio_in *in)
{
    return lseek(in->descriptor, 0, SEEK_CUR) < 0;
}

static bool open_sound(struct audio_in *in, SF_INFO *info, struct gj_error *error)
{
    struct gj_error cause;
    in->file = audio_format_open(in->descriptor, SFM_READ, info, &cause);
    return in->file ||
           gj_fail(error, "cannot read %s as audio%s: %s", in->name,
                   is_pipe(in) ? " (a pipe can carry WAV, AU, AIFF or Ogg)" : "", cause.text);
}

// The bytes of audio that a WAV of plain samples says it has; -1 for any other kind of file.
static long long wav_bytes(const SF_INFO *info)
{
    const int container = info->format & SF_FORMAT_TYPEMASK, bits = audio_format_bits(info->format);
    if ((container != SF_FORMAT_WAV && container != SF_FORMAT_WAVEX) || bits == 0 ||
        (info->format & SF_FORMAT_ENDMASK) == SF_ENDIAN_BIG)
        return -1;
    return MIN(info->frames, UINT32_MAX) * info->channels * bits / 8;
}

static bool take_file_length(struct audio_in *in, const SF_INFO *info, struct gj_error *error)
{
    if (is_truncated(in->file))
        return gj_fail(error, "%s is truncated: it holds less audio than it should", in->name);
    // A recording that outgrew its header would lose its end unnoticed.
    struct stat status;
    if (wav_bytes(info) >= 0 && fstat(in->descriptor, &status) == 0 && status.st_size > INT32_MAX &&
        status.st_size > wav_bytes(info) + MOST_METADATA_BYTES)
        return gj_fail(error,
                       "%s is longer than its header says; convert it to W64 or FLAC first, as sox "
                       "--ignore-length does",
                       in->name);
    // An MP3 with no index passes for one of constant bit rate, and its length is then a guess.
    const bool guessed =
        (info->format & SF_FORMAT_TYPEMASK) == SF_FORMAT_MPEG &&
        sf_command(in->file, SFC_GET_BITRATE_MODE, NULL, 0) == SF_BITRATE_MODE_CONSTANT;
    in->n_frames = guessed || info->frames == SF_COUNT_MAX ? 0 : info->frames;
    return true;
}

// Believes the length in a piped WAV unless it is a placeholder. In that case libsndfile would stop
// there, so the rest is read as bare samples.
static bool take_pipe_length(struct audio_in *in, SF_INFO info, struct gj_error *error)
{
    // libsndfile opens these, but loses its place in them.
    const int container = info.format & SF_FORMAT_TYPEMASK;
    if (container == SF_FORMAT_RF64 || container == SF_FORMAT_CAF)
        return gj_fail(error, "cannot read %s: RF64 and CAF cannot come through a pipe", in->name);
    const long long bytes = wav_bytes(&info);
    if (bytes < 0)
        return true;
    if (bytes > 0 && bytes <= UINT32_MAX && !is_placeholder(bytes)) {
        in->n_frames = info.frames;
        return true;
    }
    sf_close(in->file);
    info.format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | (info.format & SF_FORMAT_SUBMASK);
    return open_sound(in, &info, error);
}

bool audio_in_open(struct audio_in *in, const char *path, struct gj_error *error)
{
    SF_INFO info = {0};
    if (!open_descriptor(in, path, error) || !open_sound(in, &info, error))
        return false;
    in->rate = info.samplerate;
    in->n_channels = info.channels;
    in->format = info.format;
    if (is_pipe(in) ? !take_pipe_length(in, info, error) : !take_file_length(in, &info, error))
        return false;
    in->interleaved = malloc(BUFFER_SAMPLES * sizeof *in->interleaved);
    return in->interleaved || gj_fail(error, "out of memory");
}

bool audio_in_open_pair(struct audio_in *in, const char *path, const int channels[2],
                        struct gj_error *error)
{
    if (!audio_in_open(in, path, error))
        return false;
    if (in->n_channels == 1)
        return gj_fail(error, "%s is mono; two channels are needed, one for each microphone",
                       in->name);
    const int highest = MAX(channels[0], channels[1]) + 1;
    if (highest > in->n_channels)
        return gj_fail(error, "%s has %d channels, so there is no channel %d", in->name,
                       in->n_channels, highest);
    if (in->rate < GJ_MIN_RATE || in->rate > GJ_MAX_RATE)
        return gj_fail(error, "%s has a sample rate of %d Hz; it must be from %d to %d", in->name,
                       in->rate, GJ_MIN_RATE, GJ_MAX_RATE);
    return true;
}

static void pick_channel(const float *restrict from, size_t stride, float *restrict to,
                         size_t count)
{
    size_t i = 0;
    // A fixed stride and count let the compiler vectorise the usual case.
    for (; stride == 2 && i + 8 < count; i += 8)
        for (size_t j = i; j < i + 8; j++)
            to[j] = from[2 * j];
    for (; i < count; i++)
        to[i] = from[i * stride];
}

static bool check_end(const struct audio_in *in, struct gj_error *error)
{
    const double seconds = (double)in->n_read / in->rate;
    if (sf_error(in->file))
        return gj_fail(error, "%s is damaged or truncated after %.2f s: %s", in->name, seconds,
                       sf_strerror(in->file));
    if (in->n_read < in->n_frames)
        return gj_fail(error, "%s is truncated: it ends after %.2f of %.2f s", in->name, seconds,
                       (double)in->n_frames / in->rate);
    return in->n_read > 0 || gj_fail(error, "%s is empty: it holds no samples", in->name);
}

long audio_in_read(struct audio_in *in, const int channels[2], float *const samples[2], size_t most,
                   struct gj_error *error)
{
    size_t done = 0;
    while (done < most) {
        const size_t wanted = MIN(most - done, (size_t)BUFFER_SAMPLES / in->n_channels);
        const size_t got = sf_readf_float(in->file, in->interleaved, (sf_count_t)wanted);
        for (int i = 0; i < 2; i++)
            pick_channel(in->interleaved + channels[i], in->n_channels, samples[i] + done, got);
        in->n_read += (int64_t)got;
        done += got;
        if (got < wanted || sf_error(in->file))
            return check_end(in, error) ? (long)done : -1;
    }
    return (long)done;
}

void audio_in_close(struct audio_in *in)
{
    if (in->file)
        sf_close(in->file);
    if (in->name && in->descriptor >= 0)
        close(in->descriptor);
    free(in->interleaved);
    *in = (struct audio_in){0};
}

bool parse_channels(const char *text, int channels[2], struct gj_error *error)
{
    double numbers[2];
    if (parse_numbers(text, "--channels", 1, MAX_CHANNELS, numbers, 2, error) != 2 ||
        numbers[0] != (int)numbers[0] || numbers[1] != (int)numbers[1] || numbers[0] == numbers[1])
        return gj_fail(error,
                       "--channels takes two different channels counted from 1, such as 3,4; "
                       "not \"%s\"",
                       text);
    channels[0] = (int)numbers[0] - 1;
    channels[1] = (int)numbers[1] - 1;
    return true;
}
