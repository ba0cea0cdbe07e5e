#include "cli/help.h"

#include <string.h>

enum { HELP_COLUMN = 26, LINE_COLUMNS = 80 };

void print_program_help(FILE *stream, const struct command *const *commands)
{
    fputs("Usage: gjbeam COMMAND [OPTION]... [OPERAND]...\n\n"
          "Cleans recordings, runs experiments, and controls gjbeamd.\n\n"
          "Commands:\n",
          stream);
    for (; *commands; commands++)
        fprintf(stream, "  %-11s%s\n", (*commands)->name, (*commands)->summary);
    fputs("\nOptions:\n"
          "  --help     print this help; after a command, that command's\n"
          "  --version  print the version\n",
          stream);
}

// Continues a line that is `column` characters long.
static void print_wrapped(const char *text, int column)
{
    if (column >= HELP_COLUMN - 1) {
        putchar('\n');
        column = 0;
    }
    while (*text) {
        const int length = (int)strcspn(text, " ");
        if (column + 1 + length > LINE_COLUMNS) {
            putchar('\n');
            column = 0;
        }
        const int gap = column < HELP_COLUMN ? HELP_COLUMN - column : 1;
        column += printf("%*s%.*s", gap, "", length, text);
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
}

static void print_indented(const char *lines)
{
    while (*lines) {
        const int length = (int)strcspn(lines, "\n");
        printf("  %.*s\n", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

void print_command_help(const struct command *command, const struct option_spec *options)
{
    printf("Usage: gjbeam %s [OPTION]...%s%s\n\n%s\nOptions:\n", command->name,
           command->operands ? " " : "", command->operands ? command->operands : "",
           command->description);
    for (; options->name; options++) {
        int column = printf("  --%s", options->name);
        if (options->value_name)
            column += printf(" %s", options->value_name);
        print_wrapped(options->help, column);
    }
    print_wrapped("print this help", printf("  --help"));
    fputs("\nExamples:\n", stdout);
    print_indented(command->examples);
}
