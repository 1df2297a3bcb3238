/* What is recorded of one watched run of a user's program. The watcher (watch.c) and the library
 * that it preloads (preload/record.c) both map one struct recording. The library only records, and
 * all the reading is done afterwards, outside the program.
 *
 * Each table has a count that is raised before an entry is filled, and may go past the table's end.
 * Times are from CLOCK_MONOTONIC, in nanoseconds. */
#ifndef PROFILER_RECORDING_H
#define PROFILER_RECORDING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* This environment variable holds the path of the recording. */
#define RECORDING_VARIABLE "SUDOKU_BENCH_RECORDING"

enum {
    MOST_MODULES = 8192,
    MOST_REGIONS = 4096,
    MOST_WATCHED_THREADS = 16384, /* the entries of threads that have ended are used again */
    MOST_SNAPSHOTS = 16384,
    SNAPSHOT_STACK_BYTES = 7680,
    /* To keep a long run's recording small, only some windows of this many ticks are sampled. */
    TICKS_IN_WINDOW = 16,
};

/* The registers that unwinding needs, by their numbers in DWARF. */
#if defined(__aarch64__)
enum { REGISTER_COUNT = 32, STACK_POINTER = 31 };
#else
enum { REGISTER_COUNT = 16, STACK_POINTER = 7 };
#endif

/* An image is a process from one exec to the next, with the children that it forks. They all have
 * the same code at the same addresses. Images are numbered from 1. */

/* An executable or a shared library. */
struct module {
    int image;
    bool is_executable;
    uintptr_t bias; /* what the loader added to its addresses */
    char path[1000];
};

/* An OpenMP parallel region. */
struct region {
    _Atomic uintptr_t address; /* of code that has the line of its pragma; 0 in a free entry */
    int image;
    _Atomic(void *) runtime_entry; /* the runtime's own function that starts it */
    atomic_llong calls, wall_ns;
};

struct watched_thread {
    atomic_bool is_in_use;
    atomic_int tid; /* 0 unless the thread is running */
    int pid, image;
    int creator;      /* the entry of the thread that made it, or -1 for a process's first thread */
    int started_tid;  /* this stays after the thread has ended */
    uintptr_t handle; /* its pthread_t */
    void *(*start)(void *);
    void *argument;
    size_t stack_size;
    int64_t create_ns, created_ns, join_ns, joined_ns; /* around pthread_create and pthread_join */
    atomic_llong start_ns, end_ns;
};

enum snapshot_kind {
    SNAPSHOT_UNFINISHED,
    SNAPSHOT_RUNNING,  /* a tick of the kernel's clock found the thread on a CPU */
    SNAPSHOT_ASLEEP,   /* the watcher found it asleep; only the stack pointer and `pc` are known */
    SNAPSHOT_CREATING, /* it was calling pthread_create */
};

/* Where one thread was at one moment. */
struct snapshot {
    atomic_int kind;
    int thread, image;
    int region; /* the entry of the region that its process was in, or -1 */
    int cpu;
    int64_t time_ns;
    /* For a thread that is asleep: the system call, or -1, and how many threads were awake. */
    long system_call;
    int awake;
    uint64_t pc, registers[REGISTER_COUNT];
    size_t stack_bytes;
    unsigned char stack[SNAPSHOT_STACK_BYTES]; /* a copy, from the stack pointer upward */
};

struct recording {
    /* The watcher sets these before the run. */
    int64_t tick_ns;
    int window_stride; /* one window in this many is sampled; 0 for no sampling */

    atomic_int image_count, module_count, snapshot_count;
    atomic_uint thread_count;
    atomic_llong loaded_ns;  /* when the first image was about to call `main` */
    atomic_llong exiting_ns; /* when the latest process began to exit */
    atomic_llong threads_made;
    atomic_llong thread_cost_ns; /* what making and joining them took, without their own work */

    struct region regions[MOST_REGIONS];
    struct module modules[MOST_MODULES];
    struct watched_thread threads[MOST_WATCHED_THREADS];
    struct snapshot snapshots[MOST_SNAPSHOTS];
};

/* Returns how many entries of a table are in use. */
#define ENTRIES_IN(table, count)                                                                   \
    ((size_t)(count) < sizeof(table) / sizeof *(table) ? (int)(count)                              \
                                                       : (int)(sizeof(table) / sizeof *(table)))

#endif
