#include "workloads/sudoku/repair.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "support/clock.h"

static bool is_past(void *deadline)
{
    return now_ns() >= *(const int64_t *)deadline;
}

int repair_plan(struct sudoku_shape shape, const uint8_t *cells, bool valid, double timeout,
                uint8_t *target, struct sudoku_plan *plan)
{
    if (valid) {
        memcpy(target, cells, (size_t)sudoku_cell_count(shape));
        *plan = (struct sudoku_plan){.changes = 0, .minimal = true};
        return 0;
    }
    int64_t deadline = deadline_after(timeout);
    enum sudoku_status status =
        sudoku_nearest(shape, cells, 0, (struct sudoku_stop){is_past, &deadline}, target, plan);
    return status == SUDOKU_OK ? 0 : ENOMEM;
}

int repair_run(struct repair *repair, const struct sudoku_grid *input)
{
    repair->input = input;
    int error = check_run(repair->check, input);
    if (error)
        return error;

    int64_t start = now_ns();
    error = repair_plan(input->shape, input->cells, repair->check->valid, repair->timeout,
                        repair->target, &repair->plan);
    int64_t planned = now_ns();
    struct trace *trace = repair->check->work.team->trace;
    if (trace)
        trace_add_main(trace, SPAN_PLAN, -1, start);
    if (!error)
        error = apply_run(repair->apply, input, repair->target);
    repair->plan_ns = planned - start;
    repair->apply_ns = now_ns() - planned;

    if (error || repair->plan.changes == 0)
        return error;
    error = check_run(repair->check, &repair->apply->grid);
    return !error && !repair->check->valid ? EPROTO : error;
}

struct repair *repair_new(struct team *team, struct sudoku_shape shape,
                          const struct repair_options *options)
{
    struct repair *repair = calloc(1, sizeof *repair + (size_t)sudoku_cell_count(shape));
    if (!repair)
        return NULL;
    repair->timeout = options->timeout;
    repair->check = check_new(team, shape, &options->check);
    repair->apply = apply_new(team, shape, options->permits, options->check.cancel != CANCEL_NONE);
    if (repair->check && repair->apply)
        return repair;
    repair_free(repair);
    return NULL;
}

void repair_free(struct repair *repair)
{
    if (repair) {
        check_free(repair->check);
        apply_free(repair->apply);
        free(repair);
    }
}
