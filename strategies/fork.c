/* The strategy `fork` creates --threads child processes for each run. Because it sets
 * STRATEGY_PROCESSES, the harness keeps all that a task writes in shared memory, behind
 * process-shared locks. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "strategies/job.h"
#include "strategies/registry.h"

/* The strategy's state, which lies in memory that the parent shares with the children. */
struct processes {
    const struct strategy_setup *setup;
    size_t bytes;
    atomic_int next; /* Under the dynamic schedule, the next task that a child will take. */
    /* Each child adds one when it has done all its tasks. An exit status would not prove that,
     * because a task may call exit(0). */
    atomic_int finished;
    pid_t children[]; /* Only the parent writes these. It sets each to 0 when it has reaped it. */
};

static _Noreturn void child_main(struct processes *shared, struct job *job, int worker, int workers,
                                 pid_t parent)
{
    /* Ask to be killed when the parent dies, and then check that it has not died already. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    shared->setup->pin(shared->setup, worker);
    job_note(job, worker, JOB_ARRIVED);
    if (shared->setup->schedule == SCHEDULE_STATIC)
        job_run_range(job, worker, workers);
    else
        job_run_queue(job, worker, &shared->next, job->tasks);
    /* The parent reads this counter, so the increment also publishes this child's results. */
    shared->finished++;
    _exit(0); /* A plain exit would run the parent's exit handlers. */
}

static void kill_children(const struct processes *shared, int count)
{
    for (int worker = 0; worker < count; worker++)
        if (shared->children[worker])
            kill(shared->children[worker], SIGKILL);
}

/* Waits for all the children, in the order in which they end. If one ends without finishing its
 * tasks, the others are killed, because it may have died with a lock held and they would never get
 * it. Returns 0, or an errno value if any child did not finish. */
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
    /* Otherwise each child gets a copy of the buffered output, and ThreadSanitizer's _exit prints
     * it. */
    fflush(stdout);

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
    /* If SIGCHLD was inherited as ignored, waitpid would report no child. */
    signal(SIGCHLD, SIG_DFL);
    *state = shared;
    return 0;
}

static void fork_close(void *state)
{
    struct processes *shared = state;
    munmap(shared, shared->bytes);
}

const struct strategy_entry fork_entry = {
    .strategy.name = "fork",
    .strategy.summary = "--threads new processes each run, over shared memory",
    .strategy.flags = STRATEGY_PROCESSES | STRATEGY_SCHEDULES,
    .strategy.open = fork_open,
    .strategy.run = fork_run,
    .strategy.close = fork_close,
    .colour = 0x882255,
    .key = "new processes",
};
