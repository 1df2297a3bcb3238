/* The strategy `split` creates --threads threads for each run, and they share the tasks. */
#include <errno.h>
#include <stdlib.h>

#include "strategies/job.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"

struct thread {
    struct split *split;
    int worker;
    pthread_t id;
};

struct split {
    struct spawner spawner;
    struct job *job; /* The main thread writes `job` and `workers` before it starts any thread. */
    int workers;
    atomic_int next; /* Under the dynamic schedule, the next task that a thread will take. */
    struct thread threads[];
};

static void *thread_main(void *argument)
{
    struct thread *self = argument;
    struct split *split = self->split;
    job_note(split->job, self->worker, JOB_ARRIVED);
    if (split->spawner.setup->schedule == SCHEDULE_STATIC)
        job_run_range(split->job, self->worker, split->workers);
    else
        job_run_queue(split->job, self->worker, &split->next, split->job->tasks);
    return NULL;
}

static int split_run(void *state, struct job *job)
{
    struct split *split = state;
    int max_workers = split->spawner.setup->workers;
    split->job = job;
    split->workers = job->tasks < max_workers ? job->tasks : max_workers;
    split->next = 0;

    int created = 0, error = 0;
    for (; created < split->workers; created++) {
        struct thread *thread = &split->threads[created];
        *thread = (struct thread){.split = split, .worker = created};
        job_note(job, created, JOB_CREATING);
        error = spawner_start(&split->spawner, created, &thread->id, thread_main, thread);
        if (error)
            break;
        job_note(job, created, JOB_CREATED);
    }
    if (error && job->ended)
        /* Tell the threads that did start to stop, or a long search would run to its end for
         * nothing. */
        *job->ended = true;
    for (int worker = 0; worker < created; worker++) {
        job_note(job, worker, JOB_JOINING);
        pthread_join(split->threads[worker].id, NULL);
        job_note(job, worker, JOB_JOINED);
    }
    return error;
}

static int split_open(struct strategy_setup *setup, void **state)
{
    struct split *split = calloc(1, sizeof *split + (size_t)setup->workers * sizeof(struct thread));
    int error = split ? spawner_open(&split->spawner, setup) : ENOMEM;
    if (error)
        free(split);
    else
        *state = split;
    return error;
}

static void split_close(void *state)
{
    struct split *split = state;
    spawner_close(&split->spawner);
    free(split);
}

const struct strategy_entry split_entry = {
    .strategy.name = "split",
    .strategy.summary = "--threads new threads each run, sharing the tasks",
    .strategy.flags = STRATEGY_SCHEDULES,
    .strategy.open = split_open,
    .strategy.run = split_run,
    .strategy.close = split_close,
    .colour = 0xcc79a7,
    .key = "new threads",
};
