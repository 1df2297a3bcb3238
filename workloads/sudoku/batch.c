#include "workloads/sudoku/batch.h"

#include <errno.h>
#include <string.h>

#include "harness/runtime/grain.h"
#include "libsudoku/check.h"

/* Repairs a grid whose verdict is known, and checks the result. */
static void repair_whole(struct batch *batch, int grid)
{
    size_t at = (size_t)grid * (size_t)sudoku_cell_count(batch->shape);
    int error =
        repair_plan(batch->shape, batch->cells + at, batch->valid[grid],
                    batch->options.repair->timeout, batch->repaired + at, &batch->plans[grid]);
    if (error || !sudoku_is_valid(batch->shape, batch->repaired + at, false))
        batch->error = error ? error : EPROTO;
}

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
    if (batch->options.repair)
        for (int i = 0; i < count; i++)
            repair_whole(batch, first + i);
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
    if (!error)
        error = batch->error;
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
    if (options->repair) {
        batch->repaired =
            work_alloc(&batch->work, (size_t)most_grids, (size_t)sudoku_cell_count(shape));
        batch->plans = work_alloc(&batch->work, (size_t)most_grids, sizeof *batch->plans);
    }
    return work_unless_failed(&batch->work);
}
