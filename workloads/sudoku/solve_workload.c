/* The rest of this file is the benchmark's workload for --workload=solve. */
#include <errno.h>
#include <stdlib.h>

#include "generator/puzzle.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/sudoku/grid_set.h"
#include "workloads/sudoku/reference.h"
#include "workloads/sweeps.h"

static const char *missing_solver(int solver)
{
    return sudoku_solver_available((enum sudoku_solver)solver)
               ? NULL
               : "CaDiCaL was not found; run `make setup`";
}

const struct axis solver_axis = {
    .option = "solver",
    .column = "solver",
    .help = "the solver that the solve workload uses (default auto)",
    .choices = solver_names,
    .fallback = SUDOKU_SOLVER_AUTO,
    .always_in_title = true,
    .missing = missing_solver,
};

/* These are the indexes of the workload's metrics in a sample. */
enum { CANCELLED, GUESSES, ALONE };
static const struct metric guesses_metric = {
    .column = "guesses", .in_runs = true, .in_summary = true, .counts_work = true};
static const struct metric alone_metric = {
    .column = "alone", .reduction = REDUCE_MEAN, .in_summary = true};

struct instance {
    struct solve *solve;
    const struct trial_setup *setup;
    const struct grid_ring *ring;
    size_t first;
};

static struct needs needs(const struct bench_case *asked)
{
    int puzzles = case_get(asked, &batch_axis);
    return (struct needs){.tasks = grid_case_tasks(asked, puzzles > 1 ? puzzles : MAX_THREADS),
                          .stack_size = SOLVER_STACK,
                          .ends_early = true,
                          .time_limits = puzzles};
}

static int open_instance(struct trial_setup *setup, void **context)
{
    const struct solve_options options = {
        .solver = (enum sudoku_solver)case_get(setup->asked, &solver_axis), .limit = 1};
    struct instance *instance = *context = calloc(1, sizeof *instance);
    if (instance && (instance->ring = grid_ring_of(setup)) &&
        (instance->solve =
             solve_new(setup->team, instance->ring->shape, instance->ring->batch, &options))) {
        instance->setup = setup;
        return 0;
    }
    free(instance);
    return ENOMEM;
}

static void load(void *context, size_t run)
{
    struct instance *instance = context;
    instance->first = grid_ring_first(instance->ring, run);
    instance->solve->options.timeout = instance->setup->timeout;
}

static int run(void *context)
{
    const struct instance *instance = context;
    return solve_run(instance->solve, grid_ring_cells(instance->ring, instance->first),
                     instance->ring->batch);
}

/* Tests the claim that a puzzle has no solution, which cannot be checked against the rules as a
 * solution can. A generated puzzle always has a solution. A user's puzzle is given to a different
 * solver. */
static bool has_solution(const struct instance *instance, const uint8_t *puzzle)
{
    if (case_has(instance->setup->asked, &difficulty_axis))
        return true;
    struct solve_options other = instance->solve->options;
    other.solver = other.solver == SUDOKU_SOLVER_AUTO ? SUDOKU_SOLVER_DLX : SUDOKU_SOLVER_AUTO;
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    return solve_alone(instance->ring->shape, puzzle, &other, solution).solutions > 0;
}

static const char *verify(void *context, struct sample *sample)
{
    const struct instance *instance = context;
    struct solve *solve = instance->solve;
    const char *fault = NULL;
    sample->metrics[CANCELLED] = work_count_cancellations(&solve->work);
    sample->metrics[GUESSES] = solve->options.solver == SUDOKU_SOLVER_SAT ? NAN : 0;
    sample->metrics[ALONE] = solve->answers->method == METHOD_CALLER;
    for (size_t i = 0; i < (size_t)instance->ring->batch && !fault; i++) {
        const struct answer *answer = &solve->answers[i];
        const uint8_t *puzzle = grid_ring_cells(instance->ring, instance->first + i);
        uint8_t *solution = solve->solutions + i * (size_t)sudoku_cell_count(solve->shape);
        sample->metrics[GUESSES] += (double)answer->guesses;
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

static void close_instance(void *context)
{
    struct instance *instance = context;
    solve_free(instance->solve);
    free(instance);
}

static struct phrase note(const struct summary *summary)
{
    double guesses = summary->of_runs[GUESSES], alone = summary->of_runs[ALONE];
    if (alone > 0)
        return phrase("%.0f guesses; %.0f%% of runs were too quick to use the workers", guesses,
                      100 * alone);
    return isfinite(guesses) ? phrase("%.0f guess%s", guesses, guesses == 1 ? "" : "es")
                             : (struct phrase){""};
}

const struct workload solve_workload = {
    .name = "solve",
    .axes = {&size_axis, &solver_axis, &difficulty_axis, &batch_axis},
    .metrics =
        {[CANCELLED] = &cancelled_metric, [GUESSES] = &guesses_metric, [ALONE] = &alone_metric},
    .options = &grid_options,
    .sweeps = solve_sweeps,
    .timeout = DEFAULT_SOLVE_SECONDS,
    .uneven = true,
    .add_cases = grid_add_search_cases,
    .needs = needs,
    .open = open_instance,
    .load = load,
    .run = run,
    .verify = verify,
    .close = close_instance,
    .note = note,
};
