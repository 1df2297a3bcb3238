/* Runs the four workloads on grids in a trial. Each run gets the next grids of the case's set, and
 * the reference judges its answer. grid_cases.c describes the workloads. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "workloads/runners.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"

struct instance {
    const struct trial_setup *setup;
    const struct grid_set *set;

    /* An instance has one of these four. */
    struct check *check;
    struct batch *batch;
    struct repair *repair;
    struct solve *solve;

    /* The input of a check or a repair is one grid. */
    struct sudoku_grid grid;

    /* The input of a batch or a search is `count` grids of the ring, from number `first` onward. */
    int count;
    size_t first;
    const uint8_t *cells;
};

enum { HUGE_PAGE = 2 << 20 };

/* Allocates memory, in huge pages if it is large. A fork copies the page table entry of every
 * private page, and the child removes each again as it exits. With small pages, a strategy that
 * forks would thus be charged for the size of the harness's own input. */
static void *alloc_in_huge_pages(size_t size)
{
    if (size < HUGE_PAGE / 4)
        return malloc(size);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    void *memory = aligned_alloc(HUGE_PAGE, size);
    if (memory)
        /* The memory is still usable if the kernel declines. */
        madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

/* The ring holds the grids of the set, followed by as many repeats of them as a batch needs. A
 * batch that starts at any of the grids is therefore one contiguous piece of memory. All the
 * instances of a trial share one ring. */
struct grid_ring {
    uint8_t *valid; /* the reference's verdict on each grid */
    uint8_t cells[];
};

static struct grid_ring *ring_new(const struct grid_set *set, int batch)
{
    size_t cells = (size_t)sudoku_cell_count(set->shape), length = set->count + (size_t)batch - 1;
    struct grid_ring *ring = alloc_in_huge_pages(sizeof *ring + length * (cells + 1));
    if (!ring)
        return NULL;
    ring->valid = ring->cells + length * cells;
    for (size_t i = 0; i < length; i++) {
        const uint8_t *grid = grid_set_cells(set) + i % set->count * cells;
        memcpy(ring->cells + i * cells, grid, cells);
        ring->valid[i] = grid_set_cells(set)[set->count * cells + i % set->count];
    }
    return ring;
}

static void close_instance(void *context)
{
    struct instance *instance = context;
    check_free(instance->check);
    work_free(instance->batch);
    repair_free(instance->repair);
    solve_free(instance->solve);
    sudoku_grid_free(&instance->grid);
    free(instance);
}

/* Makes the job of the case's workload. Returns NULL when memory runs out. */
static void *open_job(struct instance *instance)
{
    const struct trial_setup *setup = instance->setup;
    const int *values = setup->asked->values;
    const struct sudoku_shape shape = instance->set->shape;
    const struct repair_options repair = {
        .check = {.cancel = (enum cancel_policy)values[AXIS_CANCEL],
                  .grain_steps = grain_steps(setup)},
        .permits = values[AXIS_PERMITS]};
    const struct batch_options batch = {.kernel = (enum sudoku_kernel)values[AXIS_KERNEL],
                                        .grain_steps = grain_steps(setup)};
    const struct solve_options solve = {.solver = (enum sudoku_solver)values[AXIS_SOLVER],
                                        .limit = 1};
    switch (setup->asked->runner) {
    case RUNNER_CHECK:
        return instance->check = check_new(setup->team, shape, &repair.check);
    case RUNNER_BATCH:
        return instance->batch = batch_new(setup->team, shape, instance->count, &batch);
    case RUNNER_REPAIR:
        return instance->repair = repair_new(setup->team, shape, &repair);
    default:
        return instance->solve = solve_new(setup->team, shape, instance->count, &solve);
    }
}

/* Makes room for the instance's input, and returns whether there was any. */
static bool open_input(struct instance *instance, struct trial_setup *setup)
{
    if (instance->check || instance->repair)
        return sudoku_grid_blank(&instance->grid, instance->set->shape) == SUDOKU_OK;
    return setup->shared || (setup->shared = ring_new(instance->set, instance->count));
}

static int open_instance(struct trial_setup *setup, void **context)
{
    struct instance *instance = *context = malloc(sizeof *instance);
    if (!instance)
        return ENOMEM;
    *instance = (struct instance){
        .setup = setup, .set = setup->input, .count = setup->asked->values[AXIS_BATCH]};
    if (open_job(instance) && open_input(instance, setup))
        return 0;
    close_instance(instance);
    return ENOMEM;
}

static int compare_places(const void *place, const void *outlier)
{
    size_t a = *(const size_t *)place, b = ((const struct outlier *)outlier)->place;
    return (a > b) - (a < b);
}

static void load_grid(void *context, size_t run)
{
    struct instance *instance = context;
    const struct grid_set *set = instance->set;
    struct sudoku_grid *grid = &instance->grid;
    size_t cells = (size_t)sudoku_cell_count(set->shape), start = run % set->count * cells;
    memcpy(grid->cells, grid_set_cells(set) + start, cells);
    for (size_t cell = 0; cell < cells && set->outlier_count; cell++) {
        if (grid->cells[cell] != SUDOKU_OUT_OF_RANGE)
            continue;
        const struct outlier *outlier =
            bsearch(&(size_t){start + cell}, set->outliers, set->outlier_count, sizeof *outlier,
                    compare_places);
        grid->typed[cell] = outlier->value;
    }
    if (instance->repair)
        instance->repair->timeout = instance->setup->timeout;
}

static void load_from_ring(void *context, size_t run)
{
    struct instance *instance = context;
    const struct grid_ring *ring = instance->setup->shared;
    instance->first = run * (size_t)instance->count % instance->set->count;
    instance->cells =
        ring->cells + instance->first * (size_t)sudoku_cell_count(instance->set->shape);
    if (instance->solve)
        instance->solve->options.timeout = instance->setup->timeout;
}

static int run_check(void *context)
{
    struct instance *instance = context;
    return check_run(instance->check, &instance->grid);
}

static const char *verify_check(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    sample->metrics[CANCELLED_TASKS] = work_count_cancellations(&instance->check->work);
    return reference_judge_check(instance->check);
}

const struct runner check_runner = {
    .repeats = true,
    .reruns = true,
    .open = open_instance,
    .load = load_grid,
    .run = run_check,
    .verify = verify_check,
    .close = close_instance,
};

static int run_batch(void *context)
{
    const struct instance *instance = context;
    return batch_run(instance->batch, instance->cells, instance->count);
}

static const char *verify_batch(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    const struct grid_ring *ring = instance->setup->shared;
    size_t count = (size_t)instance->count;
    bool right = memcmp(instance->batch->valid, ring->valid + instance->first, count) == 0;
    /* A verdict that the next run fails to write will then be wrong. */
    memset(instance->batch->valid, -1, count);
    sample->metrics[CANCELLED_TASKS] = 0;
    return right ? NULL : "a verdict is wrong";
}

const struct runner batch_runner = {
    .repeats = true,
    .reruns = true,
    .open = open_instance,
    .load = load_from_ring,
    .run = run_batch,
    .verify = verify_batch,
    .close = close_instance,
};

static int run_repair(void *context)
{
    struct instance *instance = context;
    return repair_run(instance->repair, &instance->grid);
}

static const char *verify_repair(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    const struct repair *repair = instance->repair;
    sample->metrics[CANCELLED_TASKS] = work_count_cancellations(&repair->apply->work);
    sample->metrics[REPAIR_PLAN_NS] = repair->plan.minimal ? (double)repair->plan_ns : NAN;
    sample->metrics[REPAIR_APPLY_NS] = (double)repair->apply_ns;
    sample->outcome = repair->plan.minimal ? OUTCOME_OK : OUTCOME_TIMEOUT;
    return reference_judge_repair(repair, instance->set->most_changes);
}

const struct runner repair_runner = {
    .open = open_instance,
    .load = load_grid,
    .run = run_repair,
    .verify = verify_repair,
    .close = close_instance,
};

static int run_solve(void *context)
{
    const struct instance *instance = context;
    return solve_run(instance->solve, instance->cells, instance->count);
}

/* Tests the claim that a puzzle has no solution, which cannot be checked against the rules as a
 * solution can. A generated puzzle always has a solution. A user's puzzle is given to a different
 * solver. */
static bool has_solution(const struct instance *instance, const uint8_t *puzzle)
{
    if (instance->set->has_solutions)
        return true;
    struct solve_options other = instance->solve->options;
    other.solver = other.solver == SUDOKU_SOLVER_AUTO ? SUDOKU_SOLVER_DLX : SUDOKU_SOLVER_AUTO;
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    return solve_alone(instance->set->shape, puzzle, &other, solution).solutions > 0;
}

static const char *verify_solve(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    struct solve *solve = instance->solve;
    size_t cells = (size_t)sudoku_cell_count(solve->shape);
    const char *fault = NULL;
    sample->metrics[CANCELLED_TASKS] = work_count_cancellations(&solve->work);
    sample->metrics[SOLVE_GUESSES] = solve->options.solver == SUDOKU_SOLVER_SAT ? NAN : 0;
    sample->metrics[SOLVE_ALONE] = solve->answers->method == METHOD_CALLER;
    for (size_t i = 0; i < (size_t)instance->count && !fault; i++) {
        const struct answer *answer = &solve->answers[i];
        const uint8_t *puzzle = instance->cells + i * cells;
        uint8_t *solution = solve->solutions + i * cells;
        sample->metrics[SOLVE_GUESSES] += (double)answer->guesses;
        if (answer->status == SOLVE_TIMEOUT)
            sample->outcome = OUTCOME_TIMEOUT;
        else if (answer->status == SOLVE_SOLVED)
            fault = reference_judge_solution(solve->shape, puzzle, solution);
        else if (has_solution(instance, puzzle))
            fault = "a puzzle with a solution was called unsolvable";
        /* A solution that the next run fails to write will then be wrong. */
        *solution = SUDOKU_BLANK;
    }
    return fault;
}

const struct runner solve_runner = {
    .open = open_instance,
    .load = load_from_ring,
    .run = run_solve,
    .verify = verify_solve,
    .close = close_instance,
};
