#include "cli/files/tracks.h"

#include "protocol/control/text.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum fate { REPLACED, COPIED, CONVERTED, LEFT_OUT, NOT_WANTED };

static bool is_listed(const char *list, const char *codec)
{
    char word[64];
    snprintf(word, sizeof word, " %s ", codec);
    return list && strstr(list, word);
}

static bool is_replaced(const struct track_plan *plan, const struct track *track)
{
    const struct contents *source = plan->source;
    if (source->n_joined == 1)
        return track == source->sound;
    for (int i = 0; i < plan->n_microphones; i++)
        if (track == source->sound + plan->microphones[i])
            return true;
    return false;
}

// FFmpeg writes the time code and the chapters anew from their tags.
static bool is_remade(const struct track *track)
{
    return track->type == TRACK_DATA &&
           (find_tag(track->tags, "timecode") || !strcmp(track->codec, "bin_data"));
}

static enum fate fate_of(const struct track_plan *plan, const struct track *track)
{
    const struct file_kind *kind = plan->kind;
    if (is_replaced(plan, track))
        return REPLACED;
    if (track->type == TRACK_COVER && kind->holds & HOLDS_COVER)
        return COPIED;
    if (!(kind->holds & (track->type == TRACK_SOUND ? HOLDS_TRACKS : HOLDS_VIDEO)) ||
        is_remade(track))
        return NOT_WANTED;
    if (!track->is_known)
        return LEFT_OUT;
    if (track->type == TRACK_PICTURE || plan->is_same_kind || is_listed(kind->takes, track->codec))
        return COPIED;
    const bool is_text = is_listed(" subrip ass ssa webvtt mov_text text ", track->codec);
    return track->type == TRACK_SOUND || (is_text && kind->subtitles) ? CONVERTED : LEFT_OUT;
}

void add_codec(struct ffmpeg *encoder, const struct codec *codec, int place, int n_channels)
{
    ffmpeg_add_words(encoder, "-c:%d %s", place, codec->name);
    if (codec->kbit_per_s)
        ffmpeg_add_words(encoder, "-b:%d %dk", place, codec->kbit_per_s * MAX(n_channels / 2, 1));
    if (codec->quality)
        ffmpeg_add_words(encoder, "-q:%d %d", place, codec->quality);
}

static void convert(struct ffmpeg *encoder, const struct file_kind *kind, const struct track *track,
                    int place)
{
    if (track->type == TRACK_SUBTITLES) {
        ffmpeg_add_words(encoder, "-c:%d %s", place, kind->subtitles);
    } else if (kind->lossy) {
        add_codec(encoder, kind->lossy, place, track->n_channels);
        // Opus refuses the layouts that broadcasts use.
        ffmpeg_add_words(encoder, "-filter:%d aformat=cl=mono|stereo|quad|5.1|7.1", place);
    } else {
        ffmpeg_add_words(encoder, "-c:%d pcm_s%dle", place, track->bits == 16 ? 16 : 24);
    }
}

// The cleaned sound takes over what players choose a track by.
static void inherit(struct ffmpeg *encoder, const struct track *track, int place)
{
    const char *name;
    json_t *value;
    ffmpeg_add_words(encoder, "-disposition:%d 0", place);
    json_object_foreach (track->flags, name, value)
        if (json_integer_value(value))
            ffmpeg_append(encoder, "+%s", name);
    static const char *const tags[] = {"language", "title"};
    for (size_t i = 0; i < sizeof tags / sizeof *tags; i++) {
        const char *text = find_tag(track->tags, tags[i]);
        if (text) {
            ffmpeg_add_words(encoder, "-metadata:s:%d", place);
            ffmpeg_add(encoder, "%s=%s", tags[i], text);
        }
    }
}

static void name_left_out(const char *part, const struct track *track, struct gj_error *left_out)
{
    static const char *const types[] = {"picture", "sound track", "subtitle track",
                                        "cover",   "attachment",  "data track"};
    char name[96];
    snprintf(name, sizeof name, "%s%s %d (%s)", part, types[track->type], track->number,
             track->codec);
    gj_text_list(left_out->text, sizeof left_out->text, name);
}

int add_tracks(struct ffmpeg *encoder, const struct track_plan *plan, struct gj_error *left_out)
{
    int place = 0, cleaned = -1;
    for (int i = 0; i < plan->source->n_tracks; i++) {
        const struct track *track = &plan->source->tracks[i];
        const enum fate fate = fate_of(plan, track);
        if (fate == REPLACED && cleaned < 0) {
            ffmpeg_add_words(encoder, "-map 0:a");
            cleaned = place++;
            if (plan->kind->holds & HOLDS_TRACKS)
                inherit(encoder, track, cleaned);
        } else if (fate == COPIED) {
            ffmpeg_add_words(encoder, "-map 1:%d -c:%d copy", i, place++);
            if (track->is_turned && !(plan->kind->holds & HOLDS_ROTATION))
                name_left_out("the rotation of ", track, left_out);
        } else if (fate == CONVERTED) {
            ffmpeg_add_words(encoder, "-map 1:%d", i);
            convert(encoder, plan->kind, track, place++);
        } else if (fate == LEFT_OUT) {
            name_left_out("", track, left_out);
        }
    }
    return cleaned;
}
