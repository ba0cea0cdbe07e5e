#include "daemon/state/listing.h"

#include "protocol/control/text.h"
#include "protocol/stored/files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_ENTRIES = 500 };

static json_t *describe_file(const struct listing *listing, const char *name)
{
    const size_t length = strlen(name), suffix_length = strlen(listing->suffix);
    char path[PATH_MAX];
    struct gj_error ignored;
    struct stat status;
    const bool listed = name[0] != '.' && length > suffix_length &&
                        strcmp(name + length - suffix_length, listing->suffix) == 0 &&
                        gj_text_printable(name) &&
                        gj_path_join(path, listing->folder, name, &ignored) &&
                        stat(path, &status) == 0 && S_ISREG(status.st_mode);
    return listed ? listing->describe(path, name) : NULL;
}

json_t *listing_scan(const struct listing *listing)
{
    // The folder may have been removed, and its watch with it.
    struct gj_error ignored;
    gj_folder_make(listing->folder, &ignored);
    inotify_add_watch(listing->inotify_fd, listing->folder,
                      IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE);

    json_t *entries = json_array();
    struct dirent **files = NULL;
    const int n_files = scandir(listing->folder, &files, NULL, versionsort);
    for (int i = 0; i < n_files; i++) {
        if (json_array_size(entries) < MAX_ENTRIES)
            json_array_append_new(entries, describe_file(listing, files[i]->d_name));
        free(files[i]);
    }
    free(files);
    return entries;
}

void listing_replace(struct listing *listing, json_t *entries)
{
    json_decref(listing->entries);
    listing->entries = entries;
}

static void refresh(struct listing *listing)
{
    listing->stale = listing->scanning;
    if (!listing->scanning)
        worker_submit(listing->disk, &listing->job);
    listing->scanning = true;
}

static void scan(struct job *job)
{
    struct listing *listing = (struct listing *)job;
    listing->scanned = listing_scan(listing);
}

static void scanned(struct job *job)
{
    struct listing *listing = (struct listing *)job;
    listing_replace(listing, listing->scanned);
    listing->scanning = false;
    if (listing->stale)
        refresh(listing);
}

static void on_folder_change(void *context)
{
    struct listing *listing = context;
    char events[4096];
    if (read(listing->inotify_fd, events, sizeof events) > 0)
        refresh(listing);
}

bool listing_open(struct listing *listing, const char *state_dir, const char *name,
                  const char *suffix, listing_describe *describe, struct loop *loop,
                  struct worker *disk, struct gj_error *error)
{
    *listing = (struct listing){.job = {.run = scan, .finish = scanned},
                                .entries = json_array(),
                                .suffix = suffix,
                                .describe = describe,
                                .disk = disk,
                                .inotify_fd = inotify_init1(IN_CLOEXEC | IN_NONBLOCK)};
    if (!gj_path_join(listing->folder, state_dir, name, error))
        return false;
    // A desktop can use up its watches. Then files that others add are seen at the next start.
    if (listing->inotify_fd >= 0)
        listing->watch = loop_watch(loop, listing->inotify_fd, on_folder_change, listing);
    refresh(listing);
    return true;
}

void listing_close(struct listing *listing)
{
    if (!listing->disk)
        return;
    loop_cancel(listing->watch);
    if (listing->inotify_fd >= 0)
        close(listing->inotify_fd);
    json_decref(listing->entries);
}
