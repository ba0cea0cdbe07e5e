#include "dsp/parameters/parse.h"

#include <ctype.h>
#include <locale.h>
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

// The program that holds the library may have chosen a locale with a decimal comma. The C library
// gives out its own locale without allocating.
static locale_t plain_locale(void)
{
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static bool read_decimal(const char *word, double *number)
{
    char *end;
    *number = strtod_l(word, &end, plain_locale());
    return end != word && !*end && isfinite(*number);
}

void gj_text_write_number(char *text, size_t size, double number, int digits)
{
    const locale_t own = uselocale(plain_locale());
    snprintf(text, size, "%.*g", digits, number);
    uselocale(own);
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
    return read_decimal(word, number);
}

// "1,000" or "12,345,678".
static bool read_grouped(const char *word, double *number)
{
    char digits[MAX_WORD];
    size_t n_digits = 0;
    const size_t length = strlen(word), first_group = strcspn(word, ",");
    if (word[strspn(word, "0123456789,")] || *word == '0' || first_group < 1 || first_group > 3)
        return false;
    for (size_t i = 0; i < length; i++) {
        if ((word[i] == ',') != ((length - i) % 4 == 0))
            return false;
        if (word[i] != ',')
            digits[n_digits++] = word[i];
    }
    digits[n_digits] = '\0';
    return read_decimal(digits, number);
}

bool gj_text_quantity(const char *text, bool whole, double *number, char unit[GJ_UNIT_SIZE])
{
    static const char typeset_minus[] = "\u2212";
    char copy[MAX_WORD], *word = copy;
    if (!gj_text_trim(copy, sizeof copy, text))
        return false;
    if (strncmp(word, typeset_minus, sizeof typeset_minus - 1) == 0) {
        word += sizeof typeset_minus - 2;
        *word = '-';
    }
    char *end = word + strspn(word, "0123456789+-.,eE");
    if (!gj_text_trim(unit, GJ_UNIT_SIZE, end))
        return false;
    *end = '\0';
    return gj_text_number(word, number) || (whole && read_grouped(word, number));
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

// Steps over one character and returns its code point; -1 if it is not UTF-8.
static long read_character(const unsigned char **text)
{
    static const long least_of_length[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char lead = *(*text)++;
    if (lead < 0x80)
        return lead;
    if (lead < 0xc0 || lead >= 0xf8)
        return -1;
    const int n_more = 1 + (lead >= 0xe0) + (lead >= 0xf0);
    long point = lead & 0x3f >> n_more;
    for (int i = 0; i < n_more; i++) {
        if ((**text & 0xc0) != 0x80)
            return -1;
        point = point << 6 | (*(*text)++ & 0x3f);
    }
    const bool surrogate = point >= 0xd800 && point <= 0xdfff;
    return point < least_of_length[n_more] || point > 0x10ffff || surrogate ? -1 : point;
}

bool gj_text_printable(const char *text)
{
    for (const unsigned char *rest = (const unsigned char *)text; *rest;) {
        const long point = read_character(&rest);
        if (point < ' ' || (point >= 0x7f && point < 0xa0))
            return false;
    }
    return true;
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
