// The files of one kind in a folder, kept in memory and up to date, so that the control thread can
// tell of them without touching the disk.
#pragma once

#include "daemon/worker.h"

#include <jansson.h>
#include <limits.h>

// On the worker. The entry for a file, or NULL to leave it out.
typedef json_t *listing_describe(const char *path, const char *name);

struct listing {
    struct job job;
    json_t *entries; // an array, in the order of the names

    char folder[PATH_MAX];
    const char *suffix;
    listing_describe *describe;
    struct worker *disk;
    int inotify_fd;
    struct loop_watch *watch;
    bool scanning, stale;
    json_t *scanned;
};

// Makes the folder if it can, and starts the first scan. Close it after a failure too.
bool listing_open(struct listing *listing, const char *state_dir, const char *name,
                  const char *suffix, listing_describe *describe, struct loop *loop,
                  struct worker *disk, struct gj_error *error);

// Once the worker is idle.
void listing_close(struct listing *listing);

// For a job that changes the folder and must see the change at once: scan in the job, and pass the
// result to listing_replace as it finishes.
json_t *listing_scan(const struct listing *listing);
void listing_replace(struct listing *listing, json_t *entries);
