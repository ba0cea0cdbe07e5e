#include "cli/options.h"

#include "cli/help.h"
#include "protocol/control/text.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// What getopt_long returns for an operand, and for the first of the table's options.
enum { OPERAND = 1, FIRST_OPTION = 256 };

static bool parse_span(const char *text, int length, const char *what, double least, double most,
                       double *number, struct gj_error *error)
{
    char copy[64];
    double value = 0;
    if (snprintf(copy, sizeof copy, "%.*s", length, text) >= (int)sizeof copy ||
        !gj_text_number(copy, &value))
        return gj_fail(error, "%s must be a number, not \"%.*s\"", what, length, text);
    if (value < least || value > most)
        return gj_fail(error, "%s must be from %.10g to %.10g, not %.10g", what, least, most,
                       value);
    *number = value;
    return true;
}

bool parse_number(const char *text, const char *what, double least, double most, double *number,
                  struct gj_error *error)
{
    return parse_span(text, (int)strlen(text), what, least, most, number, error);
}

int parse_numbers(const char *text, const char *what, double least, double most, double *numbers,
                  int capacity, struct gj_error *error)
{
    for (int count = 0; count < capacity; count++) {
        const int length = (int)strcspn(text, ",");
        if (!parse_span(text, length, what, least, most, &numbers[count], error))
            return 0;
        if (!text[length])
            return count + 1;
        text += length + 1;
    }
    return gj_fail(error, "%s takes at most %d numbers", what, capacity);
}

bool parse_choice(const char *text, const char *what, const char *const *choices, int *index,
                  struct gj_error *error)
{
    char all[sizeof error->text] = "";
    for (int i = 0; choices[i]; i++) {
        if (!strcasecmp(text, choices[i])) {
            *index = i;
            return true;
        }
        gj_text_list(all, sizeof all, choices[i]);
    }
    return gj_fail(error, "%s must be one of %s; not \"%s\"", what, all, text);
}

static bool store_integer(const struct option_spec *option, const char *what, const char *value,
                          struct gj_error *error)
{
    if (option->choices)
        return parse_choice(value, what, option->choices, option->integer, error);
    double number = 0;
    if (!parse_number(value, what, option->least, option->most, &number, error))
        return false;
    if (number != floor(number))
        return gj_fail(error, "%s must be a whole number, not %s", what, value);
    *option->integer = (int)number;
    return true;
}

static bool store(const struct option_spec *option, const char *value, struct gj_error *error)
{
    char what[64];
    snprintf(what, sizeof what, "--%s", option->name);
    if (option->number)
        return parse_number(value, what, option->least, option->most, option->number, error);
    if (option->integer)
        return store_integer(option, what, value, error);
    if (option->list && option->list->count == MAX_REPEATS)
        return gj_fail(error, "%s may be given at most %d times", what, MAX_REPEATS);
    if (option->list)
        option->list->items[option->list->count++] = value;
    else if (option->text)
        *option->text = value;
    else
        *option->flag = true;
    return true;
}

static bool is_negative_number(const char *word)
{
    return word[0] == '-' && (isdigit((unsigned char)word[1]) || word[1] == '.');
}

static bool refuse_option(struct call *call, const struct option_spec *options, const char *word)
{
    if (optopt < FIRST_OPTION) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
        struct gj_suggestion suggestion = {.typed = name + strspn(name, "-")};
        for (; options->name; options++)
            gj_suggestion_offer(&suggestion, options->name);
        if (suggestion.hint[0])
            return gj_fail(&call->error, "unknown option %s%s", name, suggestion.hint);
        return gj_fail(&call->error, "unknown option %s; see gjbeam %s --help", name,
                       call->command->name);
    }
    const struct option_spec *option = &options[optopt - FIRST_OPTION];
    if (option->flag)
        return gj_fail(&call->error, "--%s takes no value", option->name);
    return gj_fail(&call->error, "--%s needs a value: %s", option->name, option->value_name);
}

// Gathers the operands at the front of argv, over words that have been read.
static bool read_words(struct call *call, const struct option_spec *options,
                       const struct option *long_options)
{
    call->operands = call->argv + 1;
    opterr = 0;
    while (optind < call->argc) {
        char *word = call->argv[optind];
        if (is_negative_number(word)) {
            call->operands[call->n_operands++] = call->argv[optind++];
            continue;
        }
        const int found = getopt_long(call->argc, call->argv, "-h", long_options, NULL);
        if (found == -1)
            break;
        if (found == 'h') {
            print_command_help(call->command, options);
            exit(STATUS_OK);
        }
        if (found == OPERAND)
            call->operands[call->n_operands++] = word;
        else if (found < FIRST_OPTION)
            return refuse_option(call, options, word);
        else if (!store(&options[found - FIRST_OPTION], optarg, &call->error))
            return false;
    }
    while (optind < call->argc)
        call->operands[call->n_operands++] = call->argv[optind++];
    return true;
}

static bool check_operand_count(struct call *call)
{
    const struct command *command = call->command;
    if (call->n_operands < command->least_operands)
        return gj_fail(&call->error, "needs %s; see gjbeam %s --help", command->operands,
                       command->name);
    if (command->most_operands != ANY_NUMBER && call->n_operands > command->most_operands)
        return gj_fail(&call->error, "did not expect \"%s\"; see gjbeam %s --help",
                       call->operands[command->most_operands], command->name);
    return true;
}

bool parse_options(struct call *call, const struct option_spec *options)
{
    struct option_spec all[MAX_OPTIONS + 2] = {0};
    int count = 0;
    for (; options[count].name; count++) {
        assert(count < MAX_OPTIONS);
        all[count] = options[count];
    }
    all[count++] = (struct option_spec){"state-dir", "DIR",
                                        "the daemon's folder of token, presets and trained weights",
                                        .text = &call->state_dir};

    struct option long_options[MAX_OPTIONS + 3] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; i < count; i++)
        long_options[i + 1] = (struct option){
            all[i].name, all[i].flag ? no_argument : required_argument, NULL, FIRST_OPTION + i};
    return read_words(call, all, long_options) && check_operand_count(call);
}
