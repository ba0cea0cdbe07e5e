#include "cli/files/contents.h"

#include "cli/files/ffmpeg.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *find_tag(json_t *tags, const char *name)
{
    for (void *tag = json_object_iter(tags); tag; tag = json_object_iter_next(tags, tag))
        if (!strcasecmp(json_object_iter_key(tag), name))
            return json_string_value(json_object_iter_value(tag));
    return NULL;
}

static const char *text_of(json_t *object, const char *name)
{
    const char *text = find_tag(object, name);
    return text ? text : "";
}

static void take_sound(struct contents *contents, json_t *stream)
{
    const char *samples = text_of(stream, "sample_fmt");
    contents->n_channels = (int)json_integer_value(json_object_get(stream, "channels"));
    contents->bits = !strncmp(samples, "s16", 3) ? 16 : !strncmp(samples, "s32", 3) ? 24 : 0;
    contents->seconds = strtod(text_of(stream, "duration"), NULL);
    contents->track_tags = json_incref(json_object_get(stream, "tags"));
}

static enum wrapper wrapper_named(const char *name)
{
    if (!strcmp(name, "ogg"))
        return WRAPPER_OGG;
    if (!strcmp(name, "flac"))
        return WRAPPER_FLAC;
    return !strcmp(name, "mp3") || !strcmp(name, "aac") ? WRAPPER_MPEG_AUDIO : WRAPPER_CONTAINER;
}

static void take_report(struct contents *contents, json_t *report)
{
    json_t *streams = json_object_get(report, "streams"), *file = json_object_get(report, "format");
    for (size_t i = 0; i < json_array_size(streams); i++) {
        json_t *stream = json_array_get(streams, i);
        const char *type = text_of(stream, "codec_type");
        const bool attached = json_integer_value(
            json_object_get(json_object_get(stream, "disposition"), "attached_pic"));
        if (!strcmp(type, "video"))
            *(attached ? &contents->has_cover : &contents->has_picture) = true;
        else if (!strcmp(type, "audio") && !contents->n_channels && !contents->track_tags)
            take_sound(contents, stream);
    }
    if (contents->seconds == 0)
        contents->seconds = strtod(text_of(file, "duration"), NULL);
    contents->wrapper = wrapper_named(text_of(file, "format_name"));
    contents->tags = json_incref(contents->wrapper == WRAPPER_OGG ? contents->track_tags
                                                                  : json_object_get(file, "tags"));
}

static bool run(struct ffmpeg *ffprobe, int input, int output, struct gj_error *cause)
{
    if (!ffmpeg_start(ffprobe, input, output, cause))
        return false;
    const bool done = ffmpeg_wait(ffprobe, cause);
    return done || gj_fail(cause, "it is damaged, or of no kind that FFmpeg knows");
}

bool contents_probe(struct contents *contents, const char *path, int input, struct gj_error *cause)
{
    *contents = (struct contents){0};
    const int output = memfd_create("report", MFD_CLOEXEC);
    if (output < 0)
        return gj_fail(cause, "%s", strerror(errno));
    struct ffmpeg ffprobe = {0};
    ffmpeg_add_words(&ffprobe, "ffprobe -v warning -of json -show_streams -show_format");
    ffmpeg_add_input(&ffprobe, path);
    const bool done = run(&ffprobe, input, output, cause);
    lseek(output, 0, SEEK_SET);
    json_t *report = json_loadfd(output, 0, NULL);
    take_report(contents, report);
    contents->is_guess = strstr(ffprobe.log, "Estimating duration from bitrate");
    json_decref(report);
    ffmpeg_close(&ffprobe);
    close(output);
    return done && (contents->n_channels > 0 || gj_fail(cause, "it holds no sound"));
}

void contents_free(struct contents *contents)
{
    json_decref(contents->tags);
    json_decref(contents->track_tags);
    *contents = (struct contents){0};
}
