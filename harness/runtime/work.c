#include "harness/runtime/work.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "support/clock.h"

static const char BY_FLAG[] = "flag";

/* Moves a pending task to `state`, and returns false if the task was no longer pending. A team with
 * one worker has no race to settle, so it does not pay for a compare-and-swap. */
static bool claim(struct work *work, int task, enum task_state state)
{
    if (work->team->setup.workers > 1)
        return job_claim(&work->job, task, state);
    if (!work_is_pending(work, task))
        return false;
    atomic_store_explicit(&work->states[task], (unsigned char)state, memory_order_relaxed);
    return true;
}

/* Claims a task for running, and returns false if it has been cancelled. A strategy with a `cancel`
 * hook has already made the claim, under its own lock, so the task is then found to be running. */
static bool may_start(struct work *work, int task)
{
    return task < work->first_cancellable || claim(work, task, TASK_RUNNING) ||
           work->states[task] == TASK_RUNNING;
}

/* Runs a task of a job in which tasks can be cancelled. */
static int run_claiming(struct job *job, int task, int worker)
{
    struct work *work = (struct work *)job;
    return may_start(work, task) ? work->body(job, task, worker) : JOINED_CANCELLED;
}

static void trace_worker(const struct work *work, enum span_kind kind, int worker, int subject,
                         int64_t start_ns)
{
    if (work->team->trace)
        trace_add(work->team->trace, kind, worker, work->workers[worker].tid, subject, start_ns);
}

/* Records an event that the strategy reports about a worker, and adds a span to any trace. */
static void note_event(struct job *job, int worker, enum job_event event)
{
    struct work *work = (struct work *)job;
    struct worker_activity *activity = &work->workers[worker];
    struct trace *trace = work->team->trace;
    switch (event) {
    case JOB_CREATING:
    case JOB_JOINING:
        activity->since_ns = now_ns();
        return;
    case JOB_CREATED:
        if (trace)
            trace_add_main(trace, SPAN_CREATE, worker, activity->since_ns);
        return;
    case JOB_JOINED:
        /* The main thread may wait for several workers at once, but the spans of one thread must
         * not overlap. So a join's span starts no earlier than the previous one ended. */
        if (trace)
            trace_add_main(trace, SPAN_JOIN, worker,
                           activity->since_ns > work->last_joined_ns ? activity->since_ns
                                                                     : work->last_joined_ns);
        work->last_joined_ns = now_ns();
        return;
    case JOB_ARRIVED:
    case JOB_ADMITTED:
        if (!activity->tid)
            activity->tid = gettid();
        activity->cpu = sched_getcpu();
        /* When the main thread is also a worker, it gets no span of waiting, because it spent that
         * time starting the other workers. */
        if (event == JOB_ADMITTED && activity->idle_ns && trace && activity->tid != trace->main_tid)
            trace_worker(work, SPAN_WAIT, worker, -1, activity->idle_ns);
        activity->idle_ns = event == JOB_ARRIVED ? now_ns() : 0;
    }
}

/* Runs a task for an observed team, and records who ran it and when. */
static int run_observed(struct job *job, int task, int worker)
{
    struct work *work = (struct work *)job;
    if (worker < 0 || worker >= work->team->setup.workers || task < 0 || task >= job->tasks) {
        work->misnumbered = true;
        return 0;
    }
    note_event(job, worker, JOB_ADMITTED);
    if (!may_start(work, task))
        return JOINED_CANCELLED;
    work->tasks[task].worker = worker;
    int64_t start = work->team->trace ? now_ns() : 0;
    int result = work->body(job, task, worker);
    trace_worker(work, SPAN_WORK, worker, task, start);
    return result;
}

void *work_new(struct team *team, size_t size, int tasks, task_function *body)
{
    struct arena arena = team_arena(team);
    struct work *work = arena_alloc(&arena, 1, size);
    if (!work)
        return NULL;
    *work = (struct work){
        .job = {.note = team->observed ? note_event : NULL,
                .joined = arena_alloc(&arena, (size_t)tasks, sizeof(int)),
                .means = BY_FLAG},
        .team = team,
        .body = body,
        .states = arena_alloc(&arena, (size_t)tasks, sizeof *work->states),
        .tasks = arena_alloc(&arena, (size_t)tasks, sizeof *work->tasks),
        .workers = arena_alloc(&arena, (size_t)team->setup.workers, sizeof *work->workers),
    };
    work->arena = arena;
    work_arrange(work, (struct work_rules){.tasks = tasks, .first_cancellable = tasks});
    return work_unless_failed(work);
}

void *work_alloc(struct work *work, size_t count, size_t size)
{
    return arena_alloc(&work->arena, count, size);
}

void *work_unless_failed(struct work *work)
{
    if (!work->arena.failed)
        return work;
    work_free(work);
    return NULL;
}

void work_free(void *work)
{
    if (work)
        arena_free(((struct work *)work)->arena);
}

void work_arrange(struct work *work, struct work_rules rules)
{
    bool cancellable = rules.first_cancellable < rules.tasks;
    work->first_cancellable = rules.first_cancellable;
    work->only_records = rules.only_records;
    work->worker_count = 0;
    work->job.tasks = rules.tasks;
    work->job.first_wave = rules.first_wave ? rules.first_wave : rules.tasks;
    work->job.states = cancellable ? work->states : NULL;
    work->job.ended = rules.may_end ? &work->ended : NULL;
    work->job.run = work->team->observed                 ? run_observed
                    : cancellable && !rules.only_records ? run_claiming
                                                         : work->body;
}

struct work *work_for_each_worker(struct team *team, task_function *body)
{
    return work_new(team, sizeof(struct work), team_ranges(team, team->setup.workers, 1), body);
}

static int run_and_record(struct work *work)
{
    struct team *team = work->team;
    int64_t start = now_ns();
    for (int worker = 0; worker < team->setup.workers; worker++)
        work->workers[worker] = (struct worker_activity){.idle_ns = start};
    for (int task = 0; task < work->job.tasks; task++)
        work->tasks[task].worker = NOBODY;

    int error = work->loop.run ? team->strategy->run_loop(team->state, &work->loop)
                               : team->strategy->run(team->state, &work->job);

    if (team->trace)
        trace_add_main(team->trace, SPAN_RUN, -1, start);
    work->worker_count = team->setup.workers;
    while (work->worker_count > 0 && !work->workers[work->worker_count - 1].tid)
        work->worker_count--;
    return !error && work->misnumbered ? EPROTO : error;
}

int work_run(struct work *work)
{
    struct job *job = &work->job;
    if (job->tasks == 0)
        return 0;
    /* These writes need no ordering of their own. The strategy makes all that the main thread wrote
     * visible to the workers when it starts them. */
    if (job->states)
        memset(job->states, TASK_PENDING, (size_t)job->tasks * sizeof *job->states);
    if (job->ended) {
        atomic_store_explicit(&work->ended, false, memory_order_relaxed);
        atomic_store_explicit(&work->ended_by, NOBODY, memory_order_relaxed);
        for (int task = 0; task < job->tasks; task++)
            work->tasks[task].cancelled_by = NOBODY;
    }
    struct team *team = work->team;
    return team->observed ? run_and_record(work) : team->strategy->run(team->state, job);
}

/* Runs a task that is one range of a loop. */
static int run_loop_task(struct job *job, int task, int worker)
{
    struct work *work = (struct work *)job;
    if ((unsigned)task >= (unsigned)job->tasks) {
        work->misnumbered = true;
        return 0;
    }
    size_t items = work->loop.items, chunk = work->loop.chunk, first = (size_t)task * chunk;
    struct item_range even = work_range(job, (int)items, task);
    if (chunk)
        work->loop_body(work, first, items - first > chunk ? first + chunk : items, worker);
    else
        work->loop_body(work, (size_t)even.first, (size_t)even.end, worker);
    return 1;
}

/* Runs a range that the strategy chose, and adds it to the trace. */
static void run_traced_range(void *context, size_t first, size_t end, int worker)
{
    struct work *work = context;
    if (worker < 0 || worker >= work->team->setup.workers) {
        work->misnumbered = true;
        return;
    }
    note_event(&work->job, worker, JOB_ADMITTED);
    int64_t start = now_ns();
    work->loop_body(work, first, end, worker);
    trace_worker(work, SPAN_WORK, worker, (int)first, start);
}

/* Makes a loop whose ranges are the tasks of its job. */
static struct work *new_loop_of_tasks(struct team *team, size_t size, int items,
                                      range_function *body, int tasks)
{
    struct work *work = work_new(team, size, tasks, run_loop_task);
    if (!work)
        return NULL;
    work->loop_body = body;
    work->loop = (struct strategy_loop){.items = (size_t)items, .context = work};
    return work;
}

void *work_new_ranges(struct team *team, size_t size, int items, range_function *body)
{
    return new_loop_of_tasks(team, size, items, body, team_even_ranges(team, items));
}

void *work_new_loop(struct team *team, size_t size, int items, range_function *body)
{
    int tasks = team->strategy->run_loop ? 1
                : team->chunk            ? (items - 1) / team->chunk + 1
                                         : team_even_ranges(team, items);
    struct work *work = new_loop_of_tasks(team, size, items, body, tasks);
    if (!work)
        return NULL;
    work->loop.chunk = (size_t)team->chunk;
    if (team->strategy->run_loop)
        work->loop.run = team->observed ? run_traced_range : body;
    return work;
}

int work_run_loop(struct work *work)
{
    struct team *team = work->team;
    int error = team->observed || !work->loop.run
                    ? work_run(work)
                    : team->strategy->run_loop(team->state, &work->loop);
    return !error && work->misnumbered ? EPROTO : error;
}

/* Cancels a task through the strategy's hook if it has one, and adds the span to any trace. It is
 * not inlined, so that work_cancel needs no stack frame when there is neither. */
__attribute__((noinline)) static bool cancel_with_hook_or_trace(struct work *work, int task, int by)
{
    struct team *team = work->team;
    int64_t start = team->trace ? now_ns() : 0;
    bool won = team->strategy->cancel ? team->strategy->cancel(team->state, &work->job, task)
                                      : claim(work, task, TASK_CANCELLED);
    if (won) {
        work->tasks[task].cancelled_by = by;
        trace_worker(work, SPAN_CANCEL, by, task, start);
    }
    return won;
}

bool work_cancel(struct work *work, int task, int by)
{
    if (work->team->strategy->cancel || work->team->trace)
        return cancel_with_hook_or_trace(work, task, by);
    if (!claim(work, task, TASK_CANCELLED))
        return false;
    work->tasks[task].cancelled_by = by;
    return true;
}

void work_end(struct work *work, int by)
{
    int nobody = NOBODY;
    if (!atomic_compare_exchange_strong(&work->ended_by, &nobody, by))
        return;
    for (int task = work->first_cancellable; task < work->job.tasks; task++)
        work_cancel(work, task, by);
    /* This comes last, because a strategy that sees `ended` may drop every task that has not
     * started. */
    work->ended = true;
}

void work_give_up(struct work *work, int task)
{
    work->tasks[task].cancelled_by = work->ended_by;
}

int64_t work_wait_begins(const struct work *work)
{
    return work->team->trace ? now_ns() : 0;
}

void work_wait_ends(const struct work *work, int worker, int64_t began)
{
    trace_worker(work, SPAN_LOCK, worker, -1, began);
}

void work_lock(const struct work *work, int worker, pthread_mutex_t *lock)
{
    int64_t began = work_wait_begins(work);
    pthread_mutex_lock(lock);
    work_wait_ends(work, worker, began);
}

int mutex_init(pthread_mutex_t *lock, bool shared)
{
    pthread_mutexattr_t attributes;
    int error = pthread_mutexattr_init(&attributes);
    if (error)
        return error;
    if (shared)
        error = pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    if (!error)
        error = pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return error;
}

bool work_cancellation(const struct work *work, int task, struct cancellation *cancellation)
{
    const struct task_history *history = &work->tasks[task];
    if (work_never_ran(work, task)) {
        int worker = work->team->strategy->cut == CUT_SHARED ? NOBODY : task;
        *cancellation = (struct cancellation){
            .by = history->cancelled_by, .worker = worker, .means = work->job.means};
        return !work->team->strategy->cancel || work->job.joined[task] == JOINED_CANCELLED;
    }
    *cancellation = (struct cancellation){
        .by = history->cancelled_by, .worker = history->worker, .means = BY_FLAG};
    return work->job.ended && history->cancelled_by != NOBODY;
}

int work_count_cancellations(const struct work *work)
{
    int count = 0;
    struct cancellation cancellation;
    for (int task = work->first_cancellable; task < work->job.tasks; task++)
        count += work_cancellation(work, task, &cancellation);
    return count;
}
