// An OSC pattern and an address, with a newline between them. Where the shell's patterns mean the
// same as OSC's, the answer must be that of fnmatch.
#include "protocol/osc/osc_pattern.h"
#include "tests/fuzz/fuzz.h"

#include <fnmatch.h>

static bool holds_only(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

#define PLAIN "abcdefghijklmnopqrstuvwxyz0123456789_/"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *newline = memchr(data, '\n', size);
    if (!newline)
        return 0;
    const size_t pattern_size = newline - data, address_size = size - pattern_size - 1;
    char *pattern = strndup((const char *)data, pattern_size);
    char *address = strndup((const char *)newline + 1, address_size < 63 ? address_size : 63);
    assert(pattern && address);

    const bool matches = gj_osc_pattern_matches(pattern, address);
    if (holds_only(pattern, PLAIN "*?") && !strstr(pattern, "//") && holds_only(address, PLAIN))
        assert(matches == (fnmatch(pattern, address, FNM_PATHNAME) == 0));
    free(pattern);
    free(address);
    return 0;
}
