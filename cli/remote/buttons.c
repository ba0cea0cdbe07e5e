// The commands that stand for one of the page's buttons: aim, reset and scene.
#include "cli/remote/remote.h"
#include "cli/remote/show.h"

#include <unistd.h>

static void show_aim(json_t *values)
{
    printf("steer_deg=%g\nspacing_cm=%g\n", number_in(values, "steer_deg"),
           number_in(values, "spacing_cm"));
}

static enum status run_aim(struct call *call)
{
    struct remote remote;
    if (!remote_start(&remote, call, NULL))
        return remote.status;
    json_decref(remote_call(&remote, "ping", NULL));
    if (remote.status == STATUS_OK && isatty(STDERR_FILENO))
        fputs("Speak now, for three seconds.\n", stderr);
    remote_print(&remote, remote_call(&remote, "aim", NULL), show_aim);
    return remote_finish(&remote);
}

const struct command aim_command = {
    .name = "aim",
    .summary = "turn the daemon's beam to whoever speaks",
    .description = "Listens for three seconds, turns the beam to the voice, and prints the new\n"
                   "values. If it hears no clear direction, it fails and nothing changes.\n",
    .examples = "gjbeam aim\n",
    .run = run_aim,
};

static enum status run_reset(struct call *call)
{
    struct remote remote;
    if (remote_start(&remote, call, NULL))
        remote_print(&remote, remote_call(&remote, "reset", NULL), NULL);
    return remote_finish(&remote);
}

const struct command reset_command = {
    .name = "reset",
    .summary = "make the daemon forget what it has learned",
    .description =
        "The filter and the calibration start afresh, and no voice is removed until one\n"
        "has been heard within the beam. The settings stay.\n",
    .examples = "gjbeam reset\n",
    .run = run_reset,
};

static void show_scenes(json_t *status)
{
    const json_t *scene = json_object_get(status, "scene"), *choice;
    size_t i;
    if (!json_is_object(scene))
        puts("This daemon does not run the demo.");
    json_array_foreach (json_object_get(scene, "choices"), i, choice)
        printf("%c %-12s %s\n",
               json_equal(json_object_get(choice, "name"), json_object_get(scene, "name")) ? '*'
                                                                                           : ' ',
               text_in(choice, "name"), text_in(choice, "summary"));
}

static enum status run_scene(struct call *call)
{
    struct remote remote;
    if (!remote_start(&remote, call, NULL))
        return remote.status;
    if (call->n_operands == 0)
        remote_print(&remote, remote_call(&remote, "status", NULL), show_scenes);
    else
        remote_print(&remote, remote_call(&remote, "scene", remote_named(&remote)), NULL);
    return remote_finish(&remote);
}

const struct command scene_command = {
    .name = "scene",
    .summary = "pick the demo's scene, or list them",
    .operands = "[NAME]",
    .most_operands = 1,
    .description = "Fades the demo over to another scene. With no name, lists them.\n",
    .examples = "gjbeam scene cafe\n",
    .run = run_scene,
};
