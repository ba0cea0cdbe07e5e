// Keeps the state on disk: soon after a change, atomically, and only when it differs. Control
// thread only; a worker does the writing.
#pragma once

#include "daemon/state/mute_mark.h"
#include "daemon/state/state.h"

#include <limits.h>

struct store_file {
    struct job job;
    struct store *store;
    bool kept;              // false for the parts that the demo leaves alone
    bool dirty;             // the state may differ from `on_disk`
    bool writing;           // the job is with the worker, and all that follows with it
    char *on_disk;          // the text that stands for what the file holds
    char *text;             // being written
    const char *in_the_way; // why the present file must be set aside before any write, or NULL
    struct gj_error error;  // why the last write failed, or empty
};

struct store {
    struct state state; // after changing it, call store_touch
    char folder[PATH_MAX];
    struct gj_error set_aside; // which files could not be used, or empty
    struct gj_error failure;   // why saving fails, or empty
    bool muted_in_doubt;       // the saved settings could not be read
    struct mute_mark mute;

    int lock_fd;
    struct worker *disk;
    struct loop_watch *timer, *presets_timer;
    struct store_file files[N_STATE_PARTS];
    struct gj_reply *presets_reply;
    json_t *presets_before;
    double calibration_allowed_s;
};

// Makes and locks the folder, and reads the state. A file that cannot be used is set aside, and
// is no failure; nor is a full or read-only disk. Close the store after a failure too.
bool store_open(struct store *store, const char *folder, bool demo, struct loop *loop,
                struct worker *disk, struct gj_error *error);

// Once the worker and that of `mute` are idle.
void store_close(struct store *store);

// Reads the state and changes nothing on disk. For --check.
void store_peek(const char *folder, bool demo, struct state *state);

// Has that part saved within about a second.
void store_touch(struct store *store, enum state_part part);

// After a change of the values. Answers, unless `reply` is NULL, once a new mute is safe on disk.
void store_confirm(struct store *store, struct gj_reply *reply);

// Starts to save now whatever has changed.
void store_flush(struct store *store);

// Answers once the presets are on disk; if it refuses them, the old ones come back. A disk that is
// slow to say gets them later, like any other change. One call at a time.
void store_set_presets(struct store *store, json_t *presets, struct gj_reply *reply);

// Takes the engine's calibration, which never stands still, if it has moved enough to matter.
void store_offer_calibration(struct store *store, const struct gj_calibration *calibration,
                             bool is_last);

// Renames FOLDER/NAME to NAME.REASON-N, with the first N that is free, and gives that path. Any
// thread.
bool store_set_aside(const char *folder, const char *name, const char *reason,
                     char new_path[PATH_MAX], struct gj_error *error);
