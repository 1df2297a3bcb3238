/* Shows whether a strategy ran each task exactly once, at the cost of two additions a task. */
#ifndef WORKLOADS_TASK_LOG_H
#define WORKLOADS_TASK_LOG_H

#include <stdalign.h>

#include "harness/runtime/work.h"

struct task_log {
    int workers;
    /* Each is written by one worker, on lines of its own, and read only between runs. */
    struct worker_log {
        alignas(LINE_PAIR) uint64_t tasks;
        uint64_t squares; /* of their numbers, which shows a task that ran in place of another */
    } * of;
};

/* A want of memory shows in the arena. */
struct task_log task_log_new(struct work *work);

/* False if there is no such worker, and then the task must not be run. */
static inline bool task_log_add(const struct task_log *log, int task, int worker)
{
    if ((unsigned)worker >= (unsigned)log->workers)
        return false;
    log->of[worker].tasks++;
    log->of[worker].squares += ((uint64_t)task + 1) * ((uint64_t)task + 1);
    return true;
}

/* Empties the log. Returns NULL if it held `runs` whole runs of `tasks` tasks, or else the fault.
 */
const char *task_log_verify(const struct task_log *log, int tasks, int runs);

#endif
