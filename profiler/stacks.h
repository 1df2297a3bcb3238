/* Reads the snapshots of a recording with elfutils: it unwinds their stacks, and says what each
 * thread was doing, and at which place in the program. */
#ifndef PROFILER_STACKS_H
#define PROFILER_STACKS_H

#include "profiler/recording.h"

/* A place in the program. Its strings are interned by GLib, so they are never freed, and equal ones
 * have the same address. */
struct place {
    const char *file;     /* NULL without debugging information */
    int line;             /* 0 likewise */
    const char *function; /* demangled; without a symbol, the name of the library or executable */
};

enum activity {
    ACTIVITY_WORKING,
    ACTIVITY_LOCKING, /* in a lock's code, or asleep until it is free */
    ACTIVITY_WAITING, /* making, waking or joining threads, or waiting for work or for others */
    ACTIVITY_BLOCKED, /* asleep on something other than a thread, such as input */
};

struct observation {
    enum activity activity;
    struct place place; /* time in a library belongs to the program's call */
    const char *callee; /* the library's function or file that is called there, or NULL */
};

/* Returns a reader for the recording's stacks, which the caller frees. */
struct stack_reader *stack_reader_new(const struct recording *recording);
void stack_reader_free(struct stack_reader *reader);

struct observation stack_reader_observe(struct stack_reader *reader,
                                        const struct snapshot *snapshot);

/* Returns the place of the code at an address. */
struct place stack_reader_locate(struct stack_reader *reader, int image, uintptr_t address);

#endif
