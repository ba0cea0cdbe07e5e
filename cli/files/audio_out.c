#include "cli/files/audio_out.h"

#include "cli/files/encoder.h"
#include "cli/files/tags.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { BUFFER_SAMPLES = 8192 };

// libsndfile goes back to finish a WAV header, and so writes none to a pipe. This one gives the
// length if it is known, and otherwise the largest, which readers take as "until the end".
static bool write_stream_header(struct audio_out *out, int64_t n_frames, struct gj_error *error)
{
    const uint32_t bits = audio_format_bits(out->format.info.format),
                   rate = out->format.info.samplerate;
    const uint32_t frame_bytes = out->format.info.channels * bits / 8;
    const int64_t bytes = n_frames * frame_bytes;
    const bool fits = bytes > 0 && bytes < UINT32_MAX - 36;
    const struct {
        char riff[4];
        uint32_t riff_bytes;
        char wave[4], fmt[4];
        uint32_t fmt_bytes;
        uint16_t encoding, n_channels;
        uint32_t rate, bytes_per_s;
        uint16_t frame_bytes, bits;
        char data[4];
        uint32_t data_bytes;
    } header = {{'R', 'I', 'F', 'F'},
                htole32(fits ? bytes + 36 : UINT32_MAX),
                {'W', 'A', 'V', 'E'},
                {'f', 'm', 't', ' '},
                htole32(16),
                htole16(audio_format_is_float(out->format.info.format) ? 3 : 1),
                htole16(out->format.info.channels),
                htole32(rate),
                htole32(rate * frame_bytes),
                htole16(frame_bytes),
                htole16(bits),
                {'d', 'a', 't', 'a'},
                htole32(fits ? bytes : UINT32_MAX)};
    return output_file_write(&out->file, &header, sizeof header, error);
}

static bool can_rewind(int descriptor)
{
    return lseek(descriptor, 0, SEEK_CUR) == 0 && !(fcntl(descriptor, F_GETFL) & O_APPEND);
}

static bool fail_to_write(const struct audio_out *out, const char *cause, struct gj_error *error)
{
    return gj_fail(error, "cannot write %s: %s", out->file.name, cause);
}

static bool open_encoded(struct audio_out *out, const struct audio_shape *shape,
                         const struct audio_in *source, struct gj_error *error)
{
    struct gj_error cause;
    const struct encoding encoding = {&out->format, shape, source, out->file.descriptor};
    const int samples = encoder_start(&out->encoder, &encoding, &out->left_out, &cause);
    if (samples >= 0) {
        out->sound = audio_format_open(samples, SFM_WRITE, &out->format.info, &cause);
        close(samples);
    }
    return out->sound || fail_to_write(out, cause.text, error);
}

static bool open_uncompressed(struct audio_out *out, const struct audio_shape *shape,
                              const struct audio_in *source, struct gj_error *error)
{
    SF_INFO *info = &out->format.info;
    const int container = info->format & SF_FORMAT_TYPEMASK;
    const bool is_wav = container == SF_FORMAT_WAV || container == SF_FORMAT_RF64;
    if (!can_rewind(out->file.descriptor) && lseek(out->file.descriptor, 0, SEEK_CUR) >= 0)
        return gj_fail(error, "will not append audio to a file; use > in place of >>");
    if (is_wav && !can_rewind(out->file.descriptor)) {
        info->format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | (info->format & SF_FORMAT_SUBMASK);
        if (!write_stream_header(out, shape->n_frames, error))
            return false;
    }
    struct gj_error cause;
    out->sound = audio_format_open(out->file.descriptor, SFM_WRITE, info, &cause);
    if (!out->sound)
        return fail_to_write(out, cause.text, error);
    if (container == SF_FORMAT_RF64 && out->format.kind->container == SF_FORMAT_WAV)
        sf_command(out->sound, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    // The peak chunk costs a pass over the samples, and its date makes equal outputs differ. RF64
    // has none, and gains one from this call.
    if (container != SF_FORMAT_RF64)
        sf_command(out->sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    if (source)
        tags_copy(source, out->sound);
    if (shape->comment)
        sf_set_string(out->sound, SF_STR_COMMENT, shape->comment);
    return true;
}

bool audio_out_open(struct audio_out *out, const char *path, const struct audio_shape *shape,
                    const struct audio_in *source, struct gj_error *error)
{
    *out = (struct audio_out){0};
    if (!audio_format_choose(path, shape, &out->format, error) ||
        !output_file_open(&out->file, path, error))
        return false;
    if (isatty(out->file.descriptor))
        return gj_fail(error, "will not write audio to a terminal; name a file or use a pipe");
    return out->format.codec ? open_encoded(out, shape, source, error)
                             : open_uncompressed(out, shape, source, error);
}

// Gives libsndfile's verdict, or that of the encoder, which knows better.
static bool finish_sound(struct audio_out *out, struct gj_error *error)
{
    errno = 0;
    const int failure = sf_close(out->sound), cause = errno;
    out->sound = NULL;
    struct gj_error complaint;
    if (out->encoder.pid && !encoder_finish(&out->encoder, &complaint))
        return fail_to_write(out, complaint.text, error);
    // libsndfile drops any failure to finish the header.
    if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == EIO)
        return fail_to_write(out, strerror(cause), error);
    return !failure || fail_to_write(out, sf_error_number(failure), error);
}

// libsndfile's own conversion either wraps or rounds downward.
static sf_count_t write_integers(const struct audio_out *out, const float *samples, size_t count)
{
    const int bits = MIN(audio_format_bits(out->format.info.format), 24);
    const float full_scale = (float)(1 << (bits - 1));
    int integers[BUFFER_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        const float scaled = MIN(samples[i] * full_scale, full_scale - 1);
        integers[i] = (int)lrintf(MAX(scaled, -full_scale)) * (1 << (32 - bits));
    }
    return sf_write_int(out->sound, integers, (sf_count_t)count);
}

static bool write_samples(struct audio_out *out, const float *samples, size_t count,
                          struct gj_error *error)
{
    const int format = out->format.info.format, bits = audio_format_bits(format);
    const sf_count_t written = audio_format_is_float(format)
                                   ? sf_write_float(out->sound, samples, (sf_count_t)count)
                                   : write_integers(out, samples, count);
    if (written != (sf_count_t)count) {
        fail_to_write(out, sf_strerror(out->sound), error);
        finish_sound(out, error);
        return false;
    }
    out->n_written += written;
    const int container = format & SF_FORMAT_TYPEMASK;
    if ((container == SF_FORMAT_AIFF || container == SF_FORMAT_WAV) &&
        out->n_written * bits / 8 > AUDIO_MOST_32_BIT_BYTES)
        return fail_to_write(out, "that kind of file ends at 4 GB; use .rf64 or .flac", error);
    return true;
}

bool audio_out_write(struct audio_out *out, const float *const *channels, size_t n_frames,
                     struct gj_error *error)
{
    const size_t n_channels = out->format.info.channels, most = BUFFER_SAMPLES / n_channels;
    float interleaved[BUFFER_SAMPLES];
    for (size_t done = 0; done < n_frames; done += most) {
        const size_t count = MIN(most, n_frames - done);
        for (size_t channel = 0; n_channels > 1 && channel < n_channels; channel++)
            for (size_t i = 0; i < count; i++)
                interleaved[i * n_channels + channel] = channels[channel][done + i];
        if (!write_samples(out, n_channels > 1 ? interleaved : channels[0] + done,
                           count * n_channels, error))
            return false;
    }
    return true;
}

bool audio_out_commit(struct audio_out *out, struct gj_error *error)
{
    return finish_sound(out, error) && output_file_commit(&out->file, error);
}

void audio_out_close(struct audio_out *out)
{
    ffmpeg_close(&out->encoder);
    if (out->sound)
        sf_close(out->sound);
    out->sound = NULL;
    output_file_close(&out->file);
}
