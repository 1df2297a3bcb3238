/* --workload=check with a --batch above 1, as the benchmark measures it. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "harness/sweep.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_ring.h"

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

static int open_instance(struct trial_setup *setup, void **instance)
{
    const struct batch_options options = {
        .kernel = (enum sudoku_kernel)case_get(setup->asked, &kernel_axis),
        .grain_steps = grain_steps(setup)};
    struct instance *it = *instance = calloc(1, sizeof *it);
    if (it && (it->ring = grid_ring_of(setup)) &&
        (it->batch = batch_new(setup->team, it->ring->shape, it->ring->batch, &options)))
        return 0;
    free(it);
    return ENOMEM;
}

static void load(void *instance, size_t run)
{
    struct instance *it = instance;
    it->first = grid_ring_first(it->ring, run);
}

static int run(void *instance)
{
    const struct instance *it = instance;
    return batch_run(it->batch, grid_ring_cells(it->ring, it->first), it->ring->batch);
}

static const char *verify(void *instance, struct sample *sample)
{
    const struct instance *it = instance;
    size_t count = (size_t)it->ring->batch;
    bool right = memcmp(it->batch->valid, it->ring->valid + it->first, count) == 0;
    memset(it->batch->valid, -1, count); /* so that the next run must write them all */
    sample->metrics[0] = 0;
    return right ? NULL : "a verdict is wrong";
}

static void close_instance(void *instance)
{
    batch_free(((struct instance *)instance)->batch);
    free(instance);
}

static const struct sweep sweeps[] = {
    {
        .name = "a batch of valid grids",
        .workload = &batch_workload,
        .fixed = {{&invalid_axis, 0}},
        .along = {&batch_axis,
                  {VALUES(16, 256, 4096, 65536),
                   VALUES(4, 16, 64, 256, 1024, 4096, 16384, 65536, 262144, 1048576)}},
        .for_breakeven = true,
        .ladder_from = 4,
        .ladder_to = 1 << 20,
        .crossings = {{
            .name = "batch",
            .title = "Batch from which it beats seq, in grids a run",
            .measure = MEASURE_SPEEDUP,
            .level = 1,
            .unit = "grids",
        }},
        .question = QUESTION_SIZE,
        .role = ROLE_ANSWERS,
        .remark = "Batches use the vector kernel, which is why 16 grids take less time than one "
                  "does above.",
        .figures =
            {{
                 .name = "batch-speedup",
                 .title = "Speed-up against batch size: valid 9x9 grids, by the vector kernel",
                 .caption =
                     "Above the dashed line a strategy beats seq. A ring marks the batch from "
                     "which it does.",
                 .measure = MEASURE_SPEEDUP,
                 .level = 1,
             },
             {
                 .name = "throughput",
                 .title = "Throughput against batch size: valid 9x9 grids, by the vector kernel",
                 .caption =
                     "A line climbs while the fixed cost of a run is shared among more grids, and "
                     "levels off where checking or memory is the limit.",
                 .measure = MEASURE_THROUGHPUT,
             }},
    },
    {
        .name = "a batch of 65,536 grids",
        .workload = &batch_workload,
        .fixed = {{&invalid_axis, 0}, {&batch_axis, 65536}},
        .along = {&threads_axis},
        .for_breakeven = true,
        .question = QUESTION_SIZE,
        .figures = {{
            .name = "threads",
            .title = "Speed-up against threads: a batch of 65,536 grids",
            .caption = "A strategy that scaled perfectly would be T times faster on T threads, up "
                       "to the number of CPUs. spec and unit always have 11 and 27.",
            .measure = MEASURE_SPEEDUP,
        }},
    },
    {0},
};

const struct workload batch_workload = {
    .name = "check",
    .accepts = accepts,
    .axes = {&size_axis, &invalid_axis, &batch_axis, &kernel_axis, &grain_axis},
    .metrics = {&cancelled_metric},
    .options = &grid_options,
    .sweeps = sweeps,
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
