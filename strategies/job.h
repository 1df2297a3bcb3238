/* Operations on a job that several strategies share. */
#ifndef STRATEGIES_JOB_H
#define STRATEGIES_JOB_H

#include <stdbool.h>
#include <stdint.h>

#include "strategies/strategy.h"

/* Processors fetch cache lines in pairs, so data that different cores write should lie LINE_PAIR
 * bytes apart. */
enum { CACHE_LINE = 64, LINE_PAIR = 2 * CACHE_LINE };

/* The value in job->joined for a worker that was cancelled. */
enum { JOINED_CANCELLED = -1 };

/* Changes a task from pending to `state`. Returns false if the task was no longer pending. Relaxed
 * ordering is enough, because the step only picks a winner and publishes no data. */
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

/* Returns the first item of range number `part`, when `count` items are cut into `parts` ranges of
 * nearly equal length. */
static inline int range_start(int count, int parts, int part)
{
    return (int)(((int64_t)count * part + parts - 1) / parts);
}

/* Runs this worker's fixed range of the tasks, which is the static schedule. */
static inline void job_run_range(struct job *job, int worker, int workers)
{
    int end = range_start(job->tasks, workers, worker + 1);
    for (int task = range_start(job->tasks, workers, worker); task < end; task++)
        job->run(job, task, worker);
}

/* Takes tasks one at a time from the shared counter `next`, and runs them, until it reaches `end`.
 * This is the dynamic schedule. Relaxed ordering is enough, because the counter publishes no
 * data. */
static inline void job_run_queue(struct job *job, int worker, atomic_int *next, int end)
{
    for (int task; (task = atomic_fetch_add_explicit(next, 1, memory_order_relaxed)) < end;)
        job->run(job, task, worker);
}

#endif
