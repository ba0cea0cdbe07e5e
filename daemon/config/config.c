#include "daemon/config/config.h"

#include "protocol/control/text.h"
#include "protocol/stored/files.h"

#include <ctype.h>
#include <ini.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 65536, MAX_LINE_BYTES = 1024 };

struct parser {
    const char *next, *end;
    const char *path;
    int line;
    int set_on_line[MAX_OPTIONS];
    struct options *options;
    struct gj_error *error;
    bool failed;
};

static bool skip(struct parser *parser, const char *text)
{
    const size_t length = strlen(text);
    const bool found =
        (size_t)(parser->end - parser->next) >= length && memcmp(parser->next, text, length) == 0;
    parser->next += found ? length : 0;
    return found;
}

// The next character of the line, or '\0' at its end. Tabs and no-break spaces become spaces.
static char next_character(struct parser *parser)
{
    if (parser->next == parser->end || skip(parser, "\r\n") || skip(parser, "\r") ||
        skip(parser, "\n"))
        return '\0';
    return skip(parser, "\t") || skip(parser, "\xc2\xa0") ? ' ' : *parser->next++;
}

// inih's source of lines. It drops the indent, which inih would take to continue a value, and the
// comments, of which inih knows too few.
static char *next_line(char *line, int size, void *context)
{
    struct parser *parser = context;
    if (parser->failed || parser->next == parser->end)
        return NULL;
    parser->line++;
    int length = 0;
    bool in_comment = false;
    for (char c; (c = next_character(parser));) {
        const bool after_gap = length == 0 || line[length - 1] == ' ';
        // Sound devices have names such as "USB Audio #2".
        const bool numbers =
            length > 0 && parser->next < parser->end && isdigit((unsigned char)*parser->next);
        in_comment |= after_gap && (c == ';' || (c == '#' && !numbers));
        if (in_comment || (length == 0 && c == ' '))
            continue;
        if (length == size - 2) {
            parser->failed = !gj_fail(parser->error, "a line may have at most %d bytes", length);
            return NULL;
        }
        line[length++] = c;
    }
    line[length] = '\0';
    return line;
}

static const struct option_row *find_row(const char *typed, struct gj_error *error)
{
    char key[MAX_LINE_BYTES];
    snprintf(key, sizeof key, "%s", typed + strspn(typed, "-"));
    for (char *c = key; *c; c++)
        *c = (char)(*c == '_' || *c == ' ' ? '-' : tolower((unsigned char)*c));

    struct gj_suggestion suggestion = {.typed = key};
    for (const struct option_row *row = option_rows; row->name; row++) {
        if (!(row->flags & OPTION_IN_FILE))
            continue;
        if (strcmp(row->name, key) == 0)
            return row;
        gj_suggestion_offer(&suggestion, row->name);
    }
    if (gj_parameter_find(typed, error) || strcmp(key, "preset") == 0 || strcmp(key, "set") == 0)
        gj_fail(error,
                "'%s' is tuning, which the daemon saves by itself: use the page or `gjbeam %s`",
                typed, strcmp(key, "preset") == 0 ? "preset" : "set");
    else
        gj_fail(error, "unknown option '%s'%s", typed,
                suggestion.hint[0] ? suggestion.hint : "; `gjbeamd --help` lists them");
    return NULL;
}

static void unquote(char *text)
{
    const size_t length = strlen(text);
    if (length >= 2 && strchr("\"'", text[0]) && text[length - 1] == text[0]) {
        memmove(text, text + 1, length - 2);
        text[length - 2] = '\0';
    }
}

static bool resolve_path(char value[PATH_MAX], const char *config_path, struct gj_error *error)
{
    const char *slash = strrchr(config_path, '/');
    const char *home = getenv("HOME");
    char folder[PATH_MAX], relative[PATH_MAX];
    snprintf(relative, sizeof relative, "%s", value);
    if (strncmp(relative, "~/", 2) == 0 && home)
        return gj_path_join(value, home, relative + 2, error);
    if (relative[0] == '/' || !slash)
        return true;
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - config_path), config_path);
    return gj_path_join(value, folder, relative, error);
}

static bool set_option(struct parser *parser, const char *section, const char *key,
                       const char *typed_value)
{
    struct gj_error *error = parser->error;
    char value[PATH_MAX];
    gj_text_trim(value, sizeof value, section);
    if (value[0] && strcasecmp(value, "gjbeam") != 0 && strcasecmp(value, "gjbeamd") != 0)
        return gj_fail(error, "this is in the unknown section [%s]; the file needs none", section);

    const struct option_row *row = find_row(key, error);
    if (!row)
        return false;
    int *earlier_line = &parser->set_on_line[row - option_rows];
    if (*earlier_line && !(row->flags & OPTION_REPEATS))
        return gj_fail(error, "%s is set on line %d too; keep one", row->name, *earlier_line);
    *earlier_line = parser->line;

    snprintf(value, sizeof value, "%s", typed_value);
    unquote(value);
    if (!value[0])
        return gj_fail(error, "%s has no value; give one, or remove the line", row->name);
    if (row->flags & OPTION_IS_PATH && !resolve_path(value, parser->path, error))
        return false;
    return row->set(parser->options, value, error) ||
           gj_fail(error, "%s: %s", row->name, error->text);
}

static int on_pair(void *context, const char *section, const char *key, const char *value)
{
    struct parser *parser = context;
    parser->failed = !set_option(parser, section, key, value);
    return !parser->failed;
}

bool config_parse(const char *text, size_t size, const char *path, struct options *options,
                  struct gj_error *error)
{
    if (memchr(text, '\0', size))
        return gj_fail(error, "%s is not plain text; save it as UTF-8", path);
    const size_t mark = gj_file_mark_size(text, size);
    struct parser parser = {
        .next = text + mark, .end = text + size, .path = path, .options = options, .error = error};
    const int bad_line = ini_parse_stream(next_line, &parser, on_pair, &parser);
    if (bad_line != 0 && (!parser.failed || bad_line < parser.line))
        return gj_fail(error, "%s:%d: expected a line such as `lan = yes`, or a comment after #",
                       path, bad_line);
    if (parser.failed)
        return gj_fail(error, "%s:%d: %s", path, parser.line, error->text);

    options->configured = options->wiring;
    options->wiring = (struct wiring){0};
    memset(options->side_given, 0, sizeof options->side_given);
    options->microphone_given = false;
    return true;
}

bool config_read(const char *path, struct options *options, struct gj_error *error)
{
    size_t size;
    char *text = gj_file_read(path, MAX_FILE_BYTES, &size, error);
    const bool good = text && config_parse(text, size, path, options, error);
    free(text);
    return good;
}
