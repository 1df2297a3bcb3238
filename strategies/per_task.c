/* Runs each task on a new thread of its own. The threads wait at a start gate until all of them
 * exist, and then pass it in up to two waves. A task is cancelled with pthread_cancel, in deferred
 * mode.
 *
 * Why a cancelled task never runs, and a running one is never cancelled. A task leaves TASK_PENDING
 * only once, under `lock`: either its own thread claims it, or a cancelling thread does. A
 * cancelling thread that wins calls pthread_cancel before it unlocks. So if the task's own thread
 * loses, it knows that the request is already pending, and if it wins, it knows that none will ever
 * come. It acts on the request at a single point, where it holds no lock and has not begun its
 * task.
 *
 * Why pthread_cancel always gets the ID of a live thread. No task runs until every thread exists,
 * and a thread cannot end, let alone be joined, while its task is pending. */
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
    struct job *job; /* The main thread writes this before it starts any thread. */
    /* Guards `admitted`, and makes claiming a task and cancelling its thread a single step. */
    pthread_mutex_t lock;
    /* Each wave has its own gate, so that opening it wakes only the threads that may pass. */
    pthread_cond_t gate[2];
    /* Tasks with lower numbers may pass the gate. It is RUN_ABANDONED if a thread could not be
     * created, and then no task runs. */
    int admitted;
    struct thread threads[];
};

static void *thread_main(void *argument)
{
    struct thread *self = argument;
    struct per_task *shared = self->shared;
    struct job *job = shared->job;

    /* Hold back cancellation for now. The wait at the gate is a cancellation point, and a thread
     * that was cancelled there would end with the lock held. */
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

/* Lets threads `first` to `end` - 1 through the gate, and joins them. With `abandon`, they end
 * without running their tasks. */
static void run_wave(struct per_task *shared, int first, int end, bool abandon)
{
    struct job *job = shared->job;
    /* Note this before opening the gate, since the woken threads may take the main thread's CPU. */
    job_note(job, first, JOB_JOINING);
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

    int created = 0, error = 0;
    for (; created < job->tasks; created++) {
        struct thread *thread = &shared->threads[created];
        *thread = (struct thread){.shared = shared, .task = created};
        job_note(job, created, JOB_CREATING);
        error = spawner_start(&shared->spawner, created, &thread->id, thread_main, thread);
        if (error)
            break;
        job_note(job, created, JOB_CREATED);
    }

    int first_wave = job->first_wave < created ? job->first_wave : created;
    run_wave(shared, 0, first_wave, error != 0);
    if (first_wave < created)
        run_wave(shared, first_wave, created, error != 0);
    return error;
}

int per_task_open(struct strategy_setup *setup, void **state)
{
    /* Load glibc's stack unwinder now. Otherwise the first pthread_cancel loads it, and aborts the
     * process if it cannot. backtrace loads the same library, but reports a failure. */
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
