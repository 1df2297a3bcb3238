#include "harness/runtime/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Allocations are aligned to two cache lines, because processors fetch lines in pairs.
 *
 * A shared arena packs its allocations into mappings of at least SHARED_BLOCK bytes, because each
 * mapping makes a fork slower. A private arena gives each allocation its own block, so that
 * AddressSanitizer can detect an overrun. */
enum { ALIGNMENT = 128, SHARED_BLOCK = 1 << 16 };

/* Each block starts with this header. Its allocations start at the second aligned address. */
struct arena_block {
    struct arena_block *next;
    size_t size, used;
};

/* Returns a zeroed block with room for `bytes`, or NULL. */
static struct arena_block *new_block(const struct arena *arena, size_t bytes)
{
    size_t size = 2 * (size_t)ALIGNMENT + bytes;
    char *memory;
    if (arena->shared) {
        size = size < SHARED_BLOCK ? SHARED_BLOCK : size;
        memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        memory = memory == MAP_FAILED ? NULL : memory;
    } else if ((memory = calloc(1, size)) && !arena->untouched) {
        explicit_bzero(memory, size); /* A compiler would drop a memset that follows calloc. */
    }
    if (!memory)
        return NULL;
    size_t start = 2 * (size_t)ALIGNMENT - ((uintptr_t)memory + ALIGNMENT - 1) % ALIGNMENT - 1;
    struct arena_block *block = (struct arena_block *)memory;
    *block = (struct arena_block){.size = size, .used = start};
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size) {
        arena->failed = true;
        return NULL;
    }
    size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < bytes) {
        block = new_block(arena, bytes);
        if (!block) {
            arena->failed = true;
            return NULL;
        }
        block->next = arena->blocks;
        arena->blocks = block;
    }
    block->used += bytes;
    return (char *)block + block->used - bytes;
}

void arena_free(struct arena arena)
{
    for (struct arena_block *block = arena.blocks, *next; block; block = next) {
        next = block->next;
        if (arena.shared)
            munmap(block, block->size);
        else
            free(block);
    }
}
