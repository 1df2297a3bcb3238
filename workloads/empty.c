#include "workloads/empty.h"

#include <errno.h>

#include "harness/measure/request.h"
#include "harness/measure/warnings.h"
#include "harness/runtime/grain.h"
#include "harness/sweep.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/skew.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/task_log.h"

struct empty {
    struct work work;
    int tasks;
    int64_t grain_steps;
    int64_t *skewed_steps; /* for each task; NULL if all have `grain_steps` */
    struct task_log log;
    struct arena arena;
    alignas(LINE_PAIR) int unverified; /* runs; away from what the workers read */
};

static int run_task(struct job *job, int task, int worker)
{
    struct empty *empty = (struct empty *)job;
    task_log_add(&empty->log, task, worker);
    /* With no grain a task takes about 3 ns, and a taken branch would add a tenth to that. */
    if (__builtin_expect(!empty->grain_steps, 1))
        return 1;
    return grain_burn(empty->skewed_steps ? empty->skewed_steps[task] : empty->grain_steps, NULL);
}

/* For a strategy whose workers have one task each. */
static int run_range(struct job *job, int range, int worker)
{
    int tasks = ((struct empty *)job)->tasks, end = range_start(tasks, job->tasks, range + 1);
    for (int task = range_start(tasks, job->tasks, range); task < end; task++)
        run_task(job, task, worker);
    return 1;
}

struct empty *empty_new(struct team *team, int tasks, int64_t grain_steps)
{
    struct arena arena = team_arena(team);
    struct empty *empty = arena_alloc(&arena, 1, sizeof *empty);
    if (!empty)
        return NULL;
    int ranges = team_ranges(team, tasks, tasks);
    work_init(&empty->work, team, &arena, ranges, ranges == tasks ? run_task : run_range);
    work_arrange(&empty->work, (struct work_rules){.tasks = ranges, .first_cancellable = ranges});
    empty->tasks = tasks;
    empty->grain_steps = grain_steps;
    empty->log = task_log_new(team, &arena);
    empty->arena = arena;
    if (!arena.failed)
        return empty;
    arena_free(arena);
    return NULL;
}

int empty_run(void *instance)
{
    struct empty *empty = instance;
    empty->unverified++;
    return work_run(&empty->work);
}

void empty_free(void *instance)
{
    if (instance)
        arena_free(((struct empty *)instance)->arena);
}

const char *empty_fault(struct empty *empty)
{
    int runs = empty->unverified;
    empty->unverified = 0;
    return task_log_verify(&empty->log, empty->tasks, runs);
}

static int one_for_each_unit(const struct bench_case *asked)
{
    return 3 * case_get(asked, &size_axis);
}

static const struct axis tasks_axis = {
    .option = "tasks",
    .column = "tasks",
    .value = "T",
    .help = "tasks of the empty workload (default 3N)",
    .least = 1,
    .most = 10000000,
    .label = "tasks in a run",
    .fallback_of = one_for_each_unit,
    .always_in_title = true,
};

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    struct sudoku_shape shape;
    if (!case_has_default(draft, &skew_axis) && !case_get(draft, &grain_axis) &&
        expansion->experiment->warnings)
        warn_once(expansion->experiment->warnings,
                  json_string("--skew spreads the work of --grain, so with no grain it changes "
                              "nothing. Try --grain 10000."));
    if (case_has(draft, &tasks_axis)) {
        case_set(draft, &size_axis, NOT_APPLICABLE);
        return expansion_add(expansion, draft, NULL);
    }
    int status = grid_case_shape(expansion, draft, &shape);
    return status ? status : expansion_add(expansion, draft, NULL);
}

static struct needs needs(const struct bench_case *asked)
{
    int tasks = case_get(asked, &tasks_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, tasks),
                          .added_ns = (double)tasks * case_get(asked, &grain_axis)};
}

static int open_instance(struct trial_setup *setup, void **instance)
{
    enum skew skew = (enum skew)case_get(setup->asked, &skew_axis);
    struct empty *empty = *instance =
        empty_new(setup->team, case_get(setup->asked, &tasks_axis), grain_steps(setup));
    if (!empty || skew == SKEW_EVEN)
        return empty ? 0 : ENOMEM;
    if (!(empty->skewed_steps =
              arena_alloc(&empty->arena, (size_t)empty->tasks, sizeof(int64_t)))) {
        empty_free(empty);
        return ENOMEM;
    }
    skew_spread(skew, empty->grain_steps, setup->seed, empty->tasks, empty->skewed_steps);
    return 0;
}

static const char *verify(void *instance, struct sample *sample)
{
    sample->metrics[0] = 0;
    return empty_fault(instance);
}

static const struct sweep sweeps[] = {
    {
        .name = "27 empty tasks",
        .workload = &empty_workload,
        .figures = {{
            .name = "empty",
            .title = "Time to run 27 tasks that do nothing",
            .caption = "With no work to do, what is left is the price of the strategy itself.",
            .form = FORM_ROWS,
        }},
    },
    {
        .name = "27 tasks with 10 us of work on average",
        .workload = &empty_workload,
        .fixed = {{&grain_axis, 10000}},
        .along = {&skew_axis},
        .across = {{&schedule_axis}},
        .who = WHO_ONE_POOL,
        .explained = true,
        .question = QUESTION_CONDITIONS,
        .role = ROLE_ANSWERS,
        .figures = {{
                        .name = "skew",
                        .title = "Uneven work: 27 tasks, with the same total spread in three ways",
                        .caption =
                            "A static schedule gives each worker an equal number of the tasks, "
                            "whatever they cost. A dynamic one evens out all but the longest task.",
                        .form = FORM_ROWS,
                    },
                    {
                        .name = "skew-shares",
                        .title = "Where the CPUs' time goes with uneven work",
                        .caption = SHARES_CAPTION,
                        .form = FORM_SHARES,
                    }},
    },
    {0},
};

const struct workload empty_workload = {
    .name = "empty",
    .axes = {&size_axis, &tasks_axis, &grain_axis, &skew_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .sweeps = sweeps,
    .repeats = true,
    .reruns = true,
    .add_cases = add_cases,
    .needs = needs,
    .open = open_instance,
    .run = empty_run,
    .verify = verify,
    .close = empty_free,
};
