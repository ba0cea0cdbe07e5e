#include "cli/files/audio_out.h"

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
    const uint32_t bits = audio_format_bits(out->info.format), rate = out->info.samplerate;
    const uint32_t frame_bytes = out->info.channels * bits / 8;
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
                htole16(audio_format_is_float(out->info.format) ? 3 : 1),
                htole16(out->info.channels),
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

bool audio_out_open(struct audio_out *out, const char *path, const struct audio_shape *shape,
                    struct gj_error *error)
{
    *out = (struct audio_out){0};
    if (!audio_format_choose(path, shape, &out->info, error) ||
        !output_file_open(&out->file, path, error))
        return false;
    if (isatty(out->file.descriptor))
        return gj_fail(error, "will not write audio to a terminal; name a file or use a pipe");

    SF_INFO info = out->info;
    const int container = info.format & SF_FORMAT_TYPEMASK;
    if ((container == SF_FORMAT_WAV || container == SF_FORMAT_RF64) &&
        !can_rewind(out->file.descriptor)) {
        info.format = SF_FORMAT_RAW | SF_ENDIAN_LITTLE | (info.format & SF_FORMAT_SUBMASK);
        if (lseek(out->file.descriptor, 0, SEEK_CUR) >= 0)
            return gj_fail(error, "will not append audio to a file; use > in place of >>");
        if (!write_stream_header(out, shape->n_frames, error))
            return false;
    }
    struct gj_error cause;
    out->sound = audio_format_open(out->file.descriptor, SFM_WRITE, &info, &cause);
    if (!out->sound)
        return gj_fail(error, "cannot write %s: %s", out->file.name, cause.text);
    if (container == SF_FORMAT_RF64 && !strcasestr(path, ".rf64"))
        sf_command(out->sound, SFC_RF64_AUTO_DOWNGRADE, NULL, SF_TRUE);
    // The peak chunk costs a pass over the samples, and its date makes equal outputs differ. RF64
    // has none, and gains one from this call.
    if (container != SF_FORMAT_RF64)
        sf_command(out->sound, SFC_SET_ADD_PEAK_CHUNK, NULL, SF_FALSE);
    return true;
}

// libsndfile's own conversion either wraps or rounds downward.
static sf_count_t write_integers(const struct audio_out *out, const float *samples, size_t count)
{
    const int bits = MIN(audio_format_bits(out->info.format), 24);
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
    const int format = out->info.format, bits = audio_format_bits(format);
    const sf_count_t written = bits && !audio_format_is_float(format)
                                   ? write_integers(out, samples, count)
                                   : sf_write_float(out->sound, samples, (sf_count_t)count);
    if (written != (sf_count_t)count || sf_error(out->sound))
        return gj_fail(error, "cannot write %s: %s", out->file.name, sf_strerror(out->sound));
    out->n_written += written;
    if ((format & SF_FORMAT_TYPEMASK) == SF_FORMAT_AIFF &&
        out->n_written * bits / 8 > AUDIO_MOST_32_BIT_BYTES)
        return gj_fail(error, "cannot write %s: AIFF ends at 4 GB; use .wav or .flac",
                       out->file.name);
    return true;
}

bool audio_out_write(struct audio_out *out, const float *const *channels, size_t n_frames,
                     struct gj_error *error)
{
    const size_t n_channels = out->info.channels, most = BUFFER_SAMPLES / n_channels;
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
    errno = 0;
    const int failure = sf_close(out->sound);
    out->sound = NULL;
    // The encoders write their last block here, and libsndfile drops any failure of that.
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO)
        return gj_fail(error, "cannot write %s: %s", out->file.name, strerror(errno));
    if (failure)
        return gj_fail(error, "cannot write %s: %s", out->file.name, sf_error_number(failure));
    return output_file_commit(&out->file, error);
}

void audio_out_close(struct audio_out *out)
{
    if (out->sound)
        sf_close(out->sound);
    out->sound = NULL;
    output_file_close(&out->file);
}
