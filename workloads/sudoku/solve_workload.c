/* --workload=solve, as the benchmark measures it. */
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
    .help = "for solve (default auto)",
    .choices = solver_names,
    .fallback = SUDOKU_SOLVER_AUTO,
    .always_in_title = true,
    .missing = missing_solver,
};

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

static int open_instance(struct trial_setup *setup, void **instance)
{
    const struct solve_options options = {
        .solver = (enum sudoku_solver)case_get(setup->asked, &solver_axis), .limit = 1};
    struct instance *it = *instance = calloc(1, sizeof *it);
    if (it && (it->ring = grid_ring_of(setup)) &&
        (it->solve = solve_new(setup->team, it->ring->shape, it->ring->batch, &options))) {
        it->setup = setup;
        return 0;
    }
    free(it);
    return ENOMEM;
}

static void load(void *instance, size_t run)
{
    struct instance *it = instance;
    it->first = grid_ring_first(it->ring, run);
    it->solve->options.timeout = it->setup->timeout;
}

static int run(void *instance)
{
    const struct instance *it = instance;
    return solve_run(it->solve, grid_ring_cells(it->ring, it->first), it->ring->batch);
}

/* No rule confirms that there is no solution. A generated puzzle has one; for a user's, another
 * solver gets a try. */
static bool has_solution(const struct instance *it, const uint8_t *puzzle)
{
    if (case_has(it->setup->asked, &difficulty_axis))
        return true;
    struct solve_options other = it->solve->options;
    other.solver = other.solver == SUDOKU_SOLVER_AUTO ? SUDOKU_SOLVER_DLX : SUDOKU_SOLVER_AUTO;
    uint8_t solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    return solve_alone(it->ring->shape, puzzle, &other, solution).solutions > 0;
}

static const char *verify(void *instance, struct sample *sample)
{
    const struct instance *it = instance;
    struct solve *solve = it->solve;
    const char *fault = NULL;
    sample->metrics[CANCELLED] = work_count_cancellations(&solve->work);
    sample->metrics[GUESSES] = solve->options.solver == SUDOKU_SOLVER_SAT ? NAN : 0;
    sample->metrics[ALONE] = solve->answers->method == METHOD_CALLER;
    for (size_t i = 0; i < (size_t)it->ring->batch && !fault; i++) {
        const struct answer *answer = &solve->answers[i];
        const uint8_t *puzzle = grid_ring_cells(it->ring, it->first + i);
        uint8_t *solution = solve->solutions + i * (size_t)sudoku_cell_count(solve->shape);
        sample->metrics[GUESSES] += (double)answer->guesses;
        if (answer->status == SOLVE_TIMEOUT)
            sample->outcome = OUTCOME_TIMEOUT;
        else if (answer->status == SOLVE_SOLVED)
            fault = reference_judge_solution(solve->shape, puzzle, solution);
        else if (has_solution(it, puzzle))
            fault = "a puzzle with a solution was called unsolvable";
        *solution = SUDOKU_BLANK; /* so that the next run must write it */
    }
    return fault;
}

static void close_instance(void *instance)
{
    solve_free(((struct instance *)instance)->solve);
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
