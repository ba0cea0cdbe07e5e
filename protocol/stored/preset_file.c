// Preset files, as presets.h declares them.
#include "protocol/control/presets.h"

#include "protocol/control/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define FORMAT "gjbeam-preset"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { FORMAT_VERSION = 1 };

char *gj_preset_export(const char *name, const json_t *change)
{
    json_t *file = json_pack("{ss si ss so}", "format", FORMAT, "version", FORMAT_VERSION, "name",
                             name, "values", json_deep_copy(change));
    char *body = json_dumps(file, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    char *text = NULL;
    if (body && asprintf(&text, "%s\n", body) < 0)
        text = NULL;
    free(body);
    json_decref(file);
    return text;
}

static bool spells(const char *text, const char *word)
{
    char trimmed[32];
    return text && gj_text_trim(trimmed, sizeof trimmed, text) && strcasecmp(trimmed, word) == 0;
}

// In any letter case.
static json_t *member(json_t *file, const char *name)
{
    const char *key;
    json_t *value;
    json_object_foreach (file, key, value)
        if (spells(key, name))
            return value;
    return NULL;
}

static json_t *parse(const char *text, size_t size, struct gj_error *error)
{
    if (size > GJ_MAX_PRESET_FILE_BYTES) {
        gj_fail(error, "this is too large to be a preset, which has at most %d kB",
                GJ_MAX_PRESET_FILE_BYTES / 1024);
        return NULL;
    }
    const size_t mark = sizeof BYTE_ORDER_MARK - 1;
    const size_t skipped = size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? mark : 0;
    json_error_t cause;
    json_t *file = json_loadb(text + skipped, size - skipped,
                              JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &cause);
    if (!file)
        gj_fail(error,
                "line %d of the preset: %s (a preset is JSON in UTF-8; its numbers take a decimal "
                "point)",
                cause.line, gj_text_of_json_error(&cause));
    return file;
}

static bool check_format(json_t *file, struct gj_error *error)
{
    if (!spells(json_string_value(member(file, "format")), FORMAT))
        return gj_fail(error, "this is not a preset: it lacks \"format\": \"" FORMAT "\"");
    const json_t *given = member(file, "version");
    double version = json_number_value(given);
    if (json_is_string(given) && !gj_text_number(json_string_value(given), &version))
        version = 0;
    if (version > FORMAT_VERSION)
        return gj_fail(error, "this preset has version %g, and needs a newer gjbeam", version);
    return version == FORMAT_VERSION ||
           gj_fail(error, "the preset lacks \"version\": %d", FORMAT_VERSION);
}

static bool read_name(json_t *file, char name[GJ_PRESET_NAME_SIZE], struct gj_error *error)
{
    const char *given = json_string_value(member(file, "name"));
    name[0] = '\0';
    return !given || !*given || gj_preset_name(name, given, error);
}

json_t *gj_preset_import(const char *text, size_t size, double rate, char name[GJ_PRESET_NAME_SIZE],
                         struct gj_error *error)
{
    json_t *file = parse(text, size, error);
    json_t *change = NULL;
    if (file && check_format(file, error) && read_name(file, name, error))
        change = gj_change_canonical(member(file, "values"), rate, error);
    json_decref(file);
    return change;
}
