/* A task log shows whether a strategy ran each task exactly once. It costs two additions for each
 * task. */
#ifndef WORKLOADS_TASK_LOG_H
#define WORKLOADS_TASK_LOG_H

#include <stdalign.h>

#include "harness/runtime/work.h"

struct task_log {
    int workers;
    /* Each worker writes only its own entry, which has cache lines to itself. The entries are read
     * only between runs. */
    struct worker_log {
        alignas(LINE_PAIR) uint64_t tasks;
        /* The sum of the squares of the tasks' numbers, counted from 1. It reveals a task that ran
         * in place of another. */
        uint64_t checksum;
    } * of;
};

/* Returns an empty log for the workers of `work`. It allocates with work_alloc, so the caller tests
 * for a lack of memory as it does after that function. */
struct task_log task_log_new(struct work *work);

/* Records that `worker` is running `task`. Returns false if there is no such worker, and then the
 * caller must not index anything by that worker. */
static inline bool task_log_add(const struct task_log *log, int task, int worker)
{
    if ((unsigned)worker >= (unsigned)log->workers)
        return false;
    log->of[worker].tasks++;
    log->of[worker].checksum += ((uint64_t)task + 1) * ((uint64_t)task + 1);
    return true;
}

/* Does the same for a range of a loop's items. The cubes of the ranges' ends cancel each other out
 * if the ranges fit together. */
static inline bool task_log_add_range(const struct task_log *log, size_t first, size_t end,
                                      int worker)
{
    if ((unsigned)worker >= (unsigned)log->workers)
        return false;
    log->of[worker].tasks += end - first;
    log->of[worker].checksum += (uint64_t)end * end * end - (uint64_t)first * first * first;
    return true;
}

/* Does what task_log_verify does, for one run over `items` items. */
const char *task_log_verify_ranges(const struct task_log *log, size_t items);

/* Empties the log. Returns NULL if it held exactly `runs` runs of `tasks` tasks each, and otherwise
 * a static text that says what is wrong. */
const char *task_log_verify(const struct task_log *log, int tasks, int runs);

#endif
