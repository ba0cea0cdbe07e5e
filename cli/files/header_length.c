#include "cli/files/header_length.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

// A chunk has a name in letters, and then a size of under 16 MB in either byte order. Samples as
// loud as letters are hardly ever followed by a zero byte in just that place.
static bool is_chunk(const unsigned char *bytes)
{
    for (int i = 0; i < 4; i++)
        if (!isalnum(bytes[i]) && !(i > 0 && bytes[i] == ' ') && bytes[i] != '_')
            return false;
    const bool as_in_w64 = !memcmp(bytes + 19, "\0\0\0\0", 5); // whose names are 16 bytes long
    return bytes[4] == 0 || bytes[7] == 0 || as_in_w64;
}

enum tail classify_tail(const unsigned char *bytes, size_t count)
{
    // This passes over the old tag at the end of an MP3, which some players add to any file.
    if (count < TAIL_BYTES)
        return TAIL_NONE;
    // Chunks are padded to 2 bytes, or to 8 in W64.
    for (int padding = 0; padding < 8; padding++) {
        const unsigned char *next = bytes + padding;
        if (!memcmp(next, "RIFF", 4) && !memcmp(next + 8, "WAVE", 4))
            return TAIL_WAV;
        if (is_chunk(next) || (!memcmp(next, "ID3", 3) && next[3] <= 4))
            return TAIL_NONE;
        if (*next != 0)
            break;
    }
    return TAIL_AUDIO;
}

bool is_placeholder(long long bytes)
{
    const long long slack = 1 << 16; // for the header
    return llabs(bytes - 0x7f000000) < slack || llabs(bytes - 0x80000000) < slack ||
           llabs(bytes - 0xffffffff) < slack;
}

// libsndfile reads what there is of a file that was cut short, and says so only in its log, with a
// line such as "data : 4000 (should be 956)".
bool is_truncated(SNDFILE *file)
{
    static const char *const sizes[] = {
        "data :", "SSND :", "riff :", "Riff size :", "Data Size   :"};
    char log[8192], *rest = log;
    sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
    for (char *line; (line = strsep(&rest, "\n"));)
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            const char *size = strstr(line, sizes[i]);
            long long promised, present;
            if (size && sscanf(size, "%*[^:]: %lld (should be %lld", &promised, &present) == 2 &&
                promised > present && !is_placeholder(promised))
                return true;
        }
    return false;
}

bool ogg_has_its_end(int descriptor)
{
    enum { PAGE_HEADER = 27, MOST_PAGE = PAGE_HEADER + 255 * 256, IS_LAST = 4 };
    unsigned char bytes[MOST_PAGE];
    struct stat status = {0};
    fstat(descriptor, &status);
    const ssize_t count = pread(descriptor, bytes, MOST_PAGE, MAX(0, status.st_size - MOST_PAGE));
    for (ssize_t at = count - PAGE_HEADER; at >= 0; at--) {
        if (memcmp(bytes + at, "OggS", 5) != 0)
            continue;
        const int n_segments = bytes[at + PAGE_HEADER - 1];
        ssize_t end = at + PAGE_HEADER + n_segments;
        for (int i = 0; i < n_segments && end <= count; i++)
            end += bytes[at + PAGE_HEADER + i];
        return bytes[at + 5] & IS_LAST && end <= count;
    }
    return false;
}
