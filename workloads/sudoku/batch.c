#include "workloads/sudoku/batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/runtime/grain.h"
#include "libsudoku/check.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"

static int check_range(struct job *job, int task, int worker)
{
    (void)worker;
    struct batch *batch = (struct batch *)job;
    struct item_range range = work_range(job, batch->count, task);
    int first = range.first, count = range.end - range.first;
    size_t stride = (size_t)sudoku_cell_count(batch->shape);
    const uint8_t *cells = batch->cells + (size_t)first * stride;

    if (batch->options.partial)
        for (int i = 0; i < count; i++)
            batch->valid[first + i] =
                sudoku_is_valid(batch->shape, cells + (size_t)i * stride, true);
    else
        sudoku_verdicts(batch->shape, cells, (size_t)count, batch->options.kernel,
                        batch->valid + first);
    if (batch->options.grain_steps)
        for (int i = 0; i < count; i++)
            grain_burn(batch->options.grain_steps * 3 * batch->shape.size, NULL);
    batch->done[task] = true;
    return 0;
}

int batch_run(struct batch *batch, const uint8_t *cells, int count)
{
    struct work *work = &batch->work;
    if (count != batch->count) {
        int tasks = team_even_ranges(work->team, count);
        work_arrange(work, (struct work_rules){.tasks = tasks, .first_cancellable = tasks});
        batch->count = count;
    }
    batch->cells = cells;
    memset(batch->done, false, (size_t)work->job.tasks);
    int error = work_run(work);
    return !error && memchr(batch->done, false, (size_t)work->job.tasks) ? EPROTO : error;
}

struct batch *batch_new(struct team *team, struct sudoku_shape shape, int most_grids,
                        const struct batch_options *options)
{
    int most_tasks = team_even_ranges(team, most_grids);
    struct batch *batch = work_new(team, sizeof *batch, most_tasks, check_range);
    if (!batch)
        return NULL;
    batch->options = *options;
    batch->shape = shape;
    batch->valid = work_alloc(&batch->work, (size_t)most_grids, sizeof *batch->valid);
    batch->done = work_alloc(&batch->work, (size_t)most_tasks, sizeof *batch->done);
    return work_unless_failed(&batch->work);
}

void batch_free(struct batch *batch)
{
    if (batch)
        work_free(&batch->work);
}

/* The rest of this file is the benchmark's workload for --workload=check with a --batch above 1. */

static const struct axis kernel_axis = {
    .option = "kernel",
    .column = "kernel",
    .help = "what checks a batch (default vector)",
    .choices =
        (const char *const[]){
            [SUDOKU_KERNEL_VECTOR] = "vector", [SUDOKU_KERNEL_SCALAR] = "scalar", NULL},
    .fallback = SUDOKU_KERNEL_VECTOR,
};

struct instance {
    struct batch *batch;
    const struct grid_ring *ring;
    size_t first;
};

static bool accepts(const struct bench_case *asked)
{
    return case_get(asked, &batch_axis) > 1;
}

static struct needs needs(const struct bench_case *asked)
{
    int grids = case_get(asked, &batch_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, grids),
                          .added_ns = grid_case_grain_ns(asked, grids)};
}

static int open_instance(struct trial_setup *setup, void **context)
{
    const struct batch_options options = {
        .kernel = (enum sudoku_kernel)case_get(setup->asked, &kernel_axis),
        .grain_steps = grain_steps(setup)};
    struct instance *instance = *context = calloc(1, sizeof *instance);
    if (instance && (instance->ring = grid_ring_of(setup)) &&
        (instance->batch =
             batch_new(setup->team, instance->ring->shape, instance->ring->batch, &options)))
        return 0;
    free(instance);
    return ENOMEM;
}

static void load(void *context, size_t run)
{
    struct instance *instance = context;
    instance->first = grid_ring_first(instance->ring, run);
}

static int run(void *context)
{
    const struct instance *instance = context;
    return batch_run(instance->batch, grid_ring_cells(instance->ring, instance->first),
                     instance->ring->batch);
}

static const char *verify(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    size_t count = (size_t)instance->ring->batch;
    bool right =
        memcmp(instance->batch->valid, instance->ring->valid + instance->first, count) == 0;
    /* A verdict that the next run fails to write will then be wrong. */
    memset(instance->batch->valid, -1, count);
    sample->metrics[0] = 0;
    return right ? NULL : "a verdict is wrong";
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    batch_free(instance->batch);
    free(instance);
}

const struct workload batch_workload = {
    .name = "check",
    .accepts = accepts,
    .axes = {&size_axis, &invalid_axis, &batch_axis, &kernel_axis, &grain_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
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
