// What the file tool reads by itself: the end of a file, and the options that describe its
// channels.
#include "cli/files/channels.h"
#include "cli/files/header_length.h"
#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static void read_as_file(const uint8_t *data, size_t size)
{
    classify_tail(data, size < TAIL_BYTES ? size : TAIL_BYTES);
    const int file = memfd_create("ogg", 0);
    const ssize_t written = write(file, data, size);
    assert(written == (ssize_t)size);
    const bool whole = ogg_has_its_end(file);
    assert(!whole || memmem(data, size, "OggS", 4));
    close(file);
}

static void read_as_options(char *text)
{
    struct gj_error error;
    struct raw_layout raw;
    if (parse_raw_layout(text, &raw, &error))
        assert(raw.rate > 0 && raw.n_channels > 0 && raw.n_channels <= AUDIO_MOST_CHANNELS);

    struct channel_choice choice;
    const char *microphones = strsep(&text, "\n");
    if (parse_channels(microphones, text, &choice, &error))
        for (int i = 0; i < choice.count; i++)
            assert(choice.picked[i] >= 0 && choice.picked[i] < AUDIO_MOST_CHANNELS);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_as_file(data, size);
    char *text = strndup((const char *)data, size);
    read_as_options(text);
    free(text);
    return 0;
}
