#include "cli/files/tags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// libsndfile's headers end at 100 kB, and it grows them by doubling.
enum { MOST_TEXT_BYTES = 2000, MOST_CHUNK_BYTES = 30000 };

static const struct {
    int id;
    const char *name; // FFmpeg's
} texts[] = {
    {SF_STR_COMMENT, "comment"},     {SF_STR_TITLE, "title"},       {SF_STR_ARTIST, "artist"},
    {SF_STR_ALBUM, "album"},         {SF_STR_DATE, "date"},         {SF_STR_GENRE, "genre"},
    {SF_STR_COPYRIGHT, "copyright"}, {SF_STR_TRACKNUMBER, "track"},
};

static const char *text_of(const struct audio_in *in, size_t index)
{
    return in->header ? sf_get_string(in->header, texts[index].id)
                      : find_tag(in->contents.tags, texts[index].name);
}

const char *tags_channel_names(const struct audio_in *in)
{
    const char *comment = text_of(in, 0);
    int start = 0;
    if (comment)
        sscanf(comment, "gjbeam %*[a-z], version %*[0-9]: %n", &start);
    return start ? comment + start : NULL;
}

static void copy_broadcast_info(const struct audio_in *from, SNDFILE *to)
{
    SF_BROADCAST_INFO_VAR(4096) info = {0};
    const char *time_code = find_tag(from->contents.tags, "time_reference");
    if (time_code) {
        const unsigned long long frames = strtoull(time_code, NULL, 10);
        info.time_reference_low = (uint32_t)frames;
        info.time_reference_high = (uint32_t)(frames >> 32);
    }
    if (time_code ||
        (from->header && sf_command(from->header, SFC_GET_BROADCAST_INFO, &info, sizeof info))) {
        info.coding_history_size = strnlen(info.coding_history, sizeof info.coding_history - 1);
        sf_command(to, SFC_SET_BROADCAST_INFO, &info, sizeof info);
    }
}

// Field recorders' notes, markers and their names. Returns the room that is left.
static size_t copy_chunks(SNDFILE *from, SNDFILE *to, const char *id, size_t room)
{
    char data[MOST_CHUNK_BYTES + 4];
    SF_CHUNK_INFO chunk = {.id_size = 4, .data = data};
    memcpy(chunk.id, id, 4);
    for (SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(from, &chunk); found;
         found = sf_next_chunk_iterator(found)) {
        memset(data, 0, sizeof data);
        if (sf_get_chunk_size(found, &chunk) || chunk.datalen == 0 || chunk.datalen > room ||
            sf_get_chunk_data(found, &chunk) || !memcmp(data, "INFO", 4))
            continue;
        room -= chunk.datalen;
        chunk.datalen = (chunk.datalen + 3) & ~3U;
        sf_set_chunk(to, &chunk);
    }
    return room;
}

static bool is_wav(SNDFILE *file)
{
    SF_INFO info = {0};
    sf_command(file, SFC_GET_CURRENT_SF_INFO, &info, sizeof info);
    const int container = info.format & SF_FORMAT_TYPEMASK;
    return container == SF_FORMAT_WAV || container == SF_FORMAT_WAVEX ||
           container == SF_FORMAT_RF64;
}

void tags_copy(const struct audio_in *from, SNDFILE *to)
{
    for (size_t i = tags_channel_names(from) ? 1 : 0; i < sizeof texts / sizeof *texts; i++) {
        const char *text = text_of(from, i);
        if (text && *text && strlen(text) < MOST_TEXT_BYTES)
            sf_set_string(to, texts[i].id, text);
    }
    if (!is_wav(to))
        return;
    copy_broadcast_info(from, to);
    if (from->header && !from->is_pipe && is_wav(from->header)) {
        size_t room = copy_chunks(from->header, to, "cue ", MOST_CHUNK_BYTES);
        room = copy_chunks(from->header, to, "iXML", room);
        copy_chunks(from->header, to, "LIST", room);
    }
}
