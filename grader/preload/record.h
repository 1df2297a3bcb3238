/* The memory that ./sudoku grade shares with the library that it preloads into a program. */
#ifndef GRADER_PRELOAD_RECORD_H
#define GRADER_PRELOAD_RECORD_H

#include <stdatomic.h>
#include <stdint.h>

/* Holds the path of the file to map. */
#define RECORD_VARIABLE "SUDOKU_GRADE_RECORD"

enum delay {
    DELAY_NONE,
    DELAY_RANDOM,     /* each thread starts up to RANDOM_DELAY_NS late, as the seed decides */
    DELAY_UNTIL_JOIN, /* then it also waits to be joined, until JOIN_WAIT_NS after the first thread
                       */
};

enum { RANDOM_DELAY_NS = 3000000, JOIN_WAIT_NS = 100000000 };

enum thread_tool { TOOL_MUTEX, TOOL_SEMAPHORE, TOOL_CANCELLATION, TOOL_COUNT };

struct thread_record {
    /* Written by the grader, before a run. */
    enum delay delay;
    uint64_t seed;

    /* Written by every thread of every process of the program. */
    atomic_int loaded, made, unjoined, at_once, used[TOOL_COUNT];
};

#endif
