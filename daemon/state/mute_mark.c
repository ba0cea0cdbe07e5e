#include "daemon/state/mute_mark.h"

#include "protocol/stored/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// Later changes wait for the answer. By then the name has long changed, and only a power cut could
// undo that.
static const double patience_s = 1;

static const char *const names[2] = {"unmuted", "muted"};

bool mute_mark_read(const char *folder)
{
    char path[PATH_MAX];
    return gj_path_join(path, folder, names[true], &(struct gj_error){0}) &&
           access(path, F_OK) == 0;
}

static bool give_name(int folder_fd, bool muted)
{
    if (renameat(folder_fd, names[!muted], folder_fd, names[muted]) == 0 ||
        mknodat(folder_fd, names[muted], S_IFREG | 0600, 0) == 0)
        return true;
    return errno == EEXIST;
}

bool mute_mark_write(const char *folder, bool muted, struct gj_error *error)
{
    const int folder_fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const bool named = folder_fd >= 0 && give_name(folder_fd, muted);
    const int cause = errno;
    if (named && muted)
        fsync(folder_fd);
    if (folder_fd >= 0)
        close(folder_fd);
    return mute_mark_read(folder) == muted ||
           gj_fail(error, "cannot note the mute in %s: %s", folder, strerror(cause));
}

static void write_mark(struct job *job)
{
    struct mute_mark *mark = (struct mute_mark *)job;
    if (mute_mark_write(mark->folder, mark->writing_muted, &mark->error))
        mark->error.text[0] = '\0';
}

static void answer(void *context)
{
    struct mute_mark *mark = context;
    struct gj_reply *reply = mark->reply;
    mark->reply = NULL;
    loop_timer_set(mark->patience, 0);
    if (reply)
        gj_reply_result(reply, NULL);
}

static void mark_written(struct job *job)
{
    struct mute_mark *mark = (struct mute_mark *)job;
    mark->writing = false;
    if (mark->writing_muted != mark->muted) {
        mute_mark_save(mark);
        return;
    }
    mark->failure = mark->error;
    mark->saved = !mark->failure.text[0];
    answer(mark);
}

void mute_mark_save(struct mute_mark *mark)
{
    if (!mark->worker || mark->saved || mark->writing)
        return;
    mark->writing = true;
    mark->writing_muted = mark->muted;
    worker_submit(mark->worker, &mark->job);
}

void mute_mark_set(struct mute_mark *mark, bool muted, struct gj_reply *reply)
{
    const bool waits = mark->worker && reply && muted && !mark->muted;
    mark->saved &= muted == mark->muted;
    if (muted != mark->muted || !reply) {
        mark->muted = muted;
        mute_mark_save(mark);
    }
    if (waits) {
        mark->reply = reply;
        loop_timer_set(mark->patience, patience_s);
    } else if (reply) {
        gj_reply_result(reply, NULL);
    }
}

bool mute_mark_open(struct mute_mark *mark, const char *folder, struct loop *loop,
                    struct gj_error *error)
{
    *mark = (struct mute_mark){.job = {.run = write_mark, .finish = mark_written},
                               .folder = folder,
                               .patience = loop_timer(loop, answer, mark)};
    if (!mark->patience)
        return gj_fail(error, "cannot make a timer");
    mark->worker = worker_create(loop, "gjbeam-mute", error);
    return mark->worker;
}

void mute_mark_close(struct mute_mark *mark)
{
    loop_cancel(mark->patience);
    worker_destroy(mark->worker);
}
