#include "workloads/sudoku/measured.h"

#include <math.h>
#include <string.h>

#include "harness/base/program.h"
#include "workloads/empty.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/reference.h"

static int axis_of(const struct lane *lane, enum axis axis)
{
    return lane->rig->recipe->asked.axis[axis];
}

static void load_grid(struct lane *lane, size_t run)
{
    inputs_get(&lane->rig->recipe->inputs, run, &lane->grid);
}

static void make_ring(struct rig *rig)
{
    const struct inputs *inputs = &rig->recipe->inputs;
    size_t cells = (size_t)sudoku_cell_count(inputs->shape);
    size_t length = inputs->count + (size_t)rig->recipe->asked.axis[AXIS_BATCH] - 1;
    rig->ring = must_resize(NULL, length, cells);
    rig->verdicts = must_resize(NULL, length, 1);
    for (size_t i = 0; i < length; i++) {
        const uint8_t *grid = inputs->cells + i % inputs->count * cells;
        memcpy(rig->ring + i * cells, grid, cells);
        rig->verdicts[i] = i < inputs->count ? reference_is_valid(inputs->shape, grid)
                                             : rig->verdicts[i - inputs->count];
    }
}

static void load_window(struct lane *lane, size_t run)
{
    if (!lane->rig->ring)
        make_ring(lane->rig);
    lane->first = run * (size_t)axis_of(lane, AXIS_BATCH) % lane->rig->recipe->inputs.count;
}

static const uint8_t *window(const struct lane *lane)
{
    return lane->rig->ring + lane->first * (size_t)sudoku_cell_count(lane->grid.shape);
}

static struct check_options check_options(const struct lane *lane)
{
    return (struct check_options){.cancel = (enum cancel_policy)axis_of(lane, AXIS_CANCEL),
                                  .grain_steps = lane->rig->recipe->grain_steps};
}

static void *open_check(struct lane *lane)
{
    struct check_options options = check_options(lane);
    return check_new(&lane->rig->team, lane->grid.shape, &options);
}

static int run_check(struct lane *lane)
{
    return check_run(lane->work, &lane->grid);
}

static const char *verify_check(struct lane *lane, struct sample *sample)
{
    const struct check *check = lane->work;
    sample->cancelled = (float)work_count_cancellations(&check->work);
    return reference_judge_check(check);
}

static void close_check(struct lane *lane)
{
    check_free(lane->work);
}

static void *open_batch(struct lane *lane)
{
    const struct batch_options options = {.kernel = (enum sudoku_kernel)axis_of(lane, AXIS_KERNEL),
                                          .grain_steps = lane->rig->recipe->grain_steps};
    return batch_new(&lane->rig->team, lane->grid.shape, axis_of(lane, AXIS_BATCH), &options);
}

static int run_batch(struct lane *lane)
{
    return batch_run(lane->work, window(lane), axis_of(lane, AXIS_BATCH));
}

static const char *verify_batch(struct lane *lane, struct sample *sample)
{
    (void)sample;
    struct batch *batch = lane->work;
    bool right = !memcmp(batch->valid, lane->rig->verdicts + lane->first, (size_t)batch->count);
    memset(batch->valid, -1, (size_t)batch->count); /* so that the next run must write them all */
    return right ? NULL : "a verdict is wrong";
}

static void close_batch(struct lane *lane)
{
    batch_free(lane->work);
}

static void *open_repair(struct lane *lane)
{
    const struct repair_options options = {check_options(lane), axis_of(lane, AXIS_PERMITS), 0};
    return repair_new(&lane->rig->team, lane->grid.shape, &options);
}

static int run_repair(struct lane *lane)
{
    struct repair *repair = lane->work;
    repair->timeout = lane->rig->timeout;
    return repair_run(repair, &lane->grid);
}

static const char *verify_repair(struct lane *lane, struct sample *sample)
{
    const struct repair *repair = lane->work;
    sample->cancelled = (float)work_count_cancellations(&repair->apply->work);
    sample->plan_ns = repair->plan.minimal ? (float)repair->plan_ns : NAN;
    sample->apply_ns = (float)repair->apply_ns;
    sample->outcome = repair->plan.minimal ? OUTCOME_OK : OUTCOME_TIMEOUT;
    int injected = axis_of(lane, AXIS_INVALID);
    return reference_judge_repair(
        repair, injected == NOT_APPLICABLE ? sudoku_cell_count(lane->grid.shape) : injected);
}

static void close_repair(struct lane *lane)
{
    repair_free(lane->work);
}

static void *open_solve(struct lane *lane)
{
    const struct solve_options options = {(enum sudoku_solver)axis_of(lane, AXIS_SOLVER), 1, 0};
    return solve_new(&lane->rig->team, lane->grid.shape, axis_of(lane, AXIS_BATCH), &options);
}

static int run_solve(struct lane *lane)
{
    struct solve *solve = lane->work;
    solve->options.timeout = lane->rig->timeout;
    return solve_run(solve, window(lane), axis_of(lane, AXIS_BATCH));
}

/* No rule confirms that there is no solution. A generated puzzle has one; for a user's, another
 * solver gets a try. */
static bool has_solution(const struct lane *lane, const uint8_t *puzzle)
{
    if (axis_of(lane, AXIS_DIFFICULTY) != NOT_APPLICABLE)
        return true;
    bool used_auto = axis_of(lane, AXIS_SOLVER) == SUDOKU_SOLVER_AUTO;
    const struct solve_options other = {used_auto ? SUDOKU_SOLVER_DLX : SUDOKU_SOLVER_AUTO, 1,
                                        lane->rig->timeout};
    return solve_alone(lane->grid.shape, puzzle, &other, lane->grid.cells).solutions > 0;
}

static const char *verify_solve(struct lane *lane, struct sample *sample)
{
    struct solve *solve = lane->work;
    size_t cells = (size_t)sudoku_cell_count(solve->shape);
    const char *fault = NULL;
    sample->cancelled = (float)work_count_cancellations(&solve->work);
    lane->rig->runs_alone += solve->answers->method == METHOD_CALLER;
    sample->guesses = solve->options.solver == SUDOKU_SOLVER_SAT ? NAN : 0;
    for (size_t i = 0; i < (size_t)axis_of(lane, AXIS_BATCH) && !fault; i++) {
        const struct answer *answer = &solve->answers[i];
        const uint8_t *puzzle = window(lane) + i * cells;
        sample->guesses += (double)answer->guesses;
        if (answer->status == SOLVE_TIMEOUT)
            sample->outcome = OUTCOME_TIMEOUT;
        else if (answer->status == SOLVE_SOLVED)
            fault = reference_judge_solution(solve->shape, puzzle, solve->solutions + i * cells);
        else if (has_solution(lane, puzzle))
            fault = "a puzzle with a solution was called unsolvable";
        solve->solutions[i * cells] = SUDOKU_BLANK; /* so that the next run must write it */
    }
    return fault;
}

static void close_solve(struct lane *lane)
{
    solve_free(lane->work);
}

static void *open_empty(struct lane *lane)
{
    return empty_new(&lane->rig->team, axis_of(lane, AXIS_TASKS), lane->rig->recipe->grain_steps);
}

static void load_nothing(struct lane *lane, size_t run)
{
    (void)lane;
    (void)run;
}

static int run_empty(struct lane *lane)
{
    lane->unverified++;
    return work_run(lane->work);
}

static const char *verify_empty(struct lane *lane, struct sample *sample)
{
    (void)sample;
    bool right = empty_verify(lane->work, lane->unverified);
    lane->unverified = 0;
    return right ? NULL : "a task was lost, or run twice";
}

static void close_empty(struct lane *lane)
{
    empty_free(lane->work);
}

const struct driver *driver_for(const struct bench_case *asked)
{
    static const struct driver batch = {true,      open_batch,   load_window,
                                        run_batch, verify_batch, close_batch};
    static const struct driver drivers[] = {
        [WORKLOAD_CHECK] = {true, open_check, load_grid, run_check, verify_check, close_check},
        [WORKLOAD_REPAIR] = {false, open_repair, load_grid, run_repair, verify_repair,
                             close_repair},
        [WORKLOAD_SOLVE] = {false, open_solve, load_window, run_solve, verify_solve, close_solve},
        [WORKLOAD_EMPTY] = {true, open_empty, load_nothing, run_empty, verify_empty, close_empty},
    };
    int workload = asked->axis[AXIS_WORKLOAD];
    return workload == WORKLOAD_CHECK && asked->axis[AXIS_BATCH] > 1 ? &batch : &drivers[workload];
}

int case_tasks(const struct bench_case *asked, struct sudoku_shape shape)
{
    if (asked->axis[AXIS_WORKLOAD] == WORKLOAD_EMPTY)
        return asked->axis[AXIS_TASKS];
    if (asked->axis[AXIS_BATCH] > 1)
        return asked->axis[AXIS_BATCH];
    return asked->axis[AXIS_WORKLOAD] == WORKLOAD_SOLVE ? MAX_THREADS : 3 * shape.size;
}
