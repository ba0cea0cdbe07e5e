#include "cli/help.h"
#include "protocol/control/text.h"

#include <errno.h>
#include <string.h>

extern const struct command process_command, simulate_command, measure_command, pattern_command;
extern const struct command get_command, set_command, status_command, watch_command;
extern const struct command preset_command, record_command, pair_command;
extern const struct command wire_command, aim_command, reset_command, scene_command;
extern const struct command desktop_command, open_command;
extern const struct command train_command, reproduce_command;

// In the order of --help.
static const struct command *const commands[] = {
    // These work on files.
    &process_command,
    &simulate_command,
    &measure_command,
    &train_command,
    &pattern_command,
    &reproduce_command,
    // These talk to a daemon.
    &desktop_command,
    &open_command,
    &pair_command,
    &status_command,
    &get_command,
    &set_command,
    &watch_command,
    &wire_command,
    &aim_command,
    &reset_command,
    &preset_command,
    &record_command,
    &scene_command,
    NULL,
};

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (!strcmp((*command)->name, name))
            return *command;
    return NULL;
}

// Where the command's name stands: first, unless --state-dir comes before it.
static int command_position(int argc, char **argv)
{
    const char option[] = "--state-dir=";
    if (argc > 2 && !strncmp(argv[1], option, strlen(option)))
        return 2;
    return argc > 3 && !strcmp(argv[1], "--state-dir") ? 3 : 1;
}

static enum status run_command(int argc, char **argv)
{
    const int position = command_position(argc, argv);
    const struct command *command = find_command(argv[position]);
    if (!command) {
        struct gj_suggestion suggestion = {.typed = argv[position]};
        for (size_t i = 0; commands[i]; i++)
            gj_suggestion_offer(&suggestion, commands[i]->name);
        fprintf(stderr, "gjbeam: unknown command '%s'%s\n", argv[position],
                suggestion.hint[0] ? suggestion.hint : "; see gjbeam --help");
        return STATUS_USAGE;
    }
    memmove(argv + 2, argv + 1, (position - 1) * sizeof *argv);

    struct call call = {.command = command, .argc = argc - 1, .argv = argv + 1};
    const enum status status = command->run(&call);
    if (status != STATUS_OK && call.error.text[0])
        fprintf(stderr, "gjbeam %s: %s\n", command->name, call.error.text);
    return status;
}

static enum status run(int argc, char **argv)
{
    if (argc < 2) {
        print_program_help(stderr, commands);
        return STATUS_USAGE;
    }
    if (!strcmp(argv[1], "--version")) {
        puts("gjbeam " PACKAGE_VERSION);
        return STATUS_OK;
    }
    if (strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0 &&
        strcmp(argv[1], "help") != 0)
        return run_command(argc, argv);
    if (argc > 2)
        return run_command(3, (char *[]){argv[0], argv[2], (char[]){"--help"}, NULL});
    print_program_help(stdout, commands);
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    const enum status status = run(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    fprintf(stderr, "gjbeam: cannot write to standard output: %s\n", strerror(errno));
    return STATUS_FAILED;
}
