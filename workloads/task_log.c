#include "workloads/task_log.h"

struct task_log task_log_new(struct work *work)
{
    int workers = work->team->setup.workers;
    return (struct task_log){.workers = workers,
                             .of = work_alloc(work, (size_t)workers, sizeof(struct worker_log))};
}

const char *task_log_verify(const struct task_log *log, int tasks, int runs)
{
    uint64_t count = 0, squares = 0, expected = 0;
    for (int worker = 0; worker < log->workers; worker++) {
        count += log->of[worker].tasks;
        squares += log->of[worker].squares;
        log->of[worker] = (struct worker_log){0};
    }
    for (uint64_t number = 1; number <= (uint64_t)tasks; number++)
        expected += number * number;
    bool right = count == (uint64_t)runs * (uint64_t)tasks && squares == (uint64_t)runs * expected;
    return right ? NULL : "a task was lost, or run twice";
}
