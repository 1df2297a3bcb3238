/* The rest of this file is the benchmark's workload for --workload=check with one grid in each
 * run. */
#include <errno.h>
#include <stdlib.h>

#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"
#include "workloads/sweeps.h"

struct instance {
    struct check *check;
    struct sudoku_grid grid;
    struct grid_set set;
};

static bool accepts(const struct bench_case *asked)
{
    return case_get(asked, &batch_axis) == 1;
}

static struct needs needs(const struct bench_case *asked)
{
    return (struct needs){.tasks = grid_case_tasks(asked, 3 * case_get(asked, &size_axis)),
                          .ends_early = case_get(asked, &cancel_axis) == CANCEL_ALL,
                          .added_ns = grid_case_grain_ns(asked, 1)};
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    check_free(instance->check);
    sudoku_grid_free(&instance->grid);
    free(instance);
}

static int open_instance(struct trial_setup *setup, void **context)
{
    struct instance *instance = *context = calloc(1, sizeof *instance);
    if (!instance)
        return ENOMEM;
    const struct check_options options = {
        .cancel = (enum cancel_policy)case_get(setup->asked, &cancel_axis),
        .grain_steps = grain_steps(setup)};
    instance->set = grid_set_view(setup->input);
    instance->check = check_new(setup->team, instance->set.shape, &options);
    if (instance->check && sudoku_grid_blank(&instance->grid, instance->set.shape) == SUDOKU_OK)
        return 0;
    close_instance(instance);
    return ENOMEM;
}

static void load(void *context, size_t run)
{
    struct instance *instance = context;
    grid_set_get(&instance->set, run, &instance->grid);
}

static int run(void *context)
{
    struct instance *instance = context;
    return check_run(instance->check, &instance->grid);
}

static const char *verify(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    sample->metrics[0] = work_count_cancellations(&instance->check->work);
    return reference_judge_check(instance->check);
}

const struct workload check_workload = {
    .name = "check",
    .accepts = accepts,
    .axes = {&size_axis, &invalid_axis, &cancel_axis, &batch_axis, &grain_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .sweeps = check_sweeps,
    .usual_input = DEFAULT_ERRORS,
    .repeats = true,
    .reruns = true,
    .add_cases = grid_add_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
};
