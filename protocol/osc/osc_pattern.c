// The matcher never backtracks: it carries the set of all the places in the address that the
// pattern so far can have reached.
#include "protocol/osc/osc_pattern.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

// Bit n: the first n bytes of the address are matched.
typedef uint64_t places;

// One element of a pattern, as the text from `first` up to `end`.
struct element {
    const char *first, *end;
};

bool gj_osc_is_pattern(const char *address)
{
    return strpbrk(address, "?*[{") || strstr(address, "//");
}

static int lower(char letter)
{
    return tolower((unsigned char)letter);
}

static bool in_brackets(struct element set, char letter)
{
    const char *next = set.first + 1, *close = set.end - 1;
    const bool negated = *next == '!';
    bool found = false;
    for (next += negated; next < close; next++) {
        const char least = *next;
        if (next + 2 < close && next[1] == '-')
            next += 2;
        found = found || (lower(letter) >= lower(least) && lower(letter) <= lower(*next));
    }
    return found != negated;
}

// These give the places reached from the start of `rest`, counted from there.

static places after_alternatives(struct element list, const char *rest)
{
    places reached = 0;
    for (const char *word = list.first + 1; word < list.end;) {
        const size_t length = strcspn(word, ",}");
        if (strncasecmp(word, rest, length) == 0)
            reached |= (places)1 << length;
        word += length + 1;
    }
    return reached;
}

static places after_any_levels(const char *rest)
{
    places reached = 0;
    for (size_t i = 0; rest[0] == '/' && rest[i]; i++)
        if (rest[i] == '/')
            reached |= (places)2 << i;
    return reached;
}

static places after(struct element element, const char *rest)
{
    const bool in_part = *rest && *rest != '/';
    switch (*element.first) {
    case '*':
        return ((places)2 << strcspn(rest, "/")) - 1;
    case '?':
        return in_part ? 2 : 0;
    case '[':
        return in_part && in_brackets(element, *rest) ? 2 : 0;
    case '{':
        return after_alternatives(element, rest);
    default:
        if (element.end - element.first == 2)
            return after_any_levels(rest);
        return lower(*element.first) == lower(*rest) ? 2 : 0;
    }
}

// NULL for a bracket that is not closed.
static const char *end_of_element(const char *first)
{
    if (*first == '[' || *first == '{') {
        const char *close = strchr(first, *first == '[' ? ']' : '}');
        return close ? close + 1 : NULL;
    }
    return first + (first[0] == '/' && first[1] == '/' ? 2 : 1);
}

bool gj_osc_pattern_matches(const char *pattern, const char *address)
{
    places reached = 1;
    while (*pattern && reached) {
        const struct element element = {pattern, end_of_element(pattern)};
        if (!element.end)
            return false;
        places next = 0;
        for (; reached; reached &= reached - 1) {
            const int place = __builtin_ctzll(reached);
            next |= after(element, address + place) << place;
        }
        reached = next;
        pattern = element.end;
    }
    return reached >> strlen(address) & 1;
}
