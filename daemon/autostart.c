#include "daemon/autostart.h"

#include "protocol/stored/locate.h"

#include <string.h>
#include <systemd/sd-bus.h>

#define UNIT GJ_DEFAULT_NAME ".service"
#define MANAGER \
    "org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"

static const double fresh_s = 3;

// Negative on failure, as are sd-bus's own calls.
static int change_unit(sd_bus *bus, bool on, sd_bus_error *cause)
{
    const int result =
        on ? sd_bus_call_method(bus, MANAGER, "EnableUnitFiles", cause, NULL, "asbb", 1, UNIT, 0, 0)
           : sd_bus_call_method(bus, MANAGER, "DisableUnitFiles", cause, NULL, "asb", 1, UNIT, 0);
    return result < 0 ? result : sd_bus_call_method(bus, MANAGER, "Reload", cause, NULL, "");
}

static enum autostart_state read_unit(sd_bus *bus)
{
    sd_bus_message *answer = NULL;
    const char *word = "";
    if (bus && sd_bus_call_method(bus, MANAGER, "GetUnitFileState", NULL, &answer, "s", UNIT) >= 0)
        sd_bus_message_read(answer, "s", &word);
    const enum autostart_state state = strcmp(word, "enabled") == 0    ? AUTOSTART_ON
                                       : strcmp(word, "disabled") == 0 ? AUTOSTART_OFF
                                                                       : AUTOSTART_UNAVAILABLE;
    sd_bus_message_unref(answer);
    return state;
}

static void ask_systemd(struct job *job)
{
    struct autostart *autostart = (struct autostart *)job;
    sd_bus *bus = NULL;
    sd_bus_error cause = SD_BUS_ERROR_NULL;
    int result = sd_bus_open_user(&bus);
    if (result >= 0 && autostart->changing)
        result = change_unit(bus, autostart->wished, &cause);
    autostart->found = read_unit(bus);
    autostart->error.text[0] = '\0';
    if (result < 0)
        gj_fail(&autostart->error, "the user's systemd does not take it: %s",
                cause.message ? cause.message : strerror(-result));
    else if (autostart->changing && autostart->found == AUTOSTART_ON && !autostart->wished)
        gj_fail(&autostart->error, "it is on for all users: sudo systemctl --global disable " UNIT);
    sd_bus_error_free(&cause);
    sd_bus_flush_close_unref(bus);
}

static void send_job(struct autostart *autostart)
{
    if (autostart->busy)
        return;
    autostart->busy = true;
    autostart->changing = autostart->reply;
    autostart->asked_s = loop_now_s();
    worker_submit(autostart->worker, &autostart->job);
}

static void systemd_answered(struct job *job)
{
    struct autostart *autostart = (struct autostart *)job;
    struct gj_reply *reply = autostart->changing ? autostart->reply : NULL;
    const struct gj_error refusal = autostart->error;
    autostart->busy = false;
    autostart->state = autostart->found;
    if (reply)
        autostart->reply = NULL;
    if (autostart->reply)
        send_job(autostart);
    else if (reply && refusal.text[0])
        gj_reply_refuse(reply, refusal.text);
    else if (reply)
        gj_reply_result(reply, NULL);
}

bool autostart_open(struct autostart *autostart, const struct options *options, struct loop *loop,
                    struct gj_error *error)
{
    char usual_folder[PATH_MAX];
    *autostart = (struct autostart){.job = {.run = ask_systemd, .finish = systemd_answered}};
    if (options->demo || !gj_user_state_dir(usual_folder, GJ_DEFAULT_NAME, error) ||
        strcmp(options->state_dir, usual_folder) != 0)
        return true;
    if (!(autostart->worker = worker_create(loop, "gjbeam-login", error)))
        return false;
    send_job(autostart);
    return true;
}

enum autostart_state autostart_look(struct autostart *autostart)
{
    if (autostart->worker && loop_now_s() - autostart->asked_s > fresh_s)
        send_job(autostart);
    return autostart->state;
}

void autostart_set(struct autostart *autostart, bool on, struct gj_reply *reply)
{
    if (!autostart->worker) {
        gj_reply_refuse(reply, "only a user's own daemon can start at login, and not the demo or "
                               "one with --name or --state-dir");
    } else if (autostart->reply) {
        gj_reply_refuse(reply, "it is being changed already");
    } else {
        autostart->reply = reply;
        autostart->wished = on;
        send_job(autostart);
    }
}
