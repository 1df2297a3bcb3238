/* Memory that is freed all at once, and that child processes can share. */
#ifndef HARNESS_ARENA_H
#define HARNESS_ARENA_H

#include <stdbool.h>
#include <stddef.h>

/* Start from {.shared = ...}. */
struct arena {
    bool shared; /* a forked child's writes reach the parent */
    bool failed; /* an allocation returned NULL, so one test can follow many allocations */
    struct arena_block *blocks;
};

/* `count` zeroed items, on cache lines of their own. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* Takes the arena by value, so that it may be kept inside its own memory. */
void arena_free(struct arena arena);

#endif
