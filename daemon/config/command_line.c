#include "daemon/config/command_line.h"

#include "daemon/config/config.h"
#include "protocol/control/text.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HELP_COLUMN = 26, FIRST_ROW = 256 };

static bool refuse_word(const char *word, struct gj_error *error)
{
    char typed[64], known[64];
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    struct gj_suggestion suggestion = {.typed = typed};
    for (const struct option_row *row = option_rows; row->name; row++) {
        snprintf(known, sizeof known, "--%s", row->name);
        gj_suggestion_offer(&suggestion, known);
    }
    return gj_fail(error, "unknown option '%s'%s", typed,
                   suggestion.hint[0] ? suggestion.hint : "; --help lists them");
}

static bool set_row(const struct option_row *row, const char *value, struct options *options,
                    struct gj_error *error)
{
    if (!value[0])
        return gj_fail(error, "--%s needs a value: %s", row->name,
                       row->value_name ? row->value_name : "yes or no");
    return row->set(options, value, error) || gj_fail(error, "--%s: %s", row->name, error->text);
}

static bool read_arguments(char *const *argv, struct options *options, struct gj_error *error)
{
    struct option table[MAX_OPTIONS] = {0};
    for (int i = 0; option_rows[i].name; i++)
        table[i] = (struct option){
            option_rows[i].name, option_rows[i].value_name ? required_argument : optional_argument,
            NULL, FIRST_ROW + i};
    int argc = 0;
    while (argv[argc])
        argc++;

    optind = 0; // starts afresh
    for (int word = 1, found; (found = getopt_long(argc, argv, "+:h", table, NULL)) != -1;
         word = optind) {
        if (found == 'h')
            options->help = true;
        else if (found == ':')
            return set_row(&option_rows[optopt - FIRST_ROW], "", options, error);
        else if (found < FIRST_ROW)
            return refuse_word(argv[word], error);
        else if (!set_row(&option_rows[found - FIRST_ROW], optarg ? optarg : "yes", options, error))
            return false;
    }
    return optind == argc || refuse_word(argv[optind], error);
}

// Leaves `path` empty if the user has no such file.
static void find_user_config(const char *name, char path[PATH_MAX])
{
    const char *folder = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (folder && folder[0] == '/')
        snprintf(path, PATH_MAX, "%s/gjbeam/%s.conf", folder, name);
    else if (home)
        snprintf(path, PATH_MAX, "%s/.config/gjbeam/%s.conf", home, name);
    if (access(path, F_OK) != 0)
        path[0] = '\0';
}

bool command_line_read(char *const *argv, struct options *options, struct gj_error *error)
{
    // The first pass tells which file to read; the second goes on top of that file.
    options_init(options);
    if (!read_arguments(argv, options, error))
        return false;
    if (options->help || options->version)
        return true;
    if (!options->config[0])
        find_user_config(options->name, options->config);

    char config[PATH_MAX];
    memcpy(config, options->config, sizeof config);
    options_init(options);
    memcpy(options->config, config, sizeof config);
    return (!config[0] || config_read(config, options, error)) &&
           read_arguments(argv, options, error) && options_complete(options, error);
}

void command_line_print_help(void)
{
    puts("Usage: gjbeamd [OPTION]...\n\n"
         "Cleans the voice from one to eight microphones, as a JACK client. It waits for\n"
         "a JACK server if there is none. `gjbeam pair` prints a link to its page.\n"
         "SIGHUP makes it read its configuration file again.\n\n"
         "Options:");
    for (const struct option_row *row = option_rows; row->name; row++) {
        int column = printf("  --%s %s", row->name, row->value_name ? row->value_name : "");
        for (const char *line = row->help; line; column = 0) {
            const char *end = strchrnul(line, '\n');
            printf("%*s%.*s\n", HELP_COLUMN - column, "", (int)(end - line), line);
            line = *end ? end + 1 : NULL;
        }
        if (row->flags & OPTION_REPEATS)
            printf("%*s(may be given several times)\n", HELP_COLUMN, "");
    }
    puts("\nExamples:\n"
         "  gjbeamd --demo\n"
         "  gjbeamd --microphone\n"
         "  gjbeamd --lan --output system:playback_1\n"
         "  gjbeamd --input system:capture_3,system:capture_4 --set filter=fir");
}
