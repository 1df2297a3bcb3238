/* How a caller ends a long search early. */
#ifndef SUDOKU_STOP_H
#define SUDOKU_STOP_H

#include <stdbool.h>

/* A search asks `requested` about once a millisecond or more often, on its own thread, and returns
 * soon after the first true. {0} never stops it. */
struct sudoku_stop {
    bool (*requested)(void *context);
    void *context;
};

static inline bool sudoku_stop_requested(struct sudoku_stop stop)
{
    return stop.requested && stop.requested(stop.context);
}

#endif
