// The commands for a desktop session, where the user's systemd runs the daemon: desktop and open.
#include "cli/remote/browser.h"
#include "cli/remote/reach.h"
#include "cli/remote/remote.h"
#include "cli/remote/show.h"
#include "protocol/control/text.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// systemctl gives its own reasons on standard error.
static bool tell_unit(struct remote *remote, const char *verb)
{
    const char *words[] = {"systemctl", "--user", "--quiet", verb, GJ_DEFAULT_NAME, NULL};
    pid_t pid;
    int outcome = 1;
    const int failure = posix_spawnp(&pid, words[0], NULL, NULL, (char *const *)words, environ);
    if (!failure && waitpid(pid, &outcome, 0) == pid && outcome == 0)
        return true;
    gj_fail(&remote->call->error, "`systemctl --user %s " GJ_DEFAULT_NAME "` failed. %s", verb,
            failure ? strerror(failure)
                    : "gjbeam must be installed; `journalctl --user -u gjbeam` may say more");
    return remote_failed(remote, STATUS_FAILED);
}

static bool is_running(const struct remote *remote)
{
    struct gj_located daemon;
    return gj_locate(remote->call->state_dir, remote->name, &daemon, &(struct gj_error){0}) &&
           daemon.running;
}

// After a failure, which it leaves as it is.
static void stop_again(void)
{
    tell_unit(&(struct remote){.call = &(struct call){0}}, "stop");
}

// A unit that fails to start would be tried again for ever.
static bool start_if_stopped(struct remote *remote)
{
    if (is_running(remote) || tell_unit(remote, "start"))
        return true;
    stop_again();
    return false;
}

// NULL on failure.
static json_t *switch_microphone(struct remote *remote, bool on)
{
    const bool was_running = is_running(remote);
    if (!start_if_stopped(remote))
        return NULL;
    json_t *status = remote_call(remote, "status", NULL);
    if (is_set(status, "demo")) {
        gj_fail(&remote->call->error, "the demo is running; stop it first");
        remote_failed(remote, STATUS_FAILED);
    }
    json_decref(remote_call(remote, "wire", json_pack("{sb}", "microphone", on)));
    if (remote->status == STATUS_OK)
        return status;
    json_decref(status);
    if (!was_running)
        stop_again();
    return NULL;
}

static void switch_desktop(struct remote *remote, bool on)
{
    if (!on && !tell_unit(remote, "disable"))
        return;
    // Only the daemon can take its microphone away, so it is started even for that.
    json_t *status = switch_microphone(remote, on);
    link_close(remote->link);
    remote->link = NULL;
    if (status && tell_unit(remote, on ? "enable" : "stop") && on)
        printf("Pick %s as the microphone in your sound settings or your calls. It is there\n"
               "whenever you log in, and `gjbeam open` shows its page.\n",
               text_in(json_object_get(status, "microphone"), "name"));
    json_decref(status);
}

static enum status run_desktop(struct call *call)
{
    struct remote remote = {.call = call};
    char folder[PATH_MAX];
    bool on = false;
    if (!parse_options(call, (struct option_spec[]){{0}}))
        return STATUS_USAGE;
    if (call->state_dir || !gj_text_switch(call->operands[0], &on)) {
        gj_fail(&call->error, "give on or off, and nothing else");
        return STATUS_USAGE;
    }
    if (!gj_user_state_dir(folder, GJ_DEFAULT_NAME, &call->error))
        return STATUS_FAILED;
    call->state_dir = folder;
    switch_desktop(&remote, on);
    call->state_dir = NULL;
    return remote_finish(&remote);
}

const struct command desktop_command = {
    .name = "desktop",
    .summary = "give the desktop a clean microphone, from each login on",
    .operands = "on|off",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "On: starts the daemon, now and at each login, with the microphone gjbeam-voice.\n"
        "Off: takes that microphone away, and stops the daemon. The settings stay.\n"
        "It needs PipeWire with its JACK layer, and systemd.\n",
    .examples = "gjbeam desktop on\n",
    .run = run_desktop,
};

static enum status run_open(struct call *call)
{
    struct remote remote;
    if (!remote_start(&remote, call, NULL) ||
        (!call->state_dir && !remote.name && !start_if_stopped(&remote)))
        return remote_finish(&remote);
    json_decref(remote_call(&remote, "ping", NULL));
    if (remote.status != STATUS_OK)
        return remote_finish(&remote);
    const struct host_and_port here = reach_from_here(remote.daemon.endpoint.http);
    json_t *link = remote_pairing_link(&remote, here.host, here.port);
    if (!link || !browser_open(json_string_value(link), &call->error))
        remote_failed(&remote, STATUS_FAILED);
    json_decref(link);
    return remote_finish(&remote);
}

const struct command open_command = {
    .name = "open",
    .summary = "open the daemon's page in this desktop's browser",
    .description = "The browser is paired on the way. If no daemon runs, yours is started first.\n"
                   "The launcher in the desktop's menu runs this.\n",
    .examples = "gjbeam open\n",
    .run = run_open,
};
