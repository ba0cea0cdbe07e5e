#include "cli/files/encoder.h"

#include "cli/files/tags.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void add_track_tag(struct ffmpeg *encoder, const struct audio_in *source, const char *name)
{
    const char *value = find_tag(source->contents.track_tags, name);
    if (!value)
        return;
    ffmpeg_add_words(encoder, "-metadata:s:a:0");
    ffmpeg_add(encoder, "%s=%s", name, value);
}

// The source is FFmpeg's input 1.
static void keep_from_source(struct ffmpeg *encoder, const struct file_kind *kind,
                             const struct audio_in *source)
{
    const struct contents *contents = &source->contents;
    if (kind->pictures == HOLDS_VIDEO)
        ffmpeg_add_words(encoder, "-map 1:v?");
    else if (kind->pictures == HOLDS_COVER && contents->has_cover)
        ffmpeg_add_words(encoder, "-map 1:v -map -1:V?");
    ffmpeg_add_words(encoder, "-map 0:a");
    // Further sound tracks, subtitles and their fonts are sure to fit only the same kind of file.
    if (kind->pictures == HOLDS_VIDEO && kind == file_kind_of(source->path))
        ffmpeg_add_words(encoder, "-map 1:a -map -1:a:0 -map 1:s? -map 1:t? "
                                  "-disposition:a 0 -disposition:a:0 default");
    ffmpeg_add_words(encoder, contents->wrapper == WRAPPER_OGG ? "-map_metadata:g 1:s:a:0"
                                                               : "-map_metadata:g 1:g");
    if (tags_channel_names(source))
        ffmpeg_add_words(encoder, "-metadata comment=");
    if (kind->pictures == HOLDS_VIDEO) {
        add_track_tag(encoder, source, "language");
        add_track_tag(encoder, source, "title");
    }
}

static void describe_encoding(struct ffmpeg *encoder, const struct audio_format *format,
                              const struct audio_in *source, const char *comment)
{
    const SF_INFO *info = &format->info;
    char samples[16], words[128];
    snprintf(samples, sizeof samples, "%c%dle", audio_format_is_float(info->format) ? 'f' : 's',
             audio_format_bits(info->format));
    snprintf(words, sizeof words, "ffmpeg -nostdin -v error -y -f %s -ar %d -ac %d", samples,
             info->samplerate, info->channels);
    ffmpeg_add_words(encoder, words);
    ffmpeg_add_input(encoder, NULL);
    if (source && source->path) {
        // The source may be our standard input, which is not the encoder's.
        snprintf(words, sizeof words, "/proc/%d/fd/%d", getpid(), source->descriptor);
        ffmpeg_add_input(encoder, source->path == source->name ? source->path : words);
        keep_from_source(encoder, format->kind, source);
    }
    if (comment) {
        ffmpeg_add_words(encoder, "-metadata");
        ffmpeg_add(encoder, "comment=%s", comment);
    }
    snprintf(words, sizeof words, "-c copy -c:a:0 %s%s -f %s file:/dev/stdout",
             format->codec[0] ? "" : "pcm_", format->codec[0] ? format->codec : samples,
             format->kind->muxer);
    ffmpeg_add_words(encoder, words);
}

int encoder_start(struct ffmpeg *encoder, const struct audio_format *format,
                  const struct audio_in *source, const char *comment, int output,
                  struct gj_error *cause)
{
    int ends[2];
    if (source && source->is_decoded && !source->path && format->kind->pictures == HOLDS_VIDEO) {
        gj_fail(cause, "a picture cannot be kept from a pipe; name the file");
        return -1;
    }
    if (pipe2(ends, O_CLOEXEC) != 0) {
        gj_fail(cause, "%s", strerror(errno));
        return -1;
    }
    // An encoder that fails must not take us with it before we have said why.
    signal(SIGPIPE, SIG_IGN);
    describe_encoding(encoder, format, source, comment);
    const bool started = ffmpeg_start(encoder, ends[0], output, cause);
    close(ends[0]);
    if (!started)
        close(ends[1]);
    return started ? ends[1] : -1;
}

bool encoder_finish(struct ffmpeg *encoder, struct gj_error *cause)
{
    if (!ffmpeg_wait(encoder, cause))
        return false;
    // Before version 6 these leave the exit status at 0.
    const char *line = strstr(encoder->log, "Error writing trailer");
    line = line ? line : strstr(encoder->log, "Error closing file");
    if (!line)
        return true;
    const char *end = strchrnul(line, '\n'), *colon = memrchr(line, ':', end - line);
    line = colon ? colon + 2 : line;
    return gj_fail(cause, "%.*s", (int)(end - line), line);
}
