/* Steps on a job that several strategies take. */
#ifndef STRATEGIES_JOB_H
#define STRATEGIES_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "strategies/strategy.h"

/* Processors fetch cache lines in pairs, so what different cores write should lie two apart. */
enum { CACHE_LINE = 64, LINE_PAIR = 2 * CACHE_LINE };

enum { JOINED_CANCELLED = -1 };

/* Takes a pending task to `state`, and tells whether this caller was the one to do it. Relaxed: the
 * step only picks a winner, and hands over no data. */
static inline bool job_claim(struct job *job, int task, enum task_state state)
{
    unsigned char pending = TASK_PENDING;
    return atomic_compare_exchange_strong_explicit(&job->states[task], &pending,
                                                   (unsigned char)state, memory_order_relaxed,
                                                   memory_order_relaxed);
}

static inline void job_note(struct job *job, int worker, enum job_event event)
{
    if (job->note)
        job->note(job, worker, event);
}

/* Where part `part` starts when `count` items are cut into `parts` even ranges. */
static inline int range_start(int count, int parts, int part)
{
    return (int)(((int64_t)count * part + parts - 1) / parts);
}

/* The static schedule: runs this worker's range of the tasks. */
static inline void job_run_range(struct job *job, int worker, int workers)
{
    int end = range_start(job->tasks, workers, worker + 1);
    for (int task = range_start(job->tasks, workers, worker); task < end; task++)
        job->run(job, task, worker);
}

/* The dynamic schedule: runs the tasks that `next` hands out, up to `end`. Relaxed, like a claim.
 */
static inline void job_run_queue(struct job *job, int worker, atomic_int *next, int end)
{
    for (int task; (task = atomic_fetch_add_explicit(next, 1, memory_order_relaxed)) < end;)
        job->run(job, task, worker);
}

#endif
