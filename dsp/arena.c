#include "dsp/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

struct gj_arena_block {
    struct gj_arena_block *next;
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

void gj_arena_free(struct gj_arena arena)
{
    while (arena.blocks) {
        struct gj_arena_block *next = arena.blocks->next;
        free(arena.blocks);
        arena.blocks = next;
    }
}
