#include "cli/audio_in.h"

#include "cli/options.h"
#include "dsp/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

// The most samples in one read. libsndfile allows 1024 channels.
enum { BUFFER_SAMPLES = 16384, MAX_CHANNELS = 1024 };

// A program that streams a WAV cannot know its length, and writes one near 2 or 4 GB.
static bool is_placeholder(long long bytes)
{
    const long long slack = 1 << 16;
    return llabs(bytes - (1LL << 31)) < slack || llabs(bytes - (1LL << 32)) < slack;
}

// libsndfile reads what there is of a file that was cut short, and says so only in its log.
static bool log_tells_of_truncation(char *log)
{
    static const char *const sizes[] = {
        " data : %lld (should be %lld", " SSND : %lld (should be %lld",
        " riff : %lld (should be %lld", " Riff size : %lld (should be %lld",
        " Data Size : %lld (should be %lld"};
    if (strstr(log, "lacks an end-of-stream bit") || strstr(log, "ended unexpectedly"))
        return true;
    for (char *line; (line = strsep(&log, "\n"));)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            long long promised, present;
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
            if (sscanf(line, sizes[i], &promised, &present) == 2 && promised > present &&
                !is_placeholder(promised))
                return true;
#pragma GCC diagnostic pop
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

bool audio_in_open(struct audio_in *in, const char *path, struct gj_error *error)
{
    if (!open_descriptor(in, path, error))
        return false;
    SF_INFO info = {0};
    in->file = sf_open_fd(in->descriptor, SFM_READ, &info, SF_FALSE);
    if (!in->file)
        return gj_fail(error, "cannot read %s as audio: %s", in->name, sf_strerror(NULL));
    in->rate = info.samplerate;
    in->n_channels = info.channels;
    in->format = info.format;
    in->n_frames = info.seekable && info.frames != SF_COUNT_MAX ? info.frames : 0;

    char log[4096];
    sf_command(in->file, SFC_GET_LOG_INFO, log, sizeof log);
    if (log_tells_of_truncation(log))
        return gj_fail(error, "%s is truncated: it holds less audio than it should", in->name);
    if (info.frames == 0)
        return gj_fail(error, "%s is empty: it holds no samples", in->name);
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
