#include "protocol/control/commands.h"

#include <string.h>

json_t *gj_control_recordings(struct gj_control *control)
{
    return control->provider.recordings(control->provider.context);
}

static void list_recordings(struct gj_control *control, const json_t *params,
                            struct gj_reply *reply)
{
    (void)params;
    gj_reply_result(reply, gj_control_recordings(control));
}

static void start_recording(struct gj_control *control, const json_t *params,
                            struct gj_reply *reply)
{
    const json_t *seconds = json_object_get(params, "seconds");
    if (seconds && json_number_value(seconds) <= 0)
        gj_reply_invalid(reply, "seconds must be a number above 0");
    else
        control->provider.start_recording(control->provider.context, json_number_value(seconds),
                                          gj_reply_announced(reply));
}

static void stop_recording(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    (void)params;
    control->provider.stop_recording(control->provider.context, gj_reply_announced(reply));
}

// Only a name from the provider's own list gets through, so none can be a path. NULL, with the
// reply refused, for any other.
static const char *find_recording(struct gj_control *control, const json_t *params,
                                  struct gj_reply *reply)
{
    const char *name = gj_params_text(params, "name");
    json_t *list = gj_control_recordings(control);
    bool found = false;
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(list, "recordings"), i, entry)
        found = found || strcmp(gj_params_text(entry, "name"), name) == 0;
    json_decref(list);
    if (found)
        return name;
    struct gj_error error;
    gj_fail(&error, "there is no recording '%.100s'", name);
    gj_reply_invalid(reply, error.text);
    return NULL;
}

static void delete_recording(struct gj_control *control, const json_t *params,
                             struct gj_reply *reply)
{
    const char *name = find_recording(control, params, reply);
    if (name)
        control->provider.delete_recording(control->provider.context, name,
                                           gj_reply_announced(reply));
}

static void open_recording(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const char *name = find_recording(control, params, reply);
    if (name)
        control->provider.open_recording(control->provider.context, name, reply);
}

static void issue_ticket(struct gj_control *control, const json_t *params, struct gj_reply *reply)
{
    const char *name = find_recording(control, params, reply);
    if (!name)
        return;
    struct gj_error error;
    const struct gj_ticket *ticket =
        gj_tickets_issue(&control->tickets, name, control->observer.now_s(), &error);
    if (ticket)
        gj_reply_result(reply, json_pack("{ss+ si}", "path", "/download/", ticket->secret.text,
                                         "expires_s", GJ_TICKET_LIFE_S));
    else
        gj_reply_refuse(reply, error.text);
}

const struct gj_command gj_command_recordings_list = {
    .name = "recordings.list", .members = "", .run = list_recordings};

const struct gj_command gj_command_recordings_start = {
    .name = "recordings.start", .members = " seconds ", .run = start_recording};

const struct gj_command gj_command_recordings_stop = {
    .name = "recordings.stop", .members = "", .run = stop_recording};

const struct gj_command gj_command_recordings_delete = {
    .name = "recordings.delete", .members = " name ", .run = delete_recording};

const struct gj_command gj_command_recordings_ticket = {
    .name = "recordings.ticket", .members = " name ", .run = issue_ticket};

const struct gj_command gj_command_recordings_open = {
    .name = "recordings.open", .members = " name ", .run = open_recording};
