#include "cli/files/encoder.h"

#include "cli/files/tags.h"
#include "cli/files/tracks.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// Makes the source FFmpeg's input 1. Returns the place of the new sound among the tracks.
static int keep_from_source(struct ffmpeg *encoder, const struct encoding *encoding,
                            struct gj_error *left_out)
{
    const struct audio_in *source = encoding->source;
    const struct contents *contents = &source->contents;
    const struct file_kind *kind = encoding->format->kind;
    // The source may be our standard input, which is not the encoder's.
    char descriptor[64];
    snprintf(descriptor, sizeof descriptor, "/proc/%d/fd/%d", getpid(), source->descriptor);
    ffmpeg_add_input(encoder, source->path == source->name ? source->path : descriptor);
    if (kind->holds & HOLDS_TRACKS)
        add_common_clock(encoder, contents, 1);

    if (contents->wrapper == WRAPPER_OGG)
        ffmpeg_add_words(encoder, "-map_metadata:g 1:s:a:%d", contents->sound->number - 1);
    else
        ffmpeg_add_words(encoder, "-map_metadata:g 1:g");
    if (tags_channel_names(source))
        ffmpeg_add_words(encoder, "-metadata comment=");
    const int64_t time_code = tags_time_code(source, encoding->shape->rate);
    if (time_code >= 0)
        ffmpeg_add_words(encoder, "-metadata time_reference=%lld", (long long)time_code);
    if (!source->is_decoded) {
        ffmpeg_add_words(encoder, "-map 0:a");
        return 0;
    }
    const struct track_plan plan = {contents, kind, kind == file_kind_of(source->path),
                                    encoding->shape->microphones, encoding->shape->n_microphones};
    return add_tracks(encoder, &plan, left_out);
}

static void describe_encoding(struct ffmpeg *encoder, const struct encoding *encoding,
                              struct gj_error *left_out)
{
    const struct audio_format *format = encoding->format;
    const SF_INFO *info = &format->info;
    char bare[16];
    snprintf(bare, sizeof bare, "pcm_%c%dle", audio_format_is_float(info->format) ? 'f' : 's',
             audio_format_bits(info->format));
    ffmpeg_add_words(encoder, "ffmpeg -nostdin -v error -y -f %s -ar %d -ac %d -i pipe:0",
                     bare + strlen("pcm_"), info->samplerate, info->channels);
    const bool has_source = encoding->source && encoding->source->path;
    const int place = has_source ? keep_from_source(encoder, encoding, left_out) : 0;
    if (encoding->source) {
        ffmpeg_add_words(encoder, "-metadata");
        ffmpeg_add(encoder, "encoding_tool=" CLEANED_MARK);
        // QuickTime and Matroska have no place for that.
        ffmpeg_add_words(encoder, "-metadata:s:%d", place);
        ffmpeg_add(encoder, "handler_name=" CLEANED_MARK);
    }
    if (encoding->shape->is_rate_fixed)
        ffmpeg_add_words(encoder, "-ar:%d %d", place, info->samplerate);
    if (encoding->shape->comment) {
        ffmpeg_add_words(encoder, "-metadata");
        ffmpeg_add(encoder, "comment=%s", encoding->shape->comment);
    }
    add_codec(encoder, format->codec->name[0] ? format->codec : &(struct codec){.name = bare},
              place, info->channels);
    ffmpeg_add_words(encoder, "-f %s file:/dev/stdout", format->kind->muxer);
}

int encoder_start(struct ffmpeg *encoder, const struct encoding *encoding,
                  struct gj_error *left_out, struct gj_error *cause)
{
    const struct audio_in *source = encoding->source;
    int ends[2];
    if (source && source->is_decoded && !source->path &&
        encoding->format->kind->holds & HOLDS_VIDEO) {
        gj_fail(cause, "a picture cannot be kept from a pipe; name the file");
        return -1;
    }
    if (pipe2(ends, O_CLOEXEC) != 0) {
        gj_fail(cause, "%s", strerror(errno));
        return -1;
    }
    // An encoder that fails must not take us with it before we have said why.
    signal(SIGPIPE, SIG_IGN);
    describe_encoding(encoder, encoding, left_out);
    const bool started = ffmpeg_start(encoder, ends[0], encoding->output, cause);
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
