// Keeps the mute on disk where a full disk or a crash cannot lose it: as the name of an empty file,
// `muted` or `unmuted`. Renaming takes no room. It has a worker of its own, so that it never waits
// behind a recording. Control thread only.
#pragma once

#include "daemon/worker.h"
#include "protocol/control/provider.h"

struct mute_mark {
    struct job job;
    const char *folder;
    struct worker *worker;
    struct loop_watch *patience;
    struct gj_error failure; // why the disk does not have it, or empty

    bool muted, saved;
    struct gj_reply *reply;
    bool writing; // what follows is with the worker
    bool writing_muted;
    struct gj_error error;
};

// These two wait for the disk, and are for starting.
bool mute_mark_read(const char *folder);
bool mute_mark_write(const char *folder, bool muted, struct gj_error *error);

// Close it after a failure too, once its worker is idle.
bool mute_mark_open(struct mute_mark *mark, const char *folder, struct loop *loop,
                    struct gj_error *error);
void mute_mark_close(struct mute_mark *mark);

// A new mute is answered once the disk has it, has refused it, or has been silent for a while; all
// else at once. `reply` may be NULL. One call at a time.
void mute_mark_set(struct mute_mark *mark, bool muted, struct gj_reply *reply);

// Starts to write it, unless the disk has it.
void mute_mark_save(struct mute_mark *mark);
