#include "protocol/control/text.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_WORD = 64 };

bool gj_text_trim(char *trimmed, size_t size, const char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    if (length >= size)
        return false;
    memmove(trimmed, text, length);
    trimmed[length] = '\0';
    return true;
}

static bool could_mark_thousands(const char *word, const char *comma)
{
    const char *digits = word + strspn(word, "+-");
    return comma > digits && comma - digits <= 3 && *digits != '0' && strlen(comma + 1) == 3 &&
           strspn(comma + 1, "0123456789") == 3;
}

bool gj_text_number(const char *text, double *number)
{
    char word[MAX_WORD];
    if (!gj_text_trim(word, sizeof word, text) || word[strspn(word, "0123456789+-.,eE")])
        return false;
    char *comma = strchr(word, ',');
    if (comma && could_mark_thousands(word, comma))
        return false;
    if (comma)
        *comma = '.';
    char *end;
    *number = strtod(word, &end);
    return end != word && !*end && isfinite(*number);
}

bool gj_text_switch(const char *text, bool *on)
{
    static const char *const words[] = {"off", "on", "false", "true", "no", "yes", "0", "1"};
    char word[MAX_WORD];
    if (!gj_text_trim(word, sizeof word, text))
        return false;
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        if (strcasecmp(word, words[i]) == 0) {
            *on = i % 2;
            return true;
        }
    }
    return false;
}

bool gj_text_printable(const char *text)
{
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        const bool c1_control = byte[0] == 0xc2 && byte[1] < 0xa0;
        if (*byte < ' ' || *byte == 0x7f || c1_control)
            return false;
    }
    json_t *checked = json_string(text);
    const bool valid = checked != NULL;
    json_decref(checked);
    return valid;
}

json_t *gj_text_to_json(const char *text)
{
    json_t *string = json_string(text);
    char *ascii = string ? NULL : strdup(text);
    if (!ascii)
        return string;
    for (char *byte = ascii; *byte; byte++)
        if (!isascii(*byte))
            *byte = '?';
    string = json_string(ascii);
    free(ascii);
    return string;
}

void gj_text_list(char *list, size_t size, const char *item)
{
    const size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? ", " : "", item);
}

static size_t least_of(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Insertions, deletions, substitutions and swaps of neighbours.
static size_t edit_distance(const char *a, size_t n_a, const char *b, size_t n_b)
{
    size_t cost[MAX_WORD + 1][MAX_WORD + 1];
    for (size_t i = 0; i <= n_a; i++) {
        for (size_t j = 0; j <= n_b; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            cost[i][j] = least_of(least_of(cost[i - 1][j], cost[i][j - 1]) + 1,
                                  cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                cost[i][j] = least_of(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[n_a][n_b];
}

void gj_suggestion_offer(struct gj_suggestion *suggestion, const char *known)
{
    const size_t n_typed = strlen(suggestion->typed), n_known = strlen(known);
    if (n_typed > MAX_WORD || n_known > MAX_WORD)
        return;
    const size_t distance = edit_distance(suggestion->typed, n_typed, known, n_known);
    const bool abbreviates = n_typed >= 3 && strncasecmp(suggestion->typed, known, n_typed) == 0;
    const bool close = abbreviates || distance <= (n_typed + 1) / 3;
    if (!close || (suggestion->hint[0] && distance >= suggestion->distance))
        return;
    suggestion->distance = distance;
    snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean '%s'?", known);
}
