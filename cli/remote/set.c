#include "cli/remote/remote.h"
#include "protocol/control/values.h"

#include <stdlib.h>
#include <string.h>

static void print_values_taken(const struct gj_parameter *parameter)
{
    const char *choice;
    if (parameter->type == GJ_CHOICE)
        for (int i = 0; (choice = gj_parameter_choice(parameter, i)); i++)
            printf("%s%s", i ? "|" : "", choice);
    else if (parameter->type == GJ_SWITCH)
        fputs("on|off", stdout);
    else if (parameter->type == GJ_TEXT)
        fputs("NAME", stdout);
    else if (parameter->tunable)
        fputs("NUMBER, in the filter's range", stdout);
    else
        printf("%g to %g", parameter->least, parameter->most);
}

static void list_parameters(void)
{
    for (size_t i = 0; i < gj_parameter_count; i++) {
        printf("%-16s", gj_parameters[i].name);
        print_values_taken(&gj_parameters[i]);
        printf("\n    %s\n", gj_parameters[i].help);
    }
}

// Takes NAME=VALUE, and also NAME VALUE as two words.
static bool gather_change(struct call *call, json_t *change)
{
    if (call->n_operands == 0)
        return gj_fail(&call->error, "give NAME=VALUE; `gjbeam set --list` shows the names");
    for (int i = 0; i < call->n_operands; i++) {
        const char *word = call->operands[i], *next = NULL;
        if (!strchr(word, '=') && i + 1 < call->n_operands && !strchr(call->operands[i + 1], '='))
            next = call->operands[++i];
        char *assignment;
        if (asprintf(&assignment, "%s%s%s", word, next ? "=" : "", next ? next : "") < 0)
            return gj_fail(&call->error, "out of memory");
        const bool added = gj_change_add_text(change, assignment, &call->error);
        free(assignment);
        if (!added)
            return false;
    }
    return true;
}

static void set_values(struct remote *remote)
{
    json_t *change = json_object();
    if (!gather_change(remote->call, change))
        remote_failed(remote, STATUS_USAGE);
    remote_print(remote, remote_call(remote, "set", change), NULL);
}

static enum status run(struct call *call)
{
    bool list = false;
    const struct option_spec options[] = {
        {"list", NULL, "print the parameters and what they take; needs no daemon", .flag = &list},
        {0},
    };
    struct remote remote;
    if (!remote_start(&remote, call, options))
        return remote.status;
    if (list)
        list_parameters();
    else
        set_values(&remote);
    return remote_finish(&remote);
}

const struct command set_command = {
    .name = "set",
    .summary = "change the daemon's settings",
    .operands = "NAME=VALUE...",
    .most_operands = ANY_NUMBER,
    .description = "Applies all of the values, in any order, or none of them. A filter's own\n"
                   "parameter goes to the filter that runs or that the same command picks;\n"
                   "FILTER.NAME reaches any filter. With --json it prints all values afterwards.\n",
    .examples = "gjbeam set lambda=0.9999\n"
                "gjbeam set filter=fir rule=rls taps=32\n"
                "gjbeam set bypass on\n",
    .run = run,
};
