#include "dsp/interface/calibration_text.h"

#include "dsp/base/settings.h"
#include "dsp/parameters/parse.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FORMAT "gjbeam-calibration"
#define SPACES " \t\r\n"

enum { FORMAT_VERSION = 1, WORD_SIZE = 32, FLOAT_DIGITS = 9 };

static const struct field {
    const char *name;
    size_t offset;
    int n_floats; // 0 for a bool
    double least, most;
} fields[] = {
#define MEMBER(name) #name, offsetof(struct gj_calibration, name)
    {MEMBER(reversed), 0, 0, 1},
    {MEMBER(talker_established), 0, 0, 1},
    {MEMBER(spacing_cm), 1, 0, GJ_MAX_SPACING_CM},
    {MEMBER(leak_re), GJ_CALIBRATION_POINTS, -1, 1},
    {MEMBER(leak_im), GJ_CALIBRATION_POINTS, -1, 1},
};

enum { N_FIELDS = sizeof fields / sizeof fields[0] };

static void write_field(FILE *stream, const struct field *field, const void *place)
{
    fputs(field->name, stream);
    if (field->n_floats == 0)
        fputs(*(const bool *)place ? " 1" : " 0", stream);
    for (int i = 0; i < field->n_floats; i++) {
        char word[WORD_SIZE];
        const double number = fmin(fmax(((const float *)place)[i], field->least), field->most);
        gj_text_write_number(word, sizeof word, number, FLOAT_DIGITS);
        fprintf(stream, " %s", word);
    }
    fputc('\n', stream);
}

char *gj_calibration_to_text(const struct gj_calibration *calibration)
{
    char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return NULL;
    fprintf(stream, FORMAT " %d\n", FORMAT_VERSION);
    for (size_t i = 0; i < N_FIELDS; i++)
        write_field(stream, &fields[i], (const char *)calibration + fields[i].offset);
    fputs("end\n", stream);
    if (fclose(stream) == 0)
        return text;
    free(text);
    return NULL;
}

// Empty at the end of the text, and if the word is too long.
static const char *next_word(const char **text, char word[WORD_SIZE])
{
    *text += strspn(*text, SPACES);
    const size_t length = strcspn(*text, SPACES);
    snprintf(word, WORD_SIZE, "%.*s", length < WORD_SIZE ? (int)length : 0, *text);
    *text += length;
    return word;
}

static bool read_field(const char **text, const struct field *field, void *place)
{
    char word[WORD_SIZE];
    if (strcmp(next_word(text, word), field->name) != 0)
        return false;
    if (field->n_floats == 0)
        return gj_text_switch(next_word(text, word), place);
    for (int i = 0; i < field->n_floats; i++) {
        double number;
        if (!gj_text_number(next_word(text, word), &number) || number < field->least ||
            number > field->most)
            return false;
        ((float *)place)[i] = (float)number;
    }
    return true;
}

bool gj_calibration_from_text(const char *text, struct gj_calibration *calibration,
                              struct gj_error *error)
{
    char word[WORD_SIZE];
    double version;
    *calibration = (struct gj_calibration){0};
    if (strcmp(next_word(&text, word), FORMAT) != 0 ||
        !gj_text_number(next_word(&text, word), &version))
        return gj_fail(error, "this is not a calibration: it does not start with " FORMAT);
    if (version != FORMAT_VERSION)
        return gj_fail(error, "this calibration has version %g, and needs a newer gjbeam", version);
    for (size_t i = 0; i < N_FIELDS; i++)
        if (!read_field(&text, &fields[i], (char *)calibration + fields[i].offset))
            return gj_fail(error, "the calibration is damaged at %s", fields[i].name);
    return strcmp(next_word(&text, word), "end") == 0 ||
           gj_fail(error, "the calibration is cut short");
}
