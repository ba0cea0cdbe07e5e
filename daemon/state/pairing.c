#include "daemon/state/pairing.h"

#include "daemon/log.h"
#include "daemon/state/store.h"

#include <errno.h>

static void write_files(struct job *job)
{
    struct pairing *pairing = (struct pairing *)job;
    struct pairing_task *task = &pairing->task;
    if (task->has_token && gj_folder_make(pairing->folder, &task->token_error))
        gj_token_write(pairing->folder, &task->token, &task->token_error);
    if (task->has_endpoint)
        gj_endpoint_write(pairing->folder, &task->endpoint, &task->endpoint_error);
}

static void files_written(struct job *job)
{
    struct pairing *pairing = (struct pairing *)job;
    const struct pairing_task task = pairing->task;
    pairing->writing = false;
    pairing->endpoint_unsaved |= task.endpoint_error.text[0] != '\0';
    if (task.has_token && !task.token_error.text[0]) {
        pairing->token = task.token;
        pairing->token_unsaved = false;
    }
    pairing->failure = pairing->token_unsaved ? task.token_error : task.endpoint_error;

    struct gj_reply *reply = pairing->reply;
    if (!task.answers) {
        if (reply)
            pairing_save(pairing);
        return;
    }
    pairing->reply = NULL;
    if (task.token_error.text[0])
        gj_reply_refuse(reply, task.token_error.text);
    else
        gj_reply_result(reply, NULL);
}

void pairing_save(struct pairing *pairing)
{
    const bool has_token = pairing->token_unsaved || pairing->reply;
    if (pairing->writing || (!has_token && !pairing->endpoint_unsaved))
        return;
    pairing->task = (struct pairing_task){
        .has_token = has_token,
        .has_endpoint = pairing->endpoint_unsaved,
        .answers = pairing->reply != NULL,
        .token = pairing->reply ? pairing->next_token : pairing->token,
        .endpoint = pairing->endpoint,
    };
    pairing->endpoint_unsaved = false;
    pairing->writing = true;
    worker_submit(pairing->disk, &pairing->job);
}

bool pairing_open(struct pairing *pairing, const char *folder, struct worker *disk,
                  struct gj_error *error)
{
    *pairing = (struct pairing){
        .job = {.run = write_files, .finish = files_written}, .folder = folder, .disk = disk};
    if (gj_token_read(folder, &pairing->token, error))
        return true;
    if (errno != ENOENT) {
        char path[PATH_MAX];
        log_say(LOG_WARNING, "%s; making a new token, so pair again", error->text);
        if (!store_set_aside(folder, "token", "damaged", path, error))
            log_text(LOG_WARNING, error->text);
    }
    pairing->token_unsaved = true;
    return gj_token_make(&pairing->token, error);
}

void pairing_announce(struct pairing *pairing, const struct server *server, bool tls)
{
    net_address_format(server_http_address(server), pairing->endpoint.http);
    net_address_format(server_osc_address(server), pairing->endpoint.osc);
    pairing->endpoint.tls = tls;
    pairing->endpoint_unsaved = true;
    pairing_save(pairing);
}

void pairing_replace_token(struct pairing *pairing, const struct gj_token *token,
                           struct gj_reply *reply)
{
    if (pairing->reply) {
        gj_reply_refuse(reply, "the token is being replaced already");
        return;
    }
    pairing->reply = reply;
    pairing->next_token = *token;
    pairing_save(pairing);
}
