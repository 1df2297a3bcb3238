/* A strategy runs tasks on workers. Its `run` does what this loop does, in any order, on any of its
 * workers, and returns when every call has returned and its writes are visible to the caller:
 *
 *     for (int task = 0; task < job->tasks; task++)
 *         job->run(job, task, worker);      with no two calls at once for one `worker`
 *
 * No task waits for another. Hooks return 0 or an errno value. A plug-in, in C11 or C++17, defines
 * one `const struct strategy sudoku_bench_strategy`.
 *
 * These structs grow only at their ends, and a release that adds a field raises STRATEGY_VERSION.
 * The harness allocates every `job` and `strategy_setup`, so an older plug-in just never looks at
 * their new fields; for that reason, pass on the pointers that you are given, and never a copy. Of
 * a plug-in's `strategy`, the harness reads only the fields that its `version` had, and takes the
 * rest as 0 or NULL, which always means "as before". It refuses a version later than its own. */
#ifndef STRATEGY_H
#define STRATEGY_H

#include <stddef.h>

#ifdef __cplusplus
#include <atomic>
using std::atomic_bool;
using std::atomic_uchar;
extern "C" {
extern const struct strategy sudoku_bench_strategy; /* or C++ would not export a const */
#else
#include <stdatomic.h>
#endif

enum { STRATEGY_VERSION = 1 };
/* How work is cut. Under CUT_SHARED, --threads workers share all the tasks. Under the others there
 * is a worker for each task: N+2 or 3N of them for a grid of size N, and 11 or 27 for a loop. */
enum strategy_cut { CUT_SHARED, CUT_COURSE, CUT_UNIT };
/* Flags: one worker only; workers are processes; it honours --schedule; it honours --wait. */
enum { STRATEGY_SERIAL = 1, STRATEGY_PROCESSES = 2, STRATEGY_SCHEDULES = 4, STRATEGY_WAITS = 8 };
enum strategy_schedule { SCHEDULE_STATIC, SCHEDULE_DYNAMIC };
enum strategy_wait { WAIT_AUTO, WAIT_SPIN, WAIT_SLEEP };
enum task_state { TASK_PENDING, TASK_RUNNING, TASK_CANCELLED };
enum job_event { JOB_CREATING, JOB_CREATED, JOB_ARRIVED, JOB_ADMITTED, JOB_JOINING, JOB_JOINED };

struct job {
    int tasks;                                         /* at least 1 */
    int (*run)(struct job *job, int task, int worker); /* passes over a cancelled task by itself */
    /* A strategy with no `cancel` hook may ignore the rest. */
    void (*note)(struct job *job, int worker, enum job_event event); /* for traces; often NULL */
    int first_wave;       /* a start gate holds later tasks until these are done */
    atomic_uchar *states; /* each leaves TASK_PENDING once; NULL if nothing can be cancelled */
    int *joined;          /* `run` stores what each worker's join gave, -1 if it was cancelled */
    atomic_bool *ended;   /* set once all that is pending is cancelled; NULL if that never is */
    const char *means;    /* `run` may name how it ended cancelled tasks */
};

struct strategy_setup { /* outlives the strategy's state */
    int workers;        /* numbered from 0; `open` may lower it */
    int cpu_count;      /* CPUs that the process may use */
    const int *cpus;    /* worker w belongs on cpus[w % cpu_count]; NULL for no pinning */
    void (*pin)(const struct strategy_setup *setup,
                int worker); /* moves the calling thread there */
    atomic_bool *unpinned;   /* set this if you pin by other means, and are refused */
    size_t stack_size;       /* enough for any task */
    enum strategy_schedule schedule;
    enum strategy_wait wait;
};

struct strategy {
    int version; /* STRATEGY_VERSION */
    const char *name, *alias, *summary;
    enum strategy_cut cut;
    unsigned flags;
    int (*open)(struct strategy_setup *setup, void **state); /* optional; *state starts as setup */
    int (*run)(void *state, struct job *job);                /* the only hook that is timed */
    /* Optional, called by a running task: claims a pending task as cancelled and ends its worker.
     * Returns 1 if it won the claim, else 0. */
    int (*cancel)(void *state, struct job *job, int task);
    void (*close)(void *state); /* optional */
};

#ifdef __cplusplus
}
#endif

#endif
