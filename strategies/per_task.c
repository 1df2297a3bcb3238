/* One thread for each task, a start gate, and real deferred cancellation.
 *
 * Why cancellation is exact. A task leaves TASK_PENDING once, under `lock`. A canceller that wins
 * that step calls pthread_cancel before it unlocks. So a thread that loses the step knows that the
 * request is already waiting for it, and a thread that wins knows that none will ever come. The
 * loser acts on it at one point, where it holds no lock and has not begun its task.
 *
 * Why pthread_cancel gets a live ID. No task runs until every thread exists, and a thread cannot
 * end, let alone be joined, while its task is pending. */
#include "strategies/per_task.h"

#include <errno.h>
#include <execinfo.h>
#include <stdlib.h>

#include "strategies/job.h"
#include "strategies/spawner.h"

enum { RUN_ABANDONED = -1 };

struct thread {
    struct per_task *shared;
    int task;
    pthread_t id;
};

struct per_task {
    struct spawner spawner;
    struct job *job;        /* written by main before any thread starts */
    pthread_mutex_t lock;   /* guards `admitted`, and makes one step of a claim and its cancel */
    pthread_cond_t gate[2]; /* one for each wave, so that opening wakes only those who may pass */
    int admitted;           /* tasks below this may pass the gate; or RUN_ABANDONED */
    struct thread threads[];
};

static void *thread_main(void *argument)
{
    struct thread *self = argument;
    struct per_task *shared = self->shared;
    struct job *job = shared->job;

    /* Waiting at the gate would otherwise be a cancellation point, with the lock held. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    job_note(job, self->task, JOB_ARRIVED);

    pthread_mutex_lock(&shared->lock);
    while (shared->admitted != RUN_ABANDONED && self->task >= shared->admitted)
        pthread_cond_wait(&shared->gate[self->task >= job->first_wave], &shared->lock);
    bool abandoned = shared->admitted == RUN_ABANDONED;
    bool cancelled = job->states && !job_claim(job, self->task, TASK_RUNNING);
    pthread_mutex_unlock(&shared->lock);
    job_note(job, self->task, JOB_ADMITTED);

    if (cancelled) {
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
        pthread_testcancel();
    }
    intptr_t result = abandoned ? 0 : job->run(job, self->task, self->task);
    return (void *)result; /* NOLINT(performance-no-int-to-ptr): a join carries only a pointer */
}

int per_task_cancel(void *state, struct job *job, int task)
{
    struct per_task *shared = state;
    pthread_mutex_lock(&shared->lock);
    bool won = job_claim(job, task, TASK_CANCELLED);
    if (won)
        pthread_cancel(shared->threads[task].id);
    pthread_mutex_unlock(&shared->lock);
    return won;
}

/* Lets the threads from `first` to before `end` through the gate, and joins them. */
static void run_wave(struct per_task *shared, int first, int end, bool abandon)
{
    struct job *job = shared->job;
    job_note(job, first, JOB_JOINING); /* main may lose its CPU to the threads that it wakes */
    pthread_mutex_lock(&shared->lock);
    shared->admitted = abandon ? RUN_ABANDONED : end;
    pthread_mutex_unlock(&shared->lock);
    pthread_cond_broadcast(&shared->gate[first >= job->first_wave]);

    for (int task = first; task < end; task++) {
        void *result = NULL;
        if (task > first)
            job_note(job, task, JOB_JOINING);
        pthread_join(shared->threads[task].id, &result);
        job_note(job, task, JOB_JOINED);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how PTHREAD_CANCELED is defined */
        job->joined[task] = result == PTHREAD_CANCELED ? JOINED_CANCELLED : (int)(intptr_t)result;
    }
}

int per_task_run(void *state, struct job *job)
{
    struct per_task *shared = state;
    shared->job = job;
    shared->admitted = 0;
    job->means = "pthread_cancel";

    int made = 0, error = 0;
    for (; made < job->tasks; made++) {
        struct thread *thread = &shared->threads[made];
        *thread = (struct thread){.shared = shared, .task = made};
        job_note(job, made, JOB_CREATING);
        error = spawner_start(&shared->spawner, made, &thread->id, thread_main, thread);
        if (error)
            break;
        job_note(job, made, JOB_CREATED);
    }

    int first_wave = job->first_wave < made ? job->first_wave : made;
    run_wave(shared, 0, first_wave, error != 0);
    if (first_wave < made)
        run_wave(shared, first_wave, made, error != 0);
    return error;
}

int per_task_open(struct strategy_setup *setup, void **state)
{
    /* glibc loads its unwinder in the first pthread_cancel, and aborts if it cannot. backtrace
     * loads the same one, and can fail. */
    if (backtrace((void *[1]){NULL}, 1) == 0)
        return ELIBACC;
    struct per_task *shared =
        malloc(sizeof *shared + (size_t)setup->workers * sizeof *shared->threads);
    if (!shared)
        return ENOMEM;
    *shared = (struct per_task){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .gate = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER},
    };
    int error = spawner_open(&shared->spawner, setup);
    if (error)
        free(shared);
    else
        *state = shared;
    return error;
}

void per_task_close(void *state)
{
    struct per_task *shared = state;
    spawner_close(&shared->spawner);
    pthread_cond_destroy(&shared->gate[0]);
    pthread_cond_destroy(&shared->gate[1]);
    pthread_mutex_destroy(&shared->lock);
    free(shared);
}
