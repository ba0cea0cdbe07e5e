// Memory for one object: many aligned, zeroed arrays, with one check for failure and one free.
// Every page is touched here, so that the audio thread takes no page fault on it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Starts zeroed.
struct gj_arena {
    struct gj_arena_block *blocks;
    bool failed; // some gj_arena_take returned NULL
};

// Aligned for any vector, and followed by one spare vector that kernels may read and write.
void *gj_arena_take(struct gj_arena *arena, size_t count, size_t size);

#define GJ_TAKE(arena, type, count) ((type *)gj_arena_take((arena), (count), sizeof(type)))

// Has `destroy` called on `object` when the arena is freed, and returns the object. NULL, given or
// returned, counts as a failure.
void *gj_arena_adopt(struct gj_arena *arena, void *object, void (*destroy)(void *object));

// By value, so that the arena may live in its own memory.
void gj_arena_free(struct gj_arena arena);
