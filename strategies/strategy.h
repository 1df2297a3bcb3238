/* A strategy runs tasks on workers. Its `run` hook makes the same calls as this loop, in any order,
 * on any of its workers, and returns when every call has returned and its writes are visible to the
 * caller:
 *
 *     for (int task = 0; task < job->tasks; task++)
 *         job->run(job, task, worker);      with no two calls at once for one `worker`
 *
 * No task waits for another. Hooks return 0 or an errno value. A plug-in, in C11 or C++17, defines
 * one `const struct strategy sudoku_bench_strategy`.
 *
 * The harness pauses the process between runs, with SIGSTOP. When it goes on, a worker that was
 * waiting in `epoll_wait`, `sigtimedwait` or the like gets EINTR, even with no signal handler.
 *
 * Pass on the pointers to `job` and `strategy_setup` that you are given, and never a copy. A
 * release that changes these structs raises STRATEGY_VERSION, and a plug-in must then be rebuilt.
 */
#ifndef STRATEGY_H
#define STRATEGY_H

#include <stddef.h>

#ifdef __cplusplus
#include <atomic>
#define STRATEGY_OPTIONAL = nullptr /* so that an initialiser may leave a later field out */
using std::atomic_bool;
using std::atomic_uchar;
extern "C" {
/* C++ exports a const object only if it is declared extern. */
extern const struct strategy sudoku_bench_strategy;
#else
#include <stdatomic.h>
#define STRATEGY_OPTIONAL
#endif

enum { STRATEGY_VERSION = 2 };
/* How a workload cuts its work into tasks. Under CUT_SHARED, --threads workers share all the tasks.
 * Under CUT_COURSE and CUT_UNIT there is a worker for each task: N+2 and 3N of them for a grid of
 * size N, and 11 and 27 for a loop. */
enum strategy_cut { CUT_SHARED, CUT_COURSE, CUT_UNIT };
/* The bits of a strategy's `flags`:
 *   STRATEGY_SERIAL     it has only one worker
 *   STRATEGY_PROCESSES  its workers are processes, so tasks must write to shared memory
 *   STRATEGY_SCHEDULES  it honours --schedule=static and --schedule=dynamic
 *   STRATEGY_WAITS      it honours --wait
 *   STRATEGY_GUIDED     it also honours --schedule=guided; no other strategy is ever asked to */
enum {
    STRATEGY_SERIAL = 1,
    STRATEGY_PROCESSES = 2,
    STRATEGY_SCHEDULES = 4,
    STRATEGY_WAITS = 8,
    STRATEGY_GUIDED = 16,
};
enum strategy_schedule { SCHEDULE_STATIC, SCHEDULE_DYNAMIC, SCHEDULE_GUIDED };
enum strategy_wait { WAIT_AUTO, WAIT_SPIN, WAIT_SLEEP };
enum task_state { TASK_PENDING, TASK_RUNNING, TASK_CANCELLED };
/* The moments in a worker's life that a trace can show: before and after it is created, when it
 * starts, when it may begin its tasks, and before and after it is joined. */
enum job_event { JOB_CREATING, JOB_CREATED, JOB_ARRIVED, JOB_ADMITTED, JOB_JOINING, JOB_JOINED };

/* All the tasks of one run. */
struct job {
    int tasks; /* The number of tasks, which is at least 1. */
    /* Runs one task, or skips it if it has been cancelled. */
    int (*run)(struct job *job, int task, int worker);
    /* A strategy with no `cancel` hook may ignore the remaining fields.
     *
     * `note` records an event for a trace. It is NULL unless the run is being traced. */
    void (*note)(struct job *job, int worker, enum job_event event);
    /* A start gate holds the later tasks back until this many first tasks are done. */
    int first_wave;
    /* The enum task_state of each task, which changes from TASK_PENDING only once. The pointer is
     * NULL if no task can be cancelled. */
    atomic_uchar *states;
    /* The strategy's `run` stores here what joining each worker returned, or -1 for a worker that
     * was cancelled. */
    int *joined;
    /* Becomes true when all the pending tasks have been cancelled at once. The pointer is NULL for
     * a job that never ends in that way. */
    atomic_bool *ended;
    /* The strategy's `run` may name here how it ends cancelled tasks, such as "pthread_cancel". */
    const char *means;
};

/* A loop whose items the strategy divides into ranges by itself. */
struct strategy_loop {
    size_t items; /* The number of items, which is at least 1. */
    size_t chunk; /* How many items a worker takes at a time, or 0 to leave that to the strategy. */
    /* Processes the items from `first` up to, but not including, `end`, which must be larger. */
    void (*run)(void *context, size_t first, size_t end, int worker);
    void *context;
};

/* What the harness asks of a strategy. It stays valid until the strategy is closed. */
struct strategy_setup {
    int workers;   /* The number of workers, which are numbered from 0. `open` may lower it. */
    int cpu_count; /* The number of CPUs that the process may use. */
    /* Worker w belongs on cpus[w % cpu_count]. It is NULL if workers are not to be pinned. */
    const int *cpus;
    /* Moves the calling thread to the CPU of that worker. */
    void (*pin)(const struct strategy_setup *setup, int worker);
    /* Set this to true if you pin threads without `pin`, and the system refuses. */
    atomic_bool *unpinned;
    size_t stack_size; /* A stack of this many bytes is enough for any task. */
    enum strategy_schedule schedule;
    enum strategy_wait wait;
};

struct strategy {
    int version; /* Set this to STRATEGY_VERSION. */
    const char *name, *alias, *summary;
    enum strategy_cut cut;
    unsigned flags;
    /* Optional. Prepares the strategy, and may point *state to data of its own, which the other
     * hooks then receive. Until it does, *state points to `setup`. */
    int (*open)(struct strategy_setup *setup, void **state);
    int (*run)(void *state, struct job *job); /* Runs a job, and is timed. */
    /* Optional. A running task calls this to cancel another task and end that task's worker.
     * Returns 1 if this call changed the task from pending to cancelled, and 0 otherwise. */
    int (*cancel)(void *state, struct job *job, int task);
    void (*close)(void *state); /* Optional. Releases what `open` made. */
    /* Optional, and only under CUT_SHARED. Passes each item to `loop->run` once,
     * by the same rules as a job's tasks, and is timed. Without this hook, the harness cuts a loop
     * into tasks, and gives them to `run`. */
    int (*run_loop)(void *state, const struct strategy_loop *loop) STRATEGY_OPTIONAL;
};

#ifdef __cplusplus
}
#endif

#endif
