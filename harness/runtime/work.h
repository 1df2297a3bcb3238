/* A job as the workloads see it: tasks that can cancel each other, and a record of who ran what.
 * A workload's struct starts with a struct work, so its `body` can reach the rest. */
#ifndef HARNESS_WORK_H
#define HARNESS_WORK_H

#include <pthread.h>

#include "harness/runtime/team.h"
#include "strategies/job.h"

enum { NOBODY = -1 };

struct worker_record {
    int tid, cpu;     /* written by the worker; tid is 0 if it was never seen */
    int64_t idle_ns;  /* by the worker: since when it has waited for its first task, or 0 */
    int64_t since_ns; /* by main: when it began to make or join this worker */
};

struct task_record {
    int worker;       /* who began it, or NOBODY; kept only for an observed team */
    int cancelled_by; /* written by the winner of the claim, or by the task as it gives up */
};

struct cancellation {
    int by;
    int worker; /* NOBODY if no worker had the task yet */
    const char *means;
};

struct work {
    struct job job;
    struct team *team;
    int (*body)(struct job *job, int task, int worker);
    int first_cancellable; /* tasks before this one refuse, and pay for no claim */
    atomic_uchar *states;
    struct task_record *tasks;
    struct worker_record *workers; /* kept only for an observed team */
    int worker_count;
    int64_t last_joined_ns; /* by main, for a trace */
    atomic_bool ended;      /* set by work_end */
    atomic_int ended_by;    /* the first worker to call it */
    atomic_bool misnumbered;
};

/* What the tasks of a run may do to each other. */
struct work_rules {
    int tasks;
    int first_cancellable; /* earlier tasks cannot be cancelled; `tasks` if none can */
    int first_wave;        /* 0 for a single wave */
    bool may_end;          /* a task may call work_end */
};

/* Makes room for `most_tasks` tasks in `arena`, which must also hold `work` itself. */
void work_init(struct work *work, struct team *team, struct arena *arena, int most_tasks,
               int (*body)(struct job *job, int task, int worker));

/* Holds for all later runs. It is apart from work_run because a write to the job takes its cache
 * line away from every waiting worker. */
void work_arrange(struct work *work, struct work_rules rules);

int work_run(struct work *work);

/* A job in `arena` with one task for each worker, none of which can be cancelled. */
struct work *work_for_each_worker(struct team *team, struct arena *arena,
                                  int (*body)(struct job *job, int task, int worker));

/* For a running task. work_cancel is true if `task` was pending, and so will never run. work_end
 * cancels all that is pending and sets `ended`, for running tasks to poll; one that then leaves its
 * work undone calls work_give_up. */
bool work_cancel(struct work *work, int task, int by);
void work_end(struct work *work, int by);
void work_give_up(struct work *work, int task);

/* For a running task: brackets a wait for a lock, so that a trace shows it. */
int64_t work_wait_begins(const struct work *work);
void work_wait_ends(const struct work *work, int worker, int64_t began);
void work_lock(const struct work *work, int worker, pthread_mutex_t *lock);

/* Sets up a lock that all the team's workers can use. */
int work_lock_init(const struct work *work, pthread_mutex_t *lock);

/* After a run. The cancellation is true only if one took effect. */
bool work_never_ran(const struct work *work, int task);
bool work_cancellation(const struct work *work, int task, struct cancellation *cancellation);
int work_count_cancellations(const struct work *work);

#endif
