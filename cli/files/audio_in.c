#include "cli/files/audio_in.h"

#include "cli/files/header_length.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

// The most samples in one read.
enum { BUFFER_SAMPLES = 16 * AUDIO_MOST_CHANNELS };

// Codecs pad and trim a file's ends by less than this.
static const double LENGTH_SLACK_S = 0.25;

static bool open_descriptor(struct audio_in *in, const char *path, struct gj_error *error)
{
    const bool is_stdin = !strcmp(path, "-");
    *in = (struct audio_in){.name = is_stdin ? "standard input" : path};
    in->descriptor =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (in->descriptor < 0 || fstat(in->descriptor, &status) != 0)
        return gj_fail(error, "cannot read %s: %s", in->name, strerror(errno));
    if (S_ISDIR(status.st_mode))
        return gj_fail(error, "%s is a folder, not an audio file", in->name);
    if (isatty(in->descriptor))
        return gj_fail(error, "%s is a terminal, not audio", in->name);
    if (S_ISREG(status.st_mode) && status.st_size == 0)
        return gj_fail(error, "%s is empty", in->name);
    in->is_pipe = lseek(in->descriptor, 0, SEEK_CUR) < 0;
    return true;
}

static bool fail_to_read(const struct audio_in *in, const struct gj_error *cause,
                         struct gj_error *error)
{
    return gj_fail(error, "cannot read %s as audio: %s", in->name, cause->text);
}

// Copies bytes that lie `ahead` in a file, or that come next in a pipe, and leaves them to be read.
static size_t peek(const struct audio_in *in, off_t ahead, unsigned char *bytes, size_t most)
{
    const int from = in->descriptor;
    ssize_t count = in->is_pipe ? recv(from, bytes, most, MSG_PEEK | MSG_WAITALL)
                                : pread(from, bytes, most, lseek(from, 0, SEEK_CUR) + ahead);
    int copy[2];
    if (count < 0 && errno == ENOTSOCK && pipe2(copy, O_CLOEXEC) == 0) {
        count = tee(from, copy[1], most, 0) > 0 ? read(copy[0], bytes, most) : 0;
        close(copy[0]);
        close(copy[1]);
    }
    return MAX(count, 0);
}

// libsndfile would open the compressed kinds too, but stops at the first joint or at a guessed
// length. In a pipe it gets one try, and loses its place in most kinds.
static bool suits_libsndfile(const struct audio_in *in, const unsigned char start[12])
{
    if (in->is_pipe)
        return (!memcmp(start, "RIFF", 4) && !memcmp(start + 8, "WAVE", 4)) ||
               !memcmp(start, ".snd", 4) || !memcmp(start, "FORM", 4);
    return start[0] != 0xff && memcmp(start, "ID3", 3) != 0 && memcmp(start, "fLaC", 4) != 0 &&
           memcmp(start, "OggS", 4) != 0;
}

static bool open_samples(struct audio_in *in, int descriptor, SF_INFO info, struct gj_error *error)
{
    struct gj_error cause;
    in->samples = audio_format_open(descriptor, SFM_READ, &info, &cause);
    in->rate = info.samplerate;
    in->n_channels = info.channels;
    in->format = info.format;
    // In a pipe that gives no length, libsndfile counts the frames of the largest possible file.
    in->n_frames = info.frames < SF_COUNT_MAX / (16 * AUDIO_MOST_CHANNELS) ? info.frames : 0;
    return in->samples || fail_to_read(in, &cause, error);
}

// 0 unless the samples lie plainly one after another.
static int frame_bytes(const struct audio_in *in)
{
    const int container = in->format & SF_FORMAT_TYPEMASK;
    const bool plain = container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
                       container == SF_FORMAT_RF64 || container == SF_FORMAT_W64 ||
                       container == SF_FORMAT_AIFF || container == SF_FORMAT_CAF ||
                       container == SF_FORMAT_AU;
    const int samples = in->format & SF_FORMAT_SUBMASK;
    const bool one_byte = samples == SF_FORMAT_PCM_U8 || samples == SF_FORMAT_PCM_S8 ||
                          samples == SF_FORMAT_ULAW || samples == SF_FORMAT_ALAW;
    return plain ? in->n_channels * (one_byte ? 1 : audio_format_bits(samples) / 8) : 0;
}

// From here to the end, whatever the header says.
static bool read_on_as_bare_samples(struct audio_in *in, struct gj_error *error)
{
    const bool swapped = sf_command(in->header, SFC_RAW_DATA_NEEDS_ENDSWAP, NULL, 0);
    const int order = swapped == (BYTE_ORDER == BIG_ENDIAN) ? SF_ENDIAN_LITTLE : SF_ENDIAN_BIG;
    const SF_INFO bare = {.samplerate = in->rate,
                          .channels = in->n_channels,
                          .format = SF_FORMAT_RAW | order | (in->format & SF_FORMAT_SUBMASK)};
    const int bytes = frame_bytes(in);
    if (in->is_pipe)
        return open_samples(in, in->descriptor, bare, error);
    sf_count_t start = lseek(in->descriptor, 0, SEEK_CUR);
    const off_t end = lseek(in->descriptor, 0, SEEK_END);
    lseek(in->descriptor, 0, SEEK_SET);
    if (!open_samples(in, in->descriptor, bare, error))
        return false;
    sf_command(in->samples, SFC_SET_RAW_START_OFFSET, &start, sizeof start);
    sf_seek(in->samples, 0, SEEK_SET);
    in->n_frames = (end - start) / bytes;
    return true;
}

static bool fail_as_joined(const struct audio_in *in, struct gj_error *error)
{
    return gj_fail(error, "%s is two WAV files end to end; join them with sox or ffmpeg", in->name);
}

// Looks past the samples that the header promises: in a file at the start, in a pipe once there.
static bool mind_tail(struct audio_in *in, struct gj_error *error)
{
    unsigned char bytes[TAIL_BYTES];
    const enum tail tail =
        classify_tail(bytes, peek(in, in->n_frames * frame_bytes(in), bytes, sizeof bytes));
    if (tail == TAIL_WAV)
        return fail_as_joined(in, error);
    return tail == TAIL_NONE || read_on_as_bare_samples(in, error);
}

static bool take_length(struct audio_in *in, struct gj_error *error)
{
    if (!in->is_pipe)
        return frame_bytes(in) == 0 || mind_tail(in, error);
    const int64_t bytes = MIN(in->n_frames, UINT32_MAX) * frame_bytes(in);
    if (bytes > 0 && bytes <= UINT32_MAX && !is_placeholder(bytes))
        return true;
    in->n_frames = 0;
    return frame_bytes(in) == 0 || read_on_as_bare_samples(in, error);
}

static bool start_decoder(struct audio_in *in, const struct reading *reading,
                          struct gj_error *error)
{
    struct gj_error cause;
    if (in->path &&
        !contents_probe(&in->contents, in->path, in->descriptor, reading->stream, &cause))
        return fail_to_read(in, &cause, error);
    const struct decoding decoding = {in->path, in->descriptor, &in->contents, reading->stream,
                                      reading->folds_surround};
    const int samples = decoder_start(&in->decoder, &decoding, &cause);
    if (samples < 0)
        return fail_to_read(in, &cause, error);
    in->is_decoded = true;
    const bool opened = open_samples(in, samples, (SF_INFO){0}, error);
    close(samples);
    if (!opened && !decoder_finish(&in->decoder, &cause))
        return fail_to_read(in, &cause, error);
    const int bits = in->contents.sound ? in->contents.sound->bits : 0;
    in->format = bits == 16 ? SF_FORMAT_PCM_16 : bits == 24 ? SF_FORMAT_PCM_24 : 0;
    return opened;
}

static bool fail_as_truncated(const struct audio_in *in, struct gj_error *error)
{
    return gj_fail(error, "%s is truncated: it holds less audio than it should", in->name);
}

static bool open_any_kind(struct audio_in *in, const char *path, const struct reading *reading,
                          struct gj_error *error)
{
    if (!in->is_pipe)
        in->path = strcmp(path, "-") != 0 ? path : "/dev/stdin";
    unsigned char start[12] = {0};
    if (peek(in, 0, start, sizeof start) == 0)
        return gj_fail(error, "cannot read %s as audio: it is empty", in->name);
    if (!in->is_pipe && !memcmp(start, "OggS", 4) && !ogg_has_its_end(in->descriptor))
        return fail_as_truncated(in, error);
    if (!suits_libsndfile(in, start))
        return start_decoder(in, reading, error);
    if (!open_samples(in, in->descriptor, (SF_INFO){0}, error)) {
        // That is what libsndfile says of a second header. FFmpeg would stop there in silence.
        if (strstr(error->text, "No 'RIFF' chunk marker"))
            return fail_as_joined(in, error);
        return !in->is_pipe && start_decoder(in, reading, error);
    }
    if (!in->is_pipe && is_truncated(in->samples))
        return fail_as_truncated(in, error);
    in->header = in->samples;
    return take_length(in, error);
}

static bool open_raw(struct audio_in *in, const struct raw_layout *raw, struct gj_error *error)
{
    const int format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | audio_format_of_samples(raw->samples);
    return open_samples(
        in, in->descriptor,
        (SF_INFO){.samplerate = raw->rate, .channels = raw->n_channels, .format = format}, error);
}

bool audio_in_open(struct audio_in *in, const char *path, const struct reading *reading,
                   struct gj_error *error)
{
    static const struct reading plainly;
    reading = reading ? reading : &plainly;
    if (!open_descriptor(in, path, error) ||
        !(reading->raw.samples ? open_raw(in, &reading->raw, error)
                               : open_any_kind(in, path, reading, error)))
        return false;
    if (reading->stream > 1 && !in->is_decoded)
        return gj_fail(error, "%s has no sound track %d, only 1; --channels picks its channels",
                       in->name, reading->stream);
    in->seconds = in->is_decoded ? in->contents.seconds : (double)in->n_frames / in->rate;
    in->interleaved = malloc(BUFFER_SAMPLES * sizeof *in->interleaved);
    return in->interleaved || gj_fail(error, "out of memory");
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

static bool is_cut_short(const struct audio_in *in)
{
    const struct contents *contents = &in->contents;
    if (!in->is_decoded)
        return in->n_read < in->n_frames;
    // A container's length may be that of a longer picture, but FFmpeg sees where one breaks off.
    return (double)in->n_read / in->rate < in->seconds - LENGTH_SLACK_S && !contents->is_guess &&
           (contents->wrapper != WRAPPER_CONTAINER || in->damage.text[0]);
}

static bool check_end(struct audio_in *in, struct gj_error *error)
{
    const double seconds = (double)in->n_read / in->rate;
    struct gj_error cause;
    const bool failed = sf_error(in->samples) ? !gj_fail(&cause, "%s", sf_strerror(in->samples))
                                              : !decoder_finish(&in->decoder, &cause);
    if (failed)
        return gj_fail(error, "%s is damaged or truncated after %.2f s: %s", in->name, seconds,
                       cause.text);
    in->damage = ffmpeg_complaint(&in->decoder.reader);
    if (in->contents.wrapper == WRAPPER_FLAC && in->seconds > 0 &&
        seconds > in->seconds + LENGTH_SLACK_S)
        gj_fail(&in->damage, "FLAC may lose a frame where cat joins it");
    if (is_cut_short(in))
        return gj_fail(error, "%s is truncated: it ends after %.2f of %.2f s", in->name, seconds,
                       in->seconds);
    if (in->n_read == 0 && in->is_pipe && in->damage.text[0])
        return gj_fail(error, "%s is damaged, or of a kind that cannot come through a pipe",
                       in->name);
    return in->n_read > 0 || gj_fail(error, "%s is empty: it holds no samples", in->name);
}

long audio_in_read(struct audio_in *in, const int *picked, int n_picked, float *const *samples,
                   size_t most, struct gj_error *error)
{
    size_t done = 0;
    while (done < most) {
        if (in->is_pipe && in->n_frames && in->n_read == in->n_frames && !mind_tail(in, error))
            return -1;
        int64_t wanted = (int64_t)MIN(most - done, (size_t)BUFFER_SAMPLES / in->n_channels);
        if (in->n_frames)
            wanted = MIN(wanted, in->n_frames - in->n_read);
        const size_t got = sf_readf_float(in->samples, in->interleaved, wanted);
        for (int i = 0; i < n_picked; i++)
            pick_channel(in->interleaved + picked[i], in->n_channels, samples[i] + done, got);
        in->n_read += (int64_t)got;
        done += got;
        if (got == 0 || sf_error(in->samples))
            return check_end(in, error) ? (long)done : -1;
    }
    return (long)done;
}

void audio_in_close(struct audio_in *in)
{
    if (in->samples && in->samples != in->header)
        sf_close(in->samples);
    if (in->header)
        sf_close(in->header);
    decoder_close(&in->decoder);
    contents_free(&in->contents);
    if (in->name && in->descriptor >= 0)
        close(in->descriptor);
    free(in->interleaved);
    *in = (struct audio_in){0};
}

void audio_in_glance(struct audio_in *in, const char *path)
{
    struct gj_error unused;
    unsigned char start[12] = {0};
    if (!open_descriptor(in, path, &unused) || peek(in, 0, start, sizeof start) == 0)
        return;
    if (suits_libsndfile(in, start) && open_samples(in, in->descriptor, (SF_INFO){0}, &unused)) {
        in->header = in->samples;
        return;
    }
    contents_probe(&in->contents, path, in->descriptor, 0, &unused);
    in->n_channels = in->contents.n_channels;
}
