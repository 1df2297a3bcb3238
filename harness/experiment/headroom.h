/* Finds how many more threads, and how much more memory, the system's limits allow this program.
 * Trials that take turns are alive together, so they must share that room. */
#ifndef HARNESS_HEADROOM_H
#define HARNESS_HEADROOM_H

/* Each figure is INFINITY if nothing limits it, and is never negative. */
struct headroom {
    double threads; /* The limits count a process as one thread. */
    double memory_kb;
};

/* Returns what is left under `ulimit -u`, and under the limits that the process's control groups
 * set on threads and memory. `root` is put before every path, and is "" except in tests. */
struct headroom headroom_read(const char *root);

/* Returns the number of threads that a process has now, or 0 if there is no such process. */
int threads_of_process(int pid);

#endif
