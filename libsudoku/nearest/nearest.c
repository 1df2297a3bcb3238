/* The planner narrows the gap between two counts of clues. `kept` rises with each better grid, and
 * `upper_bound` falls with each bound and each search that refutes it. The plan is minimal when
 * they meet.
 *
 * No one method suits every input, so they take turns, and the turns grow. Turns are counted in
 * steps, never timed, which makes the result the same on every run. */
#include "libsudoku/nearest.h"

#include <stdlib.h>

#include "planner.h"

enum { FIRST_TURN_PER_CELL = 1000 };

/* False if there is nothing left to do, or no effort left to do it with. */
static bool start_turn(struct planner *planner, uint64_t steps)
{
    planner->turn_end = planner->steps + steps;
    return !turn_is_over(planner);
}

/* Searches for a grid that meets the upper bound, since that goal prunes the most. Each refutation
 * lowers the bound by one. */
static void search_at_bound(struct planner *planner, const struct method *method)
{
    while (sudoku_nearest_search(planner, method, planner->upper_bound) == REFUTED)
        planner->upper_bound--;
}

/* Searches with every clue held fixed whose three units are valid. Errors that hide each other can
 * nearly always be repaired among the few squares that remain. A refutation here proves nothing. */
static void search_near_flaws(struct planner *planner)
{
    struct board *board = &planner->board;
    struct board_mark whole = board_mark(board);
    uint64_t lacking[MOST_UNITS];
    for (int unit = 0; unit < MOST_UNITS; unit++)
        lacking[unit] = board->all_digits;
    for (int cell = 0; cell < board->cells; cell++)
        for (int kind = 0; kind < KINDS; kind++)
            lacking[board->squares[cell].unit[kind]] &= ~board->squares[cell].clue;
    bool narrowed = false;
    for (int cell = 0; cell < board->cells; cell++)
        if (!digits_around(&board->squares[cell], lacking))
            narrowed |= board_narrow(board, &board->squares[cell], board->squares[cell].clue);

    if (narrowed && sudoku_nearest_board_deduce(board, &planner->steps))
        for (int goal = planner->upper_bound; goal > planner->kept; goal--)
            if (sudoku_nearest_search(planner, &sudoku_nearest_by_counting, goal) != REFUTED)
                break;
    sudoku_nearest_board_undo(board, whole);
}

static bool is_mostly_blank(const struct board *board)
{
    int blanks = 0;
    for (int cell = 0; cell < board->cells; cell++)
        blanks += !board->squares[cell].clue;
    return 2 * blanks > board->cells;
}

static void take_turns(struct planner *planner, uint64_t turn)
{
    /* In a puzzle, the relaxation can keep all clues even if no grid can, so it gets less time. */
    uint64_t counting_turns = is_mostly_blank(&planner->board) ? 12 : 1;
    sudoku_nearest_construct(planner);
    for (; start_turn(planner, turn); turn *= 2) {
        sudoku_nearest_local_search(planner);
        if (start_turn(planner, 16 * turn))
            sudoku_nearest_relax(planner);
        if (start_turn(planner, 8 * turn))
            search_at_bound(planner, &sudoku_nearest_by_prices);
        if (start_turn(planner, 8 * turn))
            sudoku_nearest_round_shares(planner);
        if (start_turn(planner, counting_turns * turn))
            search_at_bound(planner, &sudoku_nearest_by_counting);
    }
}

static enum sudoku_status make_plan(struct planner *planner)
{
    /* Light damage ends here, before the relaxation's N^3 shares are allocated. */
    uint64_t turn = FIRST_TURN_PER_CELL * (uint64_t)planner->board.cells;
    planner->upper_bound = sudoku_nearest_counting_bound(&planner->board);
    if (start_turn(planner, turn))
        search_at_bound(planner, &sudoku_nearest_by_counting);
    if (start_turn(planner, turn))
        search_near_flaws(planner);
    if (planner->kept == planner->upper_bound)
        return SUDOKU_OK;

    if (!sudoku_nearest_relax_open(planner))
        return SUDOKU_NO_MEMORY;
    take_turns(planner, turn);
    sudoku_nearest_relax_close(planner);
    return SUDOKU_OK;
}

enum sudoku_status sudoku_nearest(struct sudoku_shape shape, const uint8_t *cells, uint64_t effort,
                                  struct sudoku_stop stop, uint8_t *result,
                                  struct sudoku_plan *plan)
{
    if (shape.size > SUDOKU_MAX_SEARCH_SIZE)
        return SUDOKU_UNSUPPORTED;
    struct planner planner = {
        .best = result,
        .kept = -1,
        .effort = effort ? effort : UINT64_MAX,
        /* The first node always runs: it repairs light damage faster than constructing a grid. */
        .next_poll = 1,
        .stop = stop,
    };
    if (!sudoku_nearest_board_open(&planner.board, shape, cells))
        return SUDOKU_NO_MEMORY;
    size_t count = (size_t)planner.board.cells;
    planner.branches = malloc(2 * count * sizeof *planner.branches);
    planner.conflicts = calloc(NEEDS_PER_CELL * count, sizeof *planner.conflicts);
    enum sudoku_status status =
        planner.branches && planner.conflicts ? make_plan(&planner) : SUDOKU_NO_MEMORY;
    if (status == SUDOKU_OK) {
        plan->changes = planner.board.cells - planner.kept;
        plan->minimal = planner.kept == planner.upper_bound;
    }
    free(planner.conflicts);
    free(planner.branches);
    sudoku_nearest_board_close(&planner.board);
    return status;
}
