#include "workloads/task_log.h"

struct task_log task_log_new(struct work *work)
{
    int workers = work->team->setup.workers;
    return (struct task_log){.workers = workers,
                             .of = work_alloc(work, (size_t)workers, sizeof(struct worker_log))};
}

/* Empties the log, and checks that its sums were these. */
static const char *take_sums(const struct task_log *log, uint64_t tasks, uint64_t checksum)
{
    for (int worker = 0; worker < log->workers; worker++) {
        tasks -= log->of[worker].tasks;
        checksum -= log->of[worker].checksum;
        log->of[worker] = (struct worker_log){0};
    }
    return tasks || checksum ? "a task was lost, or run twice" : NULL;
}

const char *task_log_verify(const struct task_log *log, int tasks, int runs)
{
    uint64_t squares = 0;
    for (uint64_t number = 1; number <= (uint64_t)tasks; number++)
        squares += number * number;
    return take_sums(log, (uint64_t)runs * (uint64_t)tasks, (uint64_t)runs * squares);
}

const char *task_log_verify_ranges(const struct task_log *log, size_t items)
{
    return take_sums(log, items, (uint64_t)items * items * items);
}
