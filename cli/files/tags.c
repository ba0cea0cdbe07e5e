#include "cli/files/tags.h"

#include <endian.h>
#include <math.h>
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

bool tags_say_cleaned(const struct audio_in *in)
{
    const struct track *sound = in->contents.sound;
    const char *const names[] = {in->header ? sf_get_string(in->header, SF_STR_SOFTWARE) : NULL,
                                 find_tag(in->contents.tags, "encoding_tool"),
                                 sound ? find_tag(sound->tags, "handler_name") : NULL};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (names[i] && !strncmp(names[i], CLEANED_MARK, strlen(CLEANED_MARK)))
            return true;
    return false;
}

typedef SF_BROADCAST_INFO_VAR(4096) broadcast_info;

static bool read_broadcast_info(const struct audio_in *in, broadcast_info *info)
{
    return in->header && sf_command(in->header, SFC_GET_BROADCAST_INFO, info, sizeof *info);
}

int64_t tags_time_code(const struct audio_in *in, int rate)
{
    const char *tag = find_tag(in->contents.tags, "time_reference");
    broadcast_info info = {0};
    if (!tag && !read_broadcast_info(in, &info))
        return -1;
    const uint64_t frames =
        tag ? strtoull(tag, NULL, 10)
            : (uint64_t)info.time_reference_high << 32 | info.time_reference_low;
    return llround(fmin((double)frames * rate / in->rate, 0x1p62));
}

static void copy_broadcast_info(const struct audio_in *from, SNDFILE *to, int rate)
{
    const int64_t frames = tags_time_code(from, rate);
    if (frames < 0)
        return;
    broadcast_info info = {0};
    read_broadcast_info(from, &info);
    info.time_reference_low = (uint32_t)frames;
    info.time_reference_high = (uint32_t)(frames >> 32);
    info.coding_history_size = strnlen(info.coding_history, sizeof info.coding_history - 1);
    sf_command(to, SFC_SET_BROADCAST_INFO, &info, sizeof info);
}

static uint32_t word_at(const char *bytes)
{
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return le32toh(word);
}

static void scale_word(char *bytes, double ratio)
{
    const uint32_t word = htole32((uint32_t)fmin(round(word_at(bytes) * ratio), UINT32_MAX));
    memcpy(bytes, &word, sizeof word);
}

// Markers and the lengths of regions count frames, so they follow a new rate.
static void move_markers(const char *id, char *data, size_t size, double ratio)
{
    enum { CUE_BYTES = 24, POSITION = 4, OFFSET = 20, REGION_LENGTH = 12 };
    for (size_t at = 4; !strcmp(id, "cue ") && at + CUE_BYTES <= size; at += CUE_BYTES) {
        scale_word(data + at + POSITION, ratio);
        scale_word(data + at + OFFSET, ratio);
    }
    for (uint64_t at = 4; !memcmp(data, "adtl", 4) && at + REGION_LENGTH + 4 <= size;
         at += 8 + ((word_at(data + at + 4) + UINT64_C(1)) & ~UINT64_C(1)))
        if (!memcmp(data + at, "ltxt", 4))
            scale_word(data + at + REGION_LENGTH, ratio);
}

// Field recorders' notes, markers and their names. Returns the room that is left.
static size_t copy_chunks(SNDFILE *from, SNDFILE *to, const char *id, size_t room, double ratio)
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
        move_markers(id, data, chunk.datalen, ratio);
        chunk.datalen = (chunk.datalen + 3) & ~3U;
        sf_set_chunk(to, &chunk);
    }
    return room;
}

static SF_INFO info_of(SNDFILE *file)
{
    SF_INFO info = {0};
    sf_command(file, SFC_GET_CURRENT_SF_INFO, &info, sizeof info);
    return info;
}

static bool is_wav(SNDFILE *file)
{
    const int container = info_of(file).format & SF_FORMAT_TYPEMASK;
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
    sf_set_string(to, SF_STR_SOFTWARE, CLEANED_MARK);
    if (!is_wav(to))
        return;
    const int rate = info_of(to).samplerate;
    const double ratio = (double)rate / from->rate;
    copy_broadcast_info(from, to, rate);
    if (from->header && !from->is_pipe && is_wav(from->header)) {
        size_t room = copy_chunks(from->header, to, "cue ", MOST_CHUNK_BYTES, ratio);
        room = copy_chunks(from->header, to, "iXML", room, ratio);
        copy_chunks(from->header, to, "LIST", room, ratio);
    }
}
