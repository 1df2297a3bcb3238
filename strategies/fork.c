/* A few processes, made for each run. STRATEGY_PROCESSES makes the harness keep all that a task
 * writes in shared memory, behind process-shared locks. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "strategies/job.h"
#include "strategies/registry.h"

/* In shared memory. */
struct processes {
    const struct strategy_setup *setup;
    size_t bytes;
    atomic_int next;     /* the first task that nobody has taken, under the dynamic schedule */
    atomic_int finished; /* children that reached their end; an exit status alone can mislead */
    pid_t children[];    /* written by the parent; 0 once reaped */
};

static _Noreturn void child_main(struct processes *shared, struct job *job, int worker, int workers,
                                 pid_t parent)
{
    /* The parent may have died before the request was made. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    shared->setup->pin(shared->setup, worker);
    job_note(job, worker, JOB_ARRIVED);
    if (shared->setup->schedule == SCHEDULE_STATIC)
        job_run_range(job, worker, workers);
    else
        job_run_queue(job, worker, &shared->next, job->tasks);
    shared->finished++; /* also publishes this child's results to the parent, which reads it */
    _exit(0);           /* exit would run the parent's handlers */
}

static void kill_children(const struct processes *shared, int count)
{
    for (int worker = 0; worker < count; worker++)
        if (shared->children[worker])
            kill(shared->children[worker], SIGKILL);
}

/* Takes children as they end, not in order: one that died with a lock held leaves the others
 * waiting for ever, so they must be killed. */
static int reap_children(struct processes *shared, struct job *job, int count)
{
    for (int worker = 0; worker < count; worker++)
        job_note(job, worker, JOB_JOINING);
    for (int reaped = 0; reaped < count;) {
        pid_t child = waitpid(-1, NULL, 0);
        if (child < 0 && errno != EINTR)
            return errno;
        for (int worker = 0; worker < count; worker++) {
            if (shared->children[worker] == child) {
                shared->children[worker] = 0;
                job_note(job, worker, JOB_JOINED);
                if (shared->finished < ++reaped)
                    kill_children(shared, count);
            }
        }
    }
    return shared->finished == count ? 0 : ECHILD;
}

static int fork_run(void *state, struct job *job)
{
    struct processes *shared = state;
    int workers = job->tasks < shared->setup->workers ? job->tasks : shared->setup->workers;
    pid_t parent = getpid();
    shared->next = 0;
    shared->finished = 0;
    fflush(stdout); /* or each child has a copy, which ThreadSanitizer's _exit prints */

    for (int worker = 0; worker < workers; worker++) {
        job_note(job, worker, JOB_CREATING);
        pid_t child = fork();
        if (child == 0)
            child_main(shared, job, worker, workers, parent);
        if (child < 0) {
            int error = errno;
            kill_children(shared, worker);
            reap_children(shared, job, worker);
            return error;
        }
        shared->children[worker] = child;
        job_note(job, worker, JOB_CREATED);
    }
    return reap_children(shared, job, workers);
}

static int fork_open(struct strategy_setup *setup, void **state)
{
    size_t bytes = sizeof(struct processes) + (size_t)setup->workers * sizeof(pid_t);
    struct processes *shared =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return errno;
    shared->setup = setup;
    shared->bytes = bytes;
    signal(SIGCHLD, SIG_DFL); /* if it was inherited as ignored, no child could be waited for */
    *state = shared;
    return 0;
}

static void fork_close(void *state)
{
    struct processes *shared = state;
    munmap(shared, shared->bytes);
}

const struct strategy_entry fork_entry = {
    .strategy.version = STRATEGY_VERSION,
    .strategy.name = "fork",
    .strategy.summary = "--threads new processes each run, over shared memory",
    .strategy.flags = STRATEGY_PROCESSES | STRATEGY_SCHEDULES,
    .strategy.open = fork_open,
    .strategy.run = fork_run,
    .strategy.close = fork_close,
    .colour = 0x882255,
    .key = "new processes",
};
