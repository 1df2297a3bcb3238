/* Describes the `empty` workload, which runs in empty.c. */
#include "workloads/axes.h"
#include "workloads/empty.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"

const struct axis skew_axis = {
    .id = AXIS_SKEW,
    .option = "skew",
    .column = "skew",
    .help = "how the empty workload's --grain is spread over its tasks (default even)",
    .choices = (const char *const[]){[SKEW_EVEN] = "even",
                                     [SKEW_RAMP] = "ramp",
                                     [SKEW_TAIL] = "tail",
                                     [SKEW_CLUSTER] = "cluster",
                                     NULL},
    .fallback = SKEW_EVEN,
    .omit_default_from_name = true,
};

static int default_tasks(const struct bench_case *asked)
{
    return 3 * case_get(asked, &size_axis);
}

static const struct axis tasks_axis = {
    .id = AXIS_TASKS,
    .option = "tasks",
    .column = "tasks",
    .value = "T",
    .help = "tasks of the empty workload (default 3N)",
    .least = 1,
    .most = 10000000,
    .label = "tasks in a run",
    .fallback_of = default_tasks,
    .always_in_title = true,
};

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    struct new_case new_case = {.asked = draft};
    if (!case_has_default(draft, &skew_axis) && !case_get(draft, &grain_axis))
        new_case.warning = "--skew spreads the work of --grain, so with no grain it changes "
                           "nothing. Try --grain 10000.";
    int status = 0;
    if (case_has(draft, &tasks_axis))
        case_set(draft, &size_axis, NOT_APPLICABLE);
    else
        status = grid_case_set_shape(expansion, draft);
    return status ? status : expansion->add(expansion, new_case);
}

static struct needs needs(const struct bench_case *asked)
{
    int tasks = case_get(asked, &tasks_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, tasks),
                          .added_ns = (double)tasks * case_get(asked, &grain_axis)};
}

const struct workload empty_workload = {
    .name = "empty",
    .axes = {&size_axis, &tasks_axis, &grain_axis, &skew_axis, &chunk_axis},
    .untitled = &size_axis, /* The size of a grid only sets the number of tasks. */
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .runner = RUNNER_EMPTY,
    .add_cases = add_cases,
    .needs = needs,
};
