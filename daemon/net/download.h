// A file on its way to a client. A worker reads ahead and closes it, so that a slow disk holds up
// no one else. Control thread only.
#pragma once

#include "daemon/worker.h"

#include <stdint.h>
#include <sys/types.h>

struct download;

// Takes over `fd`, even if it returns NULL for want of memory. `on_read` is called whenever there
// is more to take.
struct download *download_open(struct worker *disk, int fd, loop_callback *on_read, void *context);

// Accepts NULL.
void download_close(struct download *download);

// Known from the first call of `on_read`.
uint64_t download_size(const struct download *download);

// Copies up to `size` bytes. 0 means "wait for on_read", and -1 that the file cannot be read.
ssize_t download_take(struct download *download, void *bytes, size_t size);
