/* Looks each key up in a sorted table, by a binary search whose branches cannot be predicted. */
#include "kernel.h"

enum { ITEMS = 10000, TABLE = 256 };

/* A real program would not look the same keys up again and again, so the plain one has many sets.
 */
#define PLAIN_INPUTS 256

struct lookup {
    uint16_t table[TABLE], *keys;
    uint8_t *found;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    struct lookup *lookup = ALLOC(struct lookup, 1);
    if (!(*state = lookup) || !(lookup->keys = ALLOC(uint16_t, setup->items)) ||
        !(lookup->found = OUTPUT(uint8_t, setup->items)))
        return ENOMEM;
    for (int i = 0; i < TABLE; i++)
        lookup->table[i] = (uint16_t)(i * i);
    for (size_t item = 0; item < setup->items; item++)
        lookup->keys[item] = (uint16_t)scramble(scramble(setup->seed) + item);
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct lookup *lookup = (const struct lookup *)state;
    (void)worker;
    for (size_t item = first; item < end; item++) {
        int low = 0, high = TABLE - 1;
        while (low < high) {
            int middle = (low + high) / 2;
            if (lookup->table[middle] < lookup->keys[item])
                low = middle + 1;
            else
                high = middle;
        }
        lookup->found[item] = (uint8_t)low;
    }
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
