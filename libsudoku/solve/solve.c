/* Checks a request and picks the methods for it. */
#include "libsudoku/solve.h"

#include <stdlib.h>

#include "libsudoku/check.h"
#include "libsudoku/nine/nine.h"
#include "libsudoku/solve/matching.h"
#include "libsudoku/solve/methods.h"

enum {
    /* The effort that a brief search may spend in all. */
    BRIEF_STEPS = 100000,
    /* The effort of the first stage of `auto`, for each candidate of an empty grid. Local search
     * gets SWAP_STEPS for each solution that is wanted. */
    SHORT_SEARCH_STEPS = 30,
    SWAP_STEPS = 500,
    SMALLEST_WITH_LEARNING = 9,
    /* Up to this limit, encoding many subtrees costs CaDiCaL more than finding the solutions. */
    MAX_SOLUTIONS_TO_RACE_FOR = 64,
};

typedef void learning_method(const struct sudoku_board *board, const struct sudoku_formula *formula,
                             struct sudoku_run *run);

#ifdef HAVE_CADICAL
static learning_method *const cadical = sudoku_sat;
#else
static learning_method *const cadical = NULL;
#endif

static void learn_clauses(learning_method *method, const struct sudoku_board *board,
                          struct sudoku_run *run)
{
    struct sudoku_formula formula;
    if (sudoku_formula_make(&formula, board, run))
        method(board, &formula, run);
}

/* Sets the allowance for one stage of `auto`, in steps for each candidate of an empty grid. */
static void set_stage_allowance(struct sudoku_run *run, struct sudoku_shape shape, int steps,
                                uint64_t ceiling)
{
    uint64_t allowance =
        run->spent + (uint64_t)steps * (uint64_t)(shape.size * shape.size * shape.size);
    run->allowance = allowance < ceiling ? allowance : ceiling;
}

/* Returns whether a cell has so many digits left, on average, that solutions are likely to
 * abound. */
static bool is_sparse(const struct sudoku_board *board)
{
    return sudoku_board_surplus(board) > sudoku_cell_count(board->shape) * board->shape.size / 5;
}

static bool refuted_by_matching(struct sudoku_board *board, struct sudoku_run *run)
{
    return run->outcome.finished = !sudoku_matching_deduce(board);
}

/* Searches as `auto` does from 9x9 up. Clause learning is slow to start, so a method that starts at
 * once gets a short try first. On a well-filled grid that try often ends sooner than matching
 * would, so there matching comes after it. */
static void search_in_stages(struct sudoku_board *board, struct sudoku_run *run)
{
    uint64_t ceiling = run->allowance;
    bool sparse = is_sparse(board);
    if (sparse && refuted_by_matching(board, run))
        return;
    if (run->search.limit <= SUDOKU_MAX_SWAP_SOLUTIONS && sparse) {
        set_stage_allowance(run, board->shape, SWAP_STEPS * (int)run->search.limit, ceiling);
        sudoku_swap(board, run);
    } else {
        set_stage_allowance(run, board->shape, SHORT_SEARCH_STEPS, ceiling);
        sudoku_propagate(board, run);
    }
    run->allowance = ceiling;
    if (run->outcome.finished || (!sparse && refuted_by_matching(board, run)) ||
        !sudoku_run_spend(run, 0))
        return;
    if (sudoku_board_surplus(board) == 0) {
        run->outcome.solutions = 0;
        sudoku_propagate(board, run);
        return;
    }

    /* Clause learning counts from zero again. If it is stopped before it has caught up, keep the
     * earlier count. */
    uint64_t found = run->outcome.solutions;
    run->outcome.solutions = 0;
    learn_clauses(sudoku_learn, board, run);
    if (run->outcome.solutions < found)
        run->outcome.solutions = found;
}

static bool may_learn(struct sudoku_shape shape, enum sudoku_solver solver)
{
    return solver == SUDOKU_SOLVER_SAT ||
           (solver == SUDOKU_SOLVER_AUTO && shape.size >= SMALLEST_WITH_LEARNING);
}

static void search_board(struct sudoku_board *board, struct sudoku_run *run)
{
    enum sudoku_solver solver = run->search.solver;
    if (solver == SUDOKU_SOLVER_AUTO && !may_learn(board->shape, solver))
        sudoku_matching_deduce(board);
    if (board->contradiction)
        run->outcome.finished = true;
    else if (sudoku_board_surplus(board) == 0 || !may_learn(board->shape, solver))
        sudoku_propagate(board, run);
    else if (solver == SUDOKU_SOLVER_SAT)
        learn_clauses(cadical, board, run);
    else
        search_in_stages(board, run);
}

static void search_clues(struct sudoku_shape shape, const uint8_t *cells, struct sudoku_run *run)
{
    if (run->search.limit == 0 || !sudoku_is_valid(shape, cells, true)) {
        run->outcome.finished = true;
    } else if (run->search.solver == SUDOKU_SOLVER_BRUTE) {
        sudoku_brute(shape, cells, run);
    } else if (run->search.solver == SUDOKU_SOLVER_DLX) {
        sudoku_dlx(shape, cells, run);
    } else {
        struct sudoku_board *board = sudoku_board_open(shape, cells, SUDOKU_LOCKED_CANDIDATES);
        run->out_of_memory = !board;
        if (board)
            search_board(board, run);
        sudoku_board_close(board);
    }
}

static enum sudoku_status solve_any_size(struct sudoku_shape shape, const uint8_t *cells,
                                         const struct sudoku_search *search, uint8_t *solution,
                                         struct sudoku_outcome *outcome)
{
    struct sudoku_run run = {
        .search = *search,
        .solution = solution,
        .allowance = search->brief ? BRIEF_STEPS : UINT64_MAX,
    };
    bool supported =
        shape.size <= SUDOKU_MAX_SEARCH_SIZE && sudoku_solver_available(search->solver);
    if (supported)
        search_clues(shape, cells, &run);
    for (int i = 0; i < run.array_count; i++)
        free(run.arrays[i]);
    *outcome = run.outcome;
    return !supported ? SUDOKU_UNSUPPORTED : run.out_of_memory ? SUDOKU_NO_MEMORY : SUDOKU_OK;
}

enum sudoku_status sudoku_solve(struct sudoku_shape shape, const uint8_t *cells,
                                const struct sudoku_search *search, uint8_t *solution,
                                struct sudoku_outcome *outcome)
{
    if (!sudoku_nine_serves(shape, search->solver))
        return solve_any_size(shape, cells, search, solution, outcome);
    struct sudoku_nine_solver nine = {
        .kernel = SUDOKU_KERNEL_VECTOR,
        .stall_guesses = SUDOKU_NINE_STALL_GUESSES,
        .fallback = solve_any_size,
    };
    return sudoku_nine_solve(nine, cells, search, solution, outcome);
}

bool sudoku_solver_available(enum sudoku_solver solver)
{
    return solver != SUDOKU_SOLVER_SAT || cadical != NULL;
}

bool sudoku_search_races(struct sudoku_shape shape, const struct sudoku_search *search)
{
    uint64_t most = search->solver == SUDOKU_SOLVER_SAT ? MAX_SOLUTIONS_TO_RACE_FOR : 1;
    return may_learn(shape, search->solver) && !sudoku_nine_serves(shape, search->solver) &&
           search->limit <= most;
}
