/* Checks a request and picks the methods for it. */
#include "libsudoku/solve.h"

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

static enum sudoku_status learn_clauses(const struct sudoku_board *board, struct sudoku_run *run)
{
    struct sudoku_formula formula;
    enum sudoku_status status = SUDOKU_OK;
    if (!sudoku_formula_make(&formula, board, run))
        status = SUDOKU_NO_MEMORY;
    else if (sudoku_run_spend(run, 0))
        status = run->search.solver == SUDOKU_SOLVER_SAT ? sudoku_sat(board, &formula, run)
                                                         : sudoku_learn(board, &formula, run);
    sudoku_formula_free(&formula);
    return status;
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
static enum sudoku_status search_in_stages(struct sudoku_board *board, struct sudoku_run *run)
{
    uint64_t ceiling = run->allowance;
    bool sparse = is_sparse(board);
    if (sparse && refuted_by_matching(board, run))
        return SUDOKU_OK;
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
        return SUDOKU_OK;
    if (sudoku_board_surplus(board) == 0) {
        run->outcome.solutions = 0;
        sudoku_propagate(board, run);
        return SUDOKU_OK;
    }

    /* Clause learning counts from zero again. If it is stopped before it has caught up, keep the
     * earlier count. */
    uint64_t found = run->outcome.solutions;
    run->outcome.solutions = 0;
    enum sudoku_status status = learn_clauses(board, run);
    if (run->outcome.solutions < found)
        run->outcome.solutions = found;
    return status;
}

static bool may_learn(struct sudoku_shape shape, enum sudoku_solver solver)
{
    return solver == SUDOKU_SOLVER_SAT ||
           (solver == SUDOKU_SOLVER_AUTO && shape.size >= SMALLEST_WITH_LEARNING);
}

static enum sudoku_status search_board(struct sudoku_board *board, struct sudoku_run *run)
{
    enum sudoku_solver solver = run->search.solver;
    if (solver == SUDOKU_SOLVER_AUTO && !may_learn(board->shape, solver))
        sudoku_matching_deduce(board);
    if (board->contradiction)
        run->outcome.finished = true;
    else if (sudoku_board_surplus(board) == 0 || !may_learn(board->shape, solver))
        sudoku_propagate(board, run);
    else
        return solver == SUDOKU_SOLVER_SAT ? learn_clauses(board, run)
                                           : search_in_stages(board, run);
    return SUDOKU_OK;
}

static enum sudoku_status search_clues(struct sudoku_shape shape, const uint8_t *cells,
                                       struct sudoku_run *run)
{
    if (run->search.limit == 0 || !sudoku_is_valid(shape, cells, true)) {
        run->outcome.finished = true;
        return SUDOKU_OK;
    }
    if (run->search.solver == SUDOKU_SOLVER_BRUTE)
        return sudoku_brute(shape, cells, run);
    if (run->search.solver == SUDOKU_SOLVER_DLX)
        return sudoku_dlx(shape, cells, run);

    struct sudoku_board *board = sudoku_board_open(shape, cells, SUDOKU_LOCKED_CANDIDATES);
    enum sudoku_status status = board ? search_board(board, run) : SUDOKU_NO_MEMORY;
    sudoku_board_close(board);
    return status;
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
    enum sudoku_status status = supported ? search_clues(shape, cells, &run) : SUDOKU_UNSUPPORTED;
    *outcome = run.outcome;
    return status;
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
#ifdef HAVE_CADICAL
    const bool have_cadical = true;
#else
    const bool have_cadical = false;
#endif
    return solver != SUDOKU_SOLVER_SAT || have_cadical;
}

bool sudoku_search_races(struct sudoku_shape shape, const struct sudoku_search *search)
{
    uint64_t most = search->solver == SUDOKU_SOLVER_SAT ? MAX_SOLUTIONS_TO_RACE_FOR : 1;
    return may_learn(shape, search->solver) && !sudoku_nine_serves(shape, search->solver) &&
           search->limit <= most;
}
