/* How a caller ends a long search early. */
#ifndef SUDOKU_STOP_H
#define SUDOKU_STOP_H

#include <stdbool.h>

/* A search calls `requested` on its own thread, about once a millisecond or more often, and returns
 * soon after the first call that gives true. A struct that is {0} never stops a search. */
struct sudoku_stop {
    bool (*requested)(void *context);
    void *context;
};

static inline bool sudoku_stop_requested(struct sudoku_stop stop)
{
    return stop.requested && stop.requested(stop.context);
}

#endif
