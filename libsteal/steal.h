/* libsteal runs the items of a loop on a pool of threads. It is this file and steal.c, and needs
 * only Linux, libc and pthreads. On processors other than x86-64 and AArch64, link with -lm.
 *
 * `steal_for(pool, items, chunk, run, context)` does what this loop does:
 *
 *     for (size_t first = 0, end; first < items; first = end) {
 *         end = first + size;        at most `items`; size is `chunk`, or the pool's choice
 *         run(context, first, end, worker);
 *     }
 *
 * but it makes the calls in any order, and several at once. Each call sees what the caller wrote
 * before steal_for. When steal_for returns, every call has returned, and the caller sees what they
 * wrote. The caller may make all the calls itself, so no call may wait for another.
 *
 * Every call has the caller's floating-point modes, such as rounding and flushing to zero, and the
 * exception flags that it raises reach the caller. Unless `starts_no_programs` is set, it has the
 * caller's signal mask too, which a program that it starts inherits. A call that changes the modes
 * or the mask must restore them. On processors other than x86-64 and AArch64, the only mode that is
 * passed on is rounding. Thread-local variables, such as errno, are those of whichever thread makes
 * the call. */
#ifndef STEAL_H
#define STEAL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct steal_pool;

/* Makes a pool of `threads` workers. Whoever calls steal_for is one of them, so this starts one
 * thread fewer. With 0, there is a worker for each CPU in the calling thread's affinity mask, but
 * no more than the CPU quota of the process's control group, rounded up.
 *
 * Returns NULL and sets errno on failure, and then leaves nothing behind: EINVAL for a negative
 * number, ENOMEM, or the error of pthread_create.
 *
 * While the pool is idle, its threads use no CPU time, and block all signals but those that report
 * their own faults, such as SIGSEGV. */
struct steal_pool *steal_create(int threads);

/* Returns the number of workers, which never changes. */
int steal_workers(const struct steal_pool *pool);

/* Passes each item to `run` once, as described above. Any number of items is allowed, and `run`
 * never gets an empty range. A `chunk` of 0 lets the pool choose the ranges.
 *
 * If the calling thread is cancelled or exits inside `run`, the items that no worker has taken are
 * left out. The other workers stop before the caller's own clean-up begins, and the pool can be
 * used again. If `run` ends a thread of the pool, the process aborts with a message. An exception
 * that leaves `run` calls std::terminate, unless the caller was running the loop
 * alone, as in a pool of one. `run` may not leave by longjmp.
 *
 * While the calling thread helps with another worker's inner loop, it counts as a thread of the
 * pool, and its cancellation waits until it has finished helping.
 *
 * `worker` is less than steal_workers(pool), and is 0 on the calling thread. Within one steal_for,
 * no two calls at once have the same `worker`, so it can index an array of slots without a lock.
 *
 * `run` may call steal_for, and idle workers then help with that inner loop. Any thread may call
 * steal_for at any time, but one that finds the pool busy with another thread's loop makes all its
 * calls itself. Each steal_for numbers its workers afresh, with its own caller as 0. So loops that
 * may overlap, inner ones included, must each have their own slots.
 *
 * In the child of a fork, a pool of the parent has no threads, and the caller does all the work.
 * The child may destroy it, and make a new one. A child that was forked inside `run` must call
 * exec or _exit instead of returning from it. */
void steal_for(struct steal_pool *pool, size_t items, size_t chunk,
               void (*run)(void *context, size_t first, size_t end, int worker), void *context);

/* Ends the threads and frees the pool, which no steal_for may still be using. NULL is allowed. */
void steal_destroy(struct steal_pool *pool);

/* How a worker waits: by spinning briefly and then sleeping, or in only one of those ways. Under
 * STEAL_WAIT_SPIN, even an idle pool keeps its CPUs busy. */
enum steal_wait { STEAL_WAIT_AUTO, STEAL_WAIT_SPIN, STEAL_WAIT_SLEEP };

/* The settings that most programs do not need. Zero selects the default of each. */
struct steal_options {
    int threads; /* This is the argument of steal_create. */
    /* The number of CPUs that the workers share, which by default is read from the affinity mask.
     * Workers that outnumber their CPUs give way to each other sooner. */
    int cpus;
    enum steal_wait wait;
    /* Takes the place of pthread_create, so that you can give the thread of each worker a CPU, a
     * stack size or a name. The thread must be joinable. Returns 0 or an errno value. It is called
     * only before steal_create_with returns, on the same thread, with signals blocked. */
    int (*create_thread)(void *context, int worker, pthread_t *thread, void *(*start)(void *),
                         void *argument);
    void *create_thread_context;
    /* Set this if no `run` starts another program, or depends on its signal mask in another way.
     * The pool's threads then block signals all the time, which saves each shared run three system
     * calls. That matters for loops of under about 50 microseconds. */
    bool starts_no_programs;
};

/* Does what steal_create does, with these options. */
struct steal_pool *steal_create_with(const struct steal_options *options);

#ifdef __cplusplus
}
#endif

#endif
