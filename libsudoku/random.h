/* Random numbers that are the same on every machine: Steele, Lea and Flood's SplitMix64. */
#ifndef SUDOKU_RANDOM_H
#define SUDOKU_RANDOM_H

#include <stdint.h>

/* Any value is a good seed: `struct sudoku_random random = {seed};`. */
struct sudoku_random {
    uint64_t state;
};

static inline uint64_t sudoku_random_next(struct sudoku_random *random)
{
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/* Returns a number from 0 to bound-1. The bias is below bound / 2^32. */
static inline int sudoku_random_below(struct sudoku_random *random, int bound)
{
    return (int)((sudoku_random_next(random) >> 32) * (uint64_t)bound >> 32);
}

/* Fills `order` with 0 to count-1, shuffled. */
static inline void sudoku_random_order(struct sudoku_random *random, int *order, int count)
{
    for (int i = 0; i < count; i++) {
        int other = sudoku_random_below(random, i + 1);
        order[i] = other == i ? i : order[other];
        order[other] = i;
    }
}

#endif
