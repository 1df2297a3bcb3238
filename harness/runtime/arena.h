/* An arena is memory that is allocated piece by piece and freed all at once. It can be shared with
 * child processes. Only one thread at a time may allocate from an arena. */
#ifndef HARNESS_ARENA_H
#define HARNESS_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* An empty arena has every field zero, except perhaps the first two. */
struct arena {
    bool shared; /* whether the writes of a forked child reach the parent */
    /* Whether to leave new pages untouched, so that their first user pays for the page faults, as
     * it does with malloc. */
    bool untouched;
    bool failed; /* whether any allocation has failed, so that a caller can test once after many */
    struct arena_block *blocks;
};

/* Returns `count` zeroed items, on cache lines that no other allocation uses. When memory runs out,
 * it returns NULL and sets `failed`. `size` must not be 0. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* Frees all that was allocated. The arena is passed by value, so it may itself be stored in the
 * memory that is being freed. */
void arena_free(struct arena arena);

#endif
