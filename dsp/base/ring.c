#include "dsp/base/ring.h"

#include <string.h>

void gj_ring_init(struct gj_ring *ring, struct gj_arena *arena, size_t capacity, size_t item_size)
{
    ring->capacity = 1;
    while (ring->capacity < capacity)
        ring->capacity *= 2;
    ring->item_size = item_size;
    ring->items = gj_arena_take(arena, ring->capacity, item_size);
    atomic_init(&ring->written, 0);
    atomic_init(&ring->read, 0);
}

size_t gj_ring_readable(const struct gj_ring *ring)
{
    return atomic_load_explicit(&ring->written, memory_order_acquire) -
           atomic_load_explicit(&ring->read, memory_order_acquire);
}

size_t gj_ring_writable(const struct gj_ring *ring)
{
    return ring->capacity - gj_ring_readable(ring);
}

// A run of items as bytes: where it starts, and how much lies before and after the wrap.
struct span {
    unsigned char *start;
    size_t before, after;
};

static struct span span_of(const struct gj_ring *ring, size_t position, size_t count)
{
    const size_t index = position & (ring->capacity - 1);
    const size_t before = count < ring->capacity - index ? count : ring->capacity - index;
    return (struct span){ring->items + index * ring->item_size, before * ring->item_size,
                         (count - before) * ring->item_size};
}

bool gj_ring_write(struct gj_ring *ring, const void *items, size_t count)
{
    if (gj_ring_writable(ring) < count)
        return false;
    const size_t position = atomic_load_explicit(&ring->written, memory_order_relaxed);
    const struct span span = span_of(ring, position, count);
    memcpy(span.start, items, span.before);
    memcpy(ring->items, (const unsigned char *)items + span.before, span.after);
    atomic_store_explicit(&ring->written, position + count, memory_order_release);
    return true;
}

size_t gj_ring_read(struct gj_ring *ring, void *items, size_t most)
{
    const size_t readable = gj_ring_readable(ring);
    const size_t count = readable < most ? readable : most;
    const size_t position = atomic_load_explicit(&ring->read, memory_order_relaxed);
    const struct span span = span_of(ring, position, count);
    memcpy(items, span.start, span.before);
    memcpy((unsigned char *)items + span.before, ring->items, span.after);
    atomic_store_explicit(&ring->read, position + count, memory_order_release);
    return count;
}
