// A lock-free queue of equal items from one writing thread to one reading thread.
#pragma once

#include "dsp/base/arena.h"
#include "dsp/base/realtime.h"

#include <stdatomic.h>

struct gj_ring {
    unsigned char *items;
    size_t item_size;
    size_t capacity;
    // Counts that only grow. Each side publishes with release and reads the other's with acquire.
    atomic_size_t written;
    atomic_size_t read;
};

// `capacity` is rounded up to a power of two.
void gj_ring_init(struct gj_ring *ring, struct gj_arena *arena, size_t capacity, size_t item_size);

GJ_REALTIME size_t gj_ring_readable(const struct gj_ring *ring);
GJ_REALTIME size_t gj_ring_writable(const struct gj_ring *ring);

// Writes all `count` items or, returning false, none.
GJ_REALTIME bool gj_ring_write(struct gj_ring *ring, const void *items, size_t count);

// Reads up to `most` items and returns how many.
GJ_REALTIME size_t gj_ring_read(struct gj_ring *ring, void *items, size_t most);
