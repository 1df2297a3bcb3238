/* The planner narrows the gap between two counts of clues. `kept` rises with each better grid, and
 * `upper_bound` falls with each bound and each search that refutes it. The plan is minimal when
 * they meet.
 *
 * No one method suits every input, so they take turns, and the turns grow. Turns are counted in
 * steps, never timed, and all arithmetic is in integers, which makes the result the same on every
 * run and every machine. The methods are these:
 *
 *   1. A short search with a cheap bound repairs a few errors, mostly without branching
 *      (counting.c). If errors mask each other, a second search looks only near the flawed units.
 *   2. Otherwise a grid is constructed from the clues, trusting repeated clues less (construct.c),
 *      and improved (local_search.c). From here on there is always an answer.
 *   3. Many errors call for the linear relaxation, in which a cell may take fractions of several
 *      digits (prices.c). Its bound is usually exact, and a grid constructed from the fractions
 *      usually meets it. If not, the search branches.
 *   4. Where a proof is out of reach, the fractions are rounded gradually to whole digits. This
 *      gives the best grids for noise and for large puzzles. */
#include "libsudoku/nearest.h"

#include <stdlib.h>

#include "planner.h"

enum { FIRST_TURN_PER_CELL = 1000 };

/* Applies singles and the method's bound until neither removes any more candidates. Returns false
 * if the board cannot meet the goal. */
static bool deduce(struct planner *planner, const struct search_method *method, int goal)
{
    struct board *board = &planner->board;
    enum pruning pruning = NARROWED;
    while (pruning == NARROWED) {
        if (!sudoku_nearest_board_deduce(board, &planner->steps)) {
            planner->conflicts[board->failed_constraint]++;
            return false;
        }
        if (board->open_count == 0)
            return board->kept >= goal;
        pruning = method->prune(planner, goal);
    }
    return pruning == UNDECIDED;
}

static void save_as_best(struct planner *planner)
{
    const struct cell *cells = planner->board.cells;
    uint8_t *best = planner->best;
    for (int index = planner->board.cell_count - 1; index >= 0; index--)
        best[index] = (uint8_t)(1 + lowest_digit(cells[index].candidates));
    planner->kept = planner->board.kept;
}

/* How a search for a goal ended: with a grid, with a proof that there is none, or with its turn
 * over. */
enum goal_result { FOUND, REFUTED, UNFINISHED };

/* Looks for a completion of the board that keeps at least `goal` clues, and makes it the best grid.
 * `goal` must be above `kept`. After FOUND the board holds that grid, and otherwise it is
 * unchanged.
 *
 * The method is depth-first branch and bound. The two sides of a branch leave out no completion,
 * and singles and bounds discard only completions that miss the goal, so REFUTED is a proof. The
 * path is kept on the heap, because it can be thousands of branches long. */
static enum goal_result search_for_goal(struct planner *planner, const struct search_method *method,
                                        int goal)
{
    struct board *board = &planner->board;
    struct board_mark start = board_mark(board);
    enum goal_result result = UNFINISHED;
    for (int depth = 0; result == UNFINISHED && !turn_is_over(planner);) {
        if (deduce(planner, method, goal)) {
            if (board->open_count == 0) {
                save_as_best(planner);
                return FOUND;
            }
            struct branch branch = method->choose(planner, goal);
            branch.mark = board_mark(board);
            planner->branches[depth++] = branch;
            board_narrow(board, branch.cell, branch.digits);
        } else if (depth > 0) {
            struct branch branch = planner->branches[--depth];
            sudoku_nearest_board_undo(board, branch.mark);
            board_narrow(board, branch.cell, ~branch.digits);
        } else {
            result = REFUTED;
        }
    }
    sudoku_nearest_board_undo(board, start);
    return result;
}

/* Gives the next method a turn of so many steps. Returns false if there is nothing left to do, or
 * no effort left to do it with. */
static bool start_turn(struct planner *planner, uint64_t steps)
{
    planner->turn_end = planner->steps + steps;
    return !turn_is_over(planner);
}

/* Searches for a grid that meets the upper bound, since that goal prunes the most. Each refutation
 * lowers the bound by one. */
static void search_at_bound(struct planner *planner, const struct search_method *method)
{
    while (search_for_goal(planner, method, planner->upper_bound) == REFUTED)
        planner->upper_bound--;
}

/* Searches only near the errors, by fixing every clue whose three units are all valid. Errors that
 * hide each other can nearly always be repaired among the few cells that remain. A failure here
 * proves nothing, so it does not lower the upper bound. */
static void search_near_flaws(struct planner *planner)
{
    struct board *board = &planner->board;
    struct board_mark whole = board_mark(board);
    uint64_t lacking[MAX_UNITS];
    for (int unit = 0; unit < MAX_UNITS; unit++)
        lacking[unit] = board->all_digits;
    for (int index = 0; index < board->cell_count; index++)
        for (int kind = 0; kind < UNIT_KINDS; kind++)
            lacking[board->cells[index].unit[kind]] &= ~board->cells[index].clue;
    bool narrowed = false;
    for (int index = 0; index < board->cell_count; index++)
        if (!digits_around(&board->cells[index], lacking))
            narrowed |= board_narrow(board, &board->cells[index], board->cells[index].clue);

    if (narrowed && sudoku_nearest_board_deduce(board, &planner->steps))
        for (int goal = planner->upper_bound; goal > planner->kept; goal--)
            if (search_for_goal(planner, &sudoku_nearest_by_counting, goal) != REFUTED)
                break;
    sudoku_nearest_board_undo(board, whole);
}

static bool is_mostly_blank(const struct board *board)
{
    int blanks = 0;
    for (int index = 0; index < board->cell_count; index++)
        blanks += !board->cells[index].clue;
    return 2 * blanks > board->cell_count;
}

static void take_turns(struct planner *planner, uint64_t turn)
{
    /* In a puzzle, the relaxation can keep all the clues even if no grid can. So the counting bound
     * gets a larger part of the time. */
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
    /* A grid with few errors is repaired by these first searches, before the relaxation's N^3
     * shares are allocated. */
    uint64_t turn = FIRST_TURN_PER_CELL * (uint64_t)planner->board.cell_count;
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
        /* Let the first node run even after a stop request, since it repairs a few errors faster
         * than a grid could be constructed. */
        .next_poll = 1,
        .stop = stop,
    };
    if (!sudoku_nearest_board_open(&planner.board, shape, cells))
        return SUDOKU_NO_MEMORY;
    size_t count = (size_t)planner.board.cell_count;
    planner.branches = malloc(2 * count * sizeof *planner.branches);
    planner.conflicts = calloc(CONSTRAINTS_PER_CELL * count, sizeof *planner.conflicts);
    enum sudoku_status status =
        planner.branches && planner.conflicts ? make_plan(&planner) : SUDOKU_NO_MEMORY;
    if (status == SUDOKU_OK) {
        plan->changes = planner.board.cell_count - planner.kept;
        plan->minimal = planner.kept == planner.upper_bound;
    }
    free(planner.conflicts);
    free(planner.branches);
    sudoku_nearest_board_close(&planner.board);
    return status;
}
