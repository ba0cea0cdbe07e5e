#include "cli/remote/remote.h"
#include "cli/remote/show.h"

static void show_all(json_t *values)
{
    show_values("", values);
}

static void show_only(json_t *values)
{
    show_value(json_object_iter_value(json_object_iter(values)));
    putchar('\n');
}

// NULL, which asks for everything, if no name is given.
static json_t *wanted_names(struct remote *remote)
{
    if (remote->call->n_operands == 0)
        return NULL;
    json_t *names = json_array();
    for (int i = 0; i < remote->call->n_operands; i++)
        json_array_append_new(names, remote_text(remote, i));
    return json_pack("{so}", "names", names);
}

static enum status run(struct call *call)
{
    struct remote remote;
    if (remote_start(&remote, call, NULL))
        remote_print(&remote, remote_call(&remote, "get", wanted_names(&remote)),
                     call->n_operands == 1 ? show_only : show_all);
    return remote_finish(&remote);
}

const struct command get_command = {
    .name = "get",
    .summary = "print the daemon's settings",
    .operands = "[NAME]...",
    .most_operands = ANY_NUMBER,
    .description = "Prints the value of one parameter, or NAME=VALUE for several. With no name,\n"
                   "it prints the global parameters and those of the running filter.\n",
    .examples = "gjbeam get\n"
                "gjbeam get lambda\n"
                "gjbeam get --json filter mu\n",
    .run = run,
};
