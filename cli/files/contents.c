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

static int integer_of(json_t *object, const char *name)
{
    return (int)json_integer_value(json_object_get(object, name));
}

static enum track_type type_of(json_t *stream)
{
    const char *type = text_of(stream, "codec_type");
    if (!strcmp(type, "video"))
        return integer_of(json_object_get(stream, "disposition"), "attached_pic") ? TRACK_COVER
                                                                                  : TRACK_PICTURE;
    if (!strcmp(type, "audio"))
        return TRACK_SOUND;
    if (!strcmp(type, "subtitle"))
        return TRACK_SUBTITLES;
    return !strcmp(type, "attachment") ? TRACK_FONT : TRACK_DATA;
}

static struct track describe_track(json_t *stream)
{
    const char *codec = find_tag(stream, "codec_name"), *samples = text_of(stream, "sample_fmt");
    const char *letters = text_of(stream, "codec_tag_string");
    struct track track = {
        .type = type_of(stream),
        .codec = codec               ? codec
                 : letters[0] == '[' ? "unknown"
                                     : letters,
        .tags = json_object_get(stream, "tags"),
        .flags = json_object_get(stream, "disposition"),
        .rate = (int)strtol(text_of(stream, "sample_rate"), NULL, 10),
        .n_channels = integer_of(stream, "channels"),
        .bits = !strncmp(samples, "s16", 3)   ? 16
                : !strncmp(samples, "s32", 3) ? 24
                                              : 0,
        .seconds = strtod(text_of(stream, "duration"), NULL),
    };
    json_t *side_data = json_object_get(stream, "side_data_list");
    for (size_t i = 0; i < json_array_size(side_data); i++)
        track.is_turned |= integer_of(json_array_get(side_data, i), "rotation") != 0;
    // Lossless files call any six channels 5.1, even an array's.
    track.is_surround = !track.bits && strncmp(track.codec, "pcm_", 4) != 0 &&
                        strtol(text_of(stream, "channel_layout"), NULL, 10) >= 5;
    // A broadcast announces tracks that carry nothing.
    if (track.type == TRACK_SOUND)
        track.is_known = *samples && track.rate > 0 && track.n_channels > 0;
    else if (track.type == TRACK_PICTURE)
        track.is_known = integer_of(stream, "width") > 0;
    else
        track.is_known = track.type == TRACK_FONT || (codec && track.type != TRACK_DATA);
    return track;
}

bool track_is_timed(const struct track *track)
{
    return track->is_known && track->type <= TRACK_SUBTITLES;
}

static enum wrapper wrapper_named(const char *name)
{
    if (!strcmp(name, "ogg"))
        return WRAPPER_OGG;
    if (!strcmp(name, "flac"))
        return WRAPPER_FLAC;
    return !strcmp(name, "mp3") || !strcmp(name, "aac") ? WRAPPER_MPEG_AUDIO : WRAPPER_CONTAINER;
}

static bool list_tracks(struct contents *contents, struct gj_error *cause)
{
    json_t *streams = json_object_get(contents->report, "streams");
    contents->tracks = calloc(json_array_size(streams) + 1, sizeof *contents->tracks);
    if (!contents->tracks)
        return gj_fail(cause, "out of memory");
    int counts[TRACK_DATA + 1] = {0};
    for (size_t i = 0; i < json_array_size(streams); i++) {
        struct track *track = &contents->tracks[contents->n_tracks++];
        *track = describe_track(json_array_get(streams, i));
        track->number = ++counts[track->type];
    }
    contents->n_sound_tracks = counts[TRACK_SOUND];
    return true;
}

// The greater, the sooner a player would pick it.
static int rank(const struct track *track)
{
    return 2 * track->is_known + integer_of(track->flags, "default");
}

static const struct track *find_sound(const struct contents *contents, int stream)
{
    const struct track *best = NULL;
    for (int i = 0; i < contents->n_tracks; i++) {
        const struct track *track = &contents->tracks[i];
        if (track->type == TRACK_SOUND &&
            (stream ? track->number == stream : !best || rank(track) > rank(best)))
            best = track;
    }
    return best;
}

// Cameras give each microphone a mono track. A translation or a commentary says what it is.
static bool is_next_microphone(const struct track *first, const struct track *track)
{
    return track->type == TRACK_SOUND && track->is_known && first->n_channels == 1 &&
           track->n_channels == 1 && track->rate == first->rate &&
           !strcmp(track->codec, first->codec) &&
           !strcmp(text_of(track->tags, "language"), text_of(first->tags, "language")) &&
           !integer_of(track->flags, "comment") && !integer_of(track->flags, "dub") &&
           !integer_of(track->flags, "visual_impaired");
}

static bool choose_sound(struct contents *contents, int stream, struct gj_error *cause)
{
    const struct track *sound = contents->sound = find_sound(contents, stream);
    if (contents->n_sound_tracks == 0)
        return gj_fail(cause, "it holds no sound");
    if (!sound)
        return gj_fail(cause, "it has no sound track %d, only %d", stream,
                       contents->n_sound_tracks);
    if (!sound->is_known)
        return gj_fail(cause, "FFmpeg cannot decode sound track %d (%s)", sound->number,
                       sound->codec);
    const struct track *end = contents->tracks + contents->n_tracks;
    int count = 1;
    while (!stream && count < MOST_JOINED_TRACKS && sound + count < end &&
           is_next_microphone(sound, sound + count))
        count++;
    contents->n_joined = count;
    contents->n_channels = count * sound->n_channels;

    json_t *file = json_object_get(contents->report, "format");
    contents->seconds =
        sound->seconds > 0 ? sound->seconds : strtod(text_of(file, "duration"), NULL);
    contents->wrapper = wrapper_named(text_of(file, "format_name"));
    contents->tags = contents->wrapper == WRAPPER_OGG ? sound->tags : json_object_get(file, "tags");
    return true;
}

static bool run(struct ffmpeg *ffprobe, int input, int output, struct gj_error *cause)
{
    if (!ffmpeg_start(ffprobe, input, output, cause))
        return false;
    const bool done = ffmpeg_wait(ffprobe, cause);
    if (!done && !ffmpeg_met_playlist(ffprobe))
        gj_fail(cause, "it is damaged, or of no kind that FFmpeg knows");
    return done;
}

bool contents_probe(struct contents *contents, const char *path, int input, int stream,
                    struct gj_error *cause)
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
    contents->report = json_loadfd(output, 0, NULL);
    contents->is_guess = strstr(ffprobe.log, "Estimating duration from bitrate");
    ffmpeg_close(&ffprobe);
    close(output);
    return done && list_tracks(contents, cause) && choose_sound(contents, stream, cause);
}

void contents_free(struct contents *contents)
{
    json_decref(contents->report);
    free(contents->tracks);
    *contents = (struct contents){0};
}
