#include "harness/runtime/team.h"

#include <errno.h>
#include <string.h>

#include "strategies/cpus.h"
#include "support/clock.h"

enum { SMALL_STACK = 64 << 10, RANGES_PER_WORKER = 8 };

int team_size(enum strategy_cut cut, unsigned flags, int threads, struct task_counts tasks)
{
    int size = cut == CUT_COURSE ? tasks.course : tasks.unit;
    if (cut == CUT_SHARED)
        size = flags & STRATEGY_SERIAL ? 1 : threads ? threads : usable_cpus();
    return size < tasks.most ? size : tasks.most;
}

/* How long this thread has spent in pin_worker. That is a hook of the strategy contract, and has no
 * context in which to keep the sum. */
static _Thread_local int64_t pinning_ns;

static void pin_worker(const struct strategy_setup *setup, int worker)
{
    int64_t start = now_ns();
    if (setup->cpus) {
        struct affinity only = affinity_of_cpu(setup->cpus[worker % setup->cpu_count]);
        if (!affinity_apply(&only))
            *setup->unpinned = true;
    } else {
        affinity_restore();
    }
    pinning_ns += now_ns() - start;
}

/* Opens the strategy, and times that as a plain program would see it. Such a program does not pin
 * its main thread, so the caller is moved to its CPU beforehand, and the time that it then spends
 * pinning itself is left out. */
static int open_strategy(struct team *team)
{
    if (!team->strategy->open)
        return 0;
    if (team->setup.cpus)
        affinity_move_to(team->setup.cpus[0]);
    int64_t start = now_ns() - pinning_ns;
    int error = team->strategy->open(&team->setup, &team->state);
    team->open_ns = now_ns() - pinning_ns - start;
    return error;
}

/* Chooses the CPUs of the workers. Without a true picture of the machine, they stay unpinned. */
static void place(struct team *team, const struct placement *placement)
{
    team->setup.cpu_count = affinity_count(affinity_allowed());
    if (placement && placement->real) {
        team->setup.cpus = placement->cpus;
        team->setup.cpu_count = placement->cpu_count;
    } else if (placement) {
        *team->setup.unpinned = true;
    }
}

static void release(struct team *team)
{
    affinity_restore(); /* The caller may have been pinned as a worker. */
    arena_free(team->arena);
    *team = (struct team){0};
}

int team_open(struct team *team, const struct team_options *options, struct task_counts tasks)
{
    const struct strategy *strategy = options->strategy;
    /* A strategy with a worker for each task gets enough for the finer of the two cuts, since a
     * later job may need that many. */
    int workers = strategy->cut != CUT_SHARED
                      ? tasks.unit
                      : team_size(CUT_SHARED, strategy->flags, options->threads, tasks);
    *team = (struct team){
        .setup = {.workers = workers,
                  .pin = pin_worker,
                  .stack_size = options->stack_size ? options->stack_size : SMALL_STACK,
                  .schedule = options->schedule,
                  .wait = options->wait},
        .strategy = strategy,
        .state = &team->setup,
        .tasks = tasks,
        .chunk = options->chunk,
        .observed = options->observed || options->trace,
        .trace = options->trace,
        .arena = {.shared = strategy->flags & STRATEGY_PROCESSES},
    };
    team->setup.unpinned = arena_alloc(&team->arena, 1, sizeof(atomic_bool));
    int error = team->setup.unpinned ? 0 : ENOMEM;
    if (!error) {
        affinity_restore(); /* An OpenMP runtime may have bound this thread as it loaded. */
        place(team, options->placement);
        error = open_strategy(team);
    }
    if (error) {
        release(team);
    } else if (team->setup.workers < 1 || team->setup.workers > workers) {
        team_close(team);
        error = EPROTO;
    }
    return error;
}

void team_close(struct team *team)
{
    if (!team->strategy)
        return;
    if (team->strategy->close)
        team->strategy->close(team->state);
    release(team);
}

int team_ranges(const struct team *team, int items, int per_worker)
{
    int64_t most = (int64_t)team->setup.workers * per_worker;
    if (team->strategy->cut != CUT_SHARED)
        most = team->strategy->cut == CUT_COURSE ? team->tasks.course : team->tasks.unit;
    return items < most ? items : (int)most;
}

int team_even_ranges(const struct team *team, int items)
{
    bool fixed =
        team->strategy->flags & STRATEGY_SCHEDULES && team->setup.schedule == SCHEDULE_STATIC;
    return team_ranges(team, items, fixed || team->setup.workers == 1 ? 1 : RANGES_PER_WORKER);
}

struct arena team_arena(const struct team *team)
{
    return (struct arena){.shared = team->arena.shared};
}

const char *team_error_text(int error)
{
    switch (error) {
    case EAGAIN:
        return "the system gives no more threads or processes (see `ulimit -u` and `ulimit -v`)";
    case ENOMEM:
        return "out of memory";
    case ECHILD:
        return "a worker process died";
    case EPROTO:
        return "the strategy broke its contract: it lost a task, or misnumbered a worker";
    default:
        return strerror(error);
    }
}
