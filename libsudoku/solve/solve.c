/* Checks a request and picks the methods for it. */
#include "libsudoku/solve.h"

#include "libsudoku/check.h"
#include "libsudoku/solve/methods.h"

enum {
    BRIEF_STEPS = 100000,
    LARGEST_WITHOUT_LEARNING = 9,
    /* Up to this limit, encoding many subtrees costs CaDiCaL more than finding the solutions. */
    MOST_SOLUTIONS_TO_RACE_FOR = 64,
};

static enum sudoku_status search_board(struct sudoku_board *board, struct sudoku_run *run)
{
    if (board->contradiction) {
        run->outcome.finished = true;
        return SUDOKU_OK;
    }
    if (run->search.solver == SUDOKU_SOLVER_SAT && sudoku_board_surplus(board) > 0)
        return sudoku_sat(board, run);
    sudoku_propagate(board, run);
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

    struct sudoku_board *board = sudoku_board_open(shape, cells, SUDOKU_CROSS_CHECKS);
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
    return solve_any_size(shape, cells, search, solution, outcome);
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
    if (search->solver == SUDOKU_SOLVER_SAT)
        return search->limit <= MOST_SOLUTIONS_TO_RACE_FOR;
    return search->solver == SUDOKU_SOLVER_AUTO && shape.size > LARGEST_WITHOUT_LEARNING &&
           search->limit == 1;
}
