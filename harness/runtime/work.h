/* A job as a workload sees it. It adds two things to the `struct job` that a strategy runs: tasks
 * can cancel each other, and an observed team records which worker ran which task.
 *
 * A workload's own struct has a `struct work` as its first member. Its task function can therefore
 * cast the job that it is given to that struct.
 *
 * Only the thread that opened the team, called the main thread here, may call these functions,
 * except for those that are marked as being for a running task. */
#ifndef HARNESS_WORK_H
#define HARNESS_WORK_H

#include <pthread.h>

#include "harness/runtime/team.h"
#include "strategies/job.h"

/* This value stands for the number of a worker, a task or an entry where there is none. */
enum { NOBODY = -1 };

/* Runs one task. A strategy that joins a thread for each task gets the result through the join. */
typedef int task_function(struct job *job, int task, int worker);

/* Processes a range of a loop's items. `work` is the workload's struct. */
typedef void range_function(void *work, size_t first, size_t end, int worker);

/* What an observed team records of a worker. The worker writes the first three fields, and the main
 * thread the last. */
struct worker_activity {
    int tid, cpu;     /* its thread's ID, which is 0 if it never appeared, and its latest CPU */
    int64_t idle_ns;  /* when it began to wait for its first task, or 0 once it has begun one */
    int64_t since_ns; /* when the main thread began to create it or to join it */
};

struct task_history {
    /* The worker that began the task, or NOBODY. Only an observed team records this. */
    int worker;
    /* The worker that cancelled the task. That worker writes it, unless the task had started; then
     * the task writes it as it gives up. */
    int cancelled_by;
};

/* How a task was cancelled. */
struct cancellation {
    int by;            /* the worker that cancelled it */
    int worker;        /* the worker that had the task, or NOBODY if none had it yet */
    const char *means; /* "flag", or the strategy's name for how it ended the worker */
};

struct work {
    struct job job;
    struct team *team;
    task_function *body;
    /* These two are set only for a loop, and `loop.run` only if the strategy divides it itself. */
    struct strategy_loop loop;
    range_function *loop_body;
    int first_cancellable; /* for these two, see struct work_rules */
    bool only_records;
    atomic_uchar *states; /* an enum task_state for each task */
    struct task_history *tasks;
    struct worker_activity *workers; /* filled in only for an observed team */
    int worker_count;                /* how many of those took part in the last run */
    int64_t last_joined_ns;          /* when the main thread last finished a join */
    atomic_bool ended;               /* set by work_end */
    atomic_int ended_by;             /* the first worker that called work_end, or NOBODY */
    atomic_bool misnumbered;         /* the strategy passed a task or worker that does not exist */
    struct arena arena;              /* holds the workload's struct, and all from work_alloc */
};

/* Allocates a workload's struct of `size` bytes, which starts with a struct work and is otherwise
 * zeroed. The job has `tasks` tasks, each of which runs `body`, and none can be cancelled. Returns
 * NULL when memory runs out. */
void *work_new(struct team *team, size_t size, int tasks, task_function *body);

/* Does the same for a loop over `items` items, which is run by work_run_loop. A strategy that has a
 * `run_loop` hook divides the items itself. For any other, each task is a range of them. */
void *work_new_loop(struct team *team, size_t size, int items, range_function *body);
int work_run_loop(struct work *work);

/* Does what work_new_loop does, but has the items cut as team_even_ranges says, whatever the
 * strategy and the chunk size. */
void *work_new_ranges(struct team *team, size_t size, int items, range_function *body);

/* Allocates `count` zeroed items that every worker can write, even if it is a child process.
 * Returns NULL when memory runs out. */
void *work_alloc(struct work *work, size_t count, size_t size);

/* Returns `work` if every work_alloc has succeeded. Otherwise it frees `work` and returns NULL. */
void *work_unless_failed(struct work *work);

/* Frees what work_new and work_alloc returned. It accepts NULL. */
void work_free(void *work);

/* Makes a job with one task for each worker, as work_new does. */
struct work *work_for_each_worker(struct team *team, task_function *body);

/* How many tasks a run has, and what they may do to each other. */
struct work_rules {
    int tasks; /* at most as many as work_new was given */
    /* Tasks before this one cannot be cancelled, and so start without an atomic operation. Set it
     * to `tasks` if no task can be cancelled. */
    int first_cancellable;
    int first_wave; /* if not 0, a start gate holds later tasks until this many are done */
    bool may_end;   /* whether a task may call work_end */
    /* For `seq`: a cancellation is only recorded, and its task still runs. */
    bool only_records;
};

/* Sets the rules for all later runs. This is not a part of work_run, because each write to the job
 * takes its cache line away from every waiting worker. */
void work_arrange(struct work *work, struct work_rules rules);

/* Has the team's strategy run the job once. Returns 0 or an errno value. */
int work_run(struct work *work);

/* The items from `first` up to, but not including, `end`. */
struct item_range {
    int first, end;
};

/* For a running task: returns its share when `items` items are cut evenly among the job's tasks. */
static inline struct item_range work_range(const struct job *job, int items, int task)
{
    return (struct item_range){.first = range_start(items, job->tasks, task),
                               .end = range_start(items, job->tasks, task + 1)};
}

/* For a running task: returns whether `task` has neither started nor been cancelled. Once this is
 * false it stays so for the rest of the run, and work_cancel would fail. */
static inline bool work_is_pending(const struct work *work, int task)
{
    return atomic_load_explicit(&work->states[task], memory_order_relaxed) == TASK_PENDING;
}

/* For a running task, whose worker is `by`: tries to cancel `task`. Returns true if that task was
 * still pending, in which case it will never run. */
bool work_cancel(struct work *work, int task, int by);

/* Takes the place of work_cancel under the rule `only_records`. */
static inline void work_record_cancellation(struct work *work, int task, int by)
{
    atomic_store_explicit(&work->states[task], TASK_CANCELLED, memory_order_relaxed);
    work->tasks[task].cancelled_by = by;
}

/* For a running task, whose worker is `by`: cancels all pending tasks, and then sets `ended`. Tasks
 * that are already running may poll `ended`. One that stops early must call work_give_up. */
void work_end(struct work *work, int by);
void work_give_up(struct work *work, int task);

/* For a running task: call these before and after a wait, so that a trace shows it. The second
 * takes what the first returned. */
int64_t work_wait_begins(const struct work *work);
void work_wait_ends(const struct work *work, int worker, int64_t began);

/* For a running task: locks `lock`, and shows the wait in a trace. */
void work_lock(const struct work *work, int worker, pthread_mutex_t *lock);

/* Initialises a mutex. If `shared` is set, as it is in the arena of workers that are processes,
 * they can all use it. Returns 0 or an errno value. */
int mutex_init(pthread_mutex_t *lock, bool shared);

/* Returns whether, in the last run, `task` was cancelled before it could start. */
static inline bool work_never_ran(const struct work *work, int task)
{
    return work->job.states && work->states[task] == TASK_CANCELLED;
}

/* Returns whether a cancellation of `task` took effect in the last run, either before the task
 * started or by making it give up. If so, `cancellation` describes it. */
bool work_cancellation(const struct work *work, int task, struct cancellation *cancellation);

/* Returns the number of tasks for which work_cancellation is true. */
int work_count_cancellations(const struct work *work);

#endif
