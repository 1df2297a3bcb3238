#include "workloads/empty.h"

#include <errno.h>
#include <math.h>

#include "harness/runtime/grain.h"
#include "libsudoku/random.h"
#include "workloads/runners.h"
#include "workloads/task_log.h"

enum { TASKS_PER_HEAVY = 9, MOST_HEAVY_TASKS = 8 };
static const double HEAVY_SHARE = 0.8;

void skew_spread(enum skew skew, int64_t mean, uint64_t seed, int tasks, int64_t *steps)
{
    int heavy = (int)fmax(fmin((double)tasks / (double)TASKS_PER_HEAVY, MOST_HEAVY_TASKS), 1);
    struct sudoku_random random = {seed};
    int cluster = (tasks + TASKS_PER_HEAVY - 1) / TASKS_PER_HEAVY;
    int cluster_start =
        skew == SKEW_CLUSTER ? sudoku_random_below(&random, tasks - cluster + 1) : 0;
    int64_t total = mean * tasks, given = 0;
    /* This is the share of the total that the tasks so far should have. Rounding this sum, and not
     * each task's own share, keeps rounding errors from adding up. */
    double share = 0;
    for (int task = 0, heavy_left = heavy; task < tasks; task++) {
        if (skew == SKEW_EVEN || tasks == 1) {
            share += 1.0 / tasks;
        } else if (skew == SKEW_RAMP) {
            share += 2.0 * task / tasks / (tasks - 1);
        } else if (skew == SKEW_CLUSTER) {
            bool is_heavy = task >= cluster_start && task < cluster_start + cluster;
            share += is_heavy ? HEAVY_SHARE / cluster : (1 - HEAVY_SHARE) / (tasks - cluster);
        } else {
            bool is_heavy = sudoku_random_below(&random, tasks - task) < heavy_left;
            heavy_left -= is_heavy;
            share += is_heavy ? HEAVY_SHARE / heavy : (1 - HEAVY_SHARE) / (tasks - heavy);
        }
        steps[task] = (task + 1 < tasks ? llround(share * (double)total) : total) - given;
        given += steps[task];
    }
}

struct empty {
    struct work work;
    int tasks;
    int64_t grain_steps;
    int64_t *skewed_steps; /* the steps of each task, or NULL if every task takes `grain_steps` */
    bool moves;            /* whether those change from run to run */
    struct task_log log;
    /* The main thread writes this in each run, so it is kept off the cache lines that workers
     * read. */
    alignas(LINE_PAIR) int unverified_runs;
};

static int run_task(struct job *job, int task, int worker)
{
    struct empty *empty = (struct empty *)job;
    task_log_add(&empty->log, task, worker);
    /* With no grain a task takes about 3 ns, and a taken branch would add a tenth to that. So the
     * compiler is told to lay out that case without a jump. */
    if (__builtin_expect(!empty->grain_steps, 1))
        return 1;
    return grain_burn(empty->skewed_steps ? empty->skewed_steps[task] : empty->grain_steps, NULL);
}

/* Runs several of the workload's tasks as one task of the job. A strategy that has a fixed number
 * of workers, with one task each, needs this. */
static int run_range(struct job *job, int job_task, int worker)
{
    struct item_range range = work_range(job, ((struct empty *)job)->tasks, job_task);
    for (int task = range.first; task < range.end; task++)
        run_task(job, task, worker);
    return 1;
}

/* Under --chunk, the workload's tasks are the items of a loop. */
static void run_chunk(void *work, size_t first, size_t end, int worker)
{
    for (size_t task = first; task < end; task++)
        run_task(work, (int)task, worker);
}

struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps)
{
    int ranges = team_ranges(team, tasks, tasks);
    struct empty *empty =
        team->chunk ? work_new_loop(team, sizeof *empty, tasks, run_chunk)
                    : work_new(team, sizeof *empty, ranges, ranges == tasks ? run_task : run_range);
    if (!empty)
        return NULL;
    empty->tasks = tasks;
    empty->grain_steps = grain_steps;
    empty->log = task_log_new(&empty->work);
    return work_unless_failed(&empty->work);
}

int empty_run(void *instance)
{
    struct empty *empty = instance;
    empty->unverified_runs++;
    return empty->work.loop_body ? work_run_loop(&empty->work) : work_run(&empty->work);
}

const char *empty_fault(struct empty *empty)
{
    int runs = empty->unverified_runs;
    empty->unverified_runs = 0;
    return task_log_verify(&empty->log, empty->tasks, runs);
}

static int open_instance(struct trial_setup *setup, void **instance)
{
    enum skew skew = (enum skew)setup->asked->values[AXIS_SKEW];
    struct empty *empty = *instance =
        empty_new(setup->team, setup->asked->values[AXIS_TASKS], grain_steps(setup));
    if (!empty || skew == SKEW_EVEN)
        return empty ? 0 : ENOMEM;
    empty->skewed_steps = work_alloc(&empty->work, (size_t)empty->tasks, sizeof(int64_t));
    if (!work_unless_failed(&empty->work))
        return ENOMEM;
    empty->moves = skew == SKEW_CLUSTER;
    skew_spread(skew, empty->grain_steps, setup->seed, empty->tasks, empty->skewed_steps);
    return 0;
}

/* Moves a cluster to another place for each run, so that no strategy can learn where it is. */
static void load(void *instance, size_t run)
{
    struct empty *empty = instance;
    if (empty->moves)
        skew_spread(SKEW_CLUSTER, empty->grain_steps, run, empty->tasks, empty->skewed_steps);
}

static const char *verify(void *instance, struct sample *sample)
{
    sample->metrics[CANCELLED_TASKS] = 0;
    return empty_fault(instance);
}

const struct runner empty_runner = {
    .repeats = true,
    .reruns = true,
    .open = open_instance,
    .load = load,
    .run = empty_run,
    .verify = verify,
    .close = work_free,
};
