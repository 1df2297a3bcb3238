/* --workload=check with one grid a run, as the benchmark measures it. */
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

static void close_instance(void *instance)
{
    struct instance *it = instance;
    check_free(it->check);
    sudoku_grid_free(&it->grid);
    free(it);
}

static int open_instance(struct trial_setup *setup, void **instance)
{
    struct instance *it = *instance = calloc(1, sizeof *it);
    if (!it)
        return ENOMEM;
    const struct check_options options = {
        .cancel = (enum cancel_policy)case_get(setup->asked, &cancel_axis),
        .grain_steps = grain_steps(setup)};
    it->set = grid_set_view(setup->input);
    it->check = check_new(setup->team, it->set.shape, &options);
    if (it->check && sudoku_grid_blank(&it->grid, it->set.shape) == SUDOKU_OK)
        return 0;
    close_instance(it);
    return ENOMEM;
}

static void load(void *instance, size_t run)
{
    struct instance *it = instance;
    grid_set_get(&it->set, run, &it->grid);
}

static int run(void *instance)
{
    struct instance *it = instance;
    return check_run(it->check, &it->grid);
}

static const char *verify(void *instance, struct sample *sample)
{
    const struct instance *it = instance;
    sample->metrics[0] = work_count_cancellations(&it->check->work);
    return reference_judge_check(it->check);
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
