#include "dsp/base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct gj_arena_block {
    struct gj_arena_block *next;
    void *adopted;
    void (*destroy)(void *adopted);
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

void *gj_arena_take(struct gj_arena *arena, size_t count, size_t size)
{
    struct gj_arena_block *block = NULL;
    size_t bytes = 0;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2) {
        bytes = sizeof *block + (bytes + 2 * ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        block = aligned_alloc(ALIGNMENT, bytes);
    }
    if (!block) {
        arena->failed = true;
        return NULL;
    }
    memset(block, 0, bytes);
    block->next = arena->blocks;
    arena->blocks = block;
    return block->bytes;
}

void *gj_arena_adopt(struct gj_arena *arena, void *object, void (*destroy)(void *object))
{
    if (object && gj_arena_take(arena, 0, 0)) {
        arena->blocks->adopted = object;
        arena->blocks->destroy = destroy;
        return object;
    }
    if (object)
        destroy(object);
    arena->failed = true;
    return NULL;
}

void gj_arena_free(struct gj_arena arena)
{
    while (arena.blocks) {
        struct gj_arena_block *next = arena.blocks->next;
        if (arena.blocks->adopted)
            arena.blocks->destroy(arena.blocks->adopted);
        free(arena.blocks);
        arena.blocks = next;
    }
}
