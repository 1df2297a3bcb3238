/* Watches one run of an unmodified program, with its threads and its children. The caller runs the
 * program between watcher_start and watcher_stop, and then reads the recording. */
#ifndef PROFILER_WATCH_H
#define PROFILER_WATCH_H

#include <pthread.h>

#include "profiler/recording.h"

struct watcher {
    struct recording *recording;
    int pid, recording_fd; /* of the watcher's process */
    /* After watcher_stop: how often the program's threads were looked at from outside, and how
     * often they went to sleep. */
    long looks, sleeps;
    pthread_t thread;
    atomic_bool stops;
};

/* Starts watching for a run of about that time on that many CPUs. The struct must not move. Returns
 * an exit status; after success, the caller must call both watcher_stop and watcher_free. */
int watcher_start(struct watcher *watcher, double run_ns, int cpus);

/* The new process calls this before it executes the program, so that the library is preloaded. */
void watcher_attach(const struct watcher *watcher);

void watcher_stop(struct watcher *watcher);

/* Returns why the recording misses most of a run that took that much CPU time, or else NULL. */
const char *watcher_blindness(const struct watcher *watcher, double cpu_ns);

void watcher_free(struct watcher *watcher);

#endif
