/* Takes the CRC-32 of two large blocks, bit by bit: very few items, each of them heavy. */
#include "kernel.h"

enum { ITEMS = 2, BLOCK = 32768 };

struct blocks {
    uint8_t *bytes;
    uint32_t *sums;
};

static int open_kernel(const struct bench_loop_setup *setup, void **state)
{
    struct blocks *blocks = ALLOC(struct blocks, 1);
    if (!(*state = blocks) || !(blocks->bytes = ALLOC(uint8_t, setup->items * BLOCK)) ||
        !(blocks->sums = OUTPUT(uint32_t, setup->items)))
        return ENOMEM;
    for (size_t i = 0; i < setup->items * BLOCK; i++)
        blocks->bytes[i] = (uint8_t)scramble(setup->seed + i);
    return 0;
}

static inline void run(void *state, size_t first, size_t end, int worker)
{
    const struct blocks *blocks = (const struct blocks *)state;
    (void)worker;
    for (size_t block = first; block < end; block++) {
        uint32_t crc = UINT32_MAX;
        for (size_t i = block * BLOCK; i < (block + 1) * BLOCK; i++) {
            crc ^= blocks->bytes[i];
            for (int bit = 0; bit < 8; bit++)
                crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
        }
        blocks->sums[block] = ~crc;
    }
}

static void finish(void *state)
{
    (void)state;
}

DEFINE_LOOP
