/* The planner closes in from two sides. `kept` rises with each better grid, and `ceiling` falls
 * with each bound and each search that refutes it. The plan is minimal when they meet.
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

/* Aims at the ceiling, where the bounds prune hardest, and lowers it whenever that is refuted. */
static void descend(struct planner *planner, const struct method *method)
{
    while (sudoku_nearest_search(planner, method, planner->ceiling) == REFUTED)
        planner->ceiling--;
}

/* Searches with the clues held fixed whose three units are flawless. Errors that mask each other
 * are nearly always mended among the few squares that remain. A refutation here proves nothing. */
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

    if (narrowed && sudoku_nearest_board_settle(board, &planner->steps))
        for (int goal = planner->ceiling; goal > planner->kept; goal--)
            if (sudoku_nearest_search(planner, &sudoku_nearest_by_tally, goal) != REFUTED)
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
    /* In a puzzle, shares can meet all clues where digits cannot, so prices are of less use. */
    uint64_t tally_turns = is_mostly_blank(&planner->board) ? 12 : 1;
    sudoku_nearest_weave(planner);
    for (; start_turn(planner, turn); turn *= 2) {
        sudoku_nearest_polish(planner);
        if (start_turn(planner, 16 * turn))
            sudoku_nearest_relax(planner);
        if (start_turn(planner, 8 * turn))
            descend(planner, &sudoku_nearest_by_prices);
        if (start_turn(planner, 8 * turn))
            sudoku_nearest_sharpen(planner);
        if (start_turn(planner, tally_turns * turn))
            descend(planner, &sudoku_nearest_by_tally);
    }
}

static enum sudoku_status make_plan(struct planner *planner)
{
    /* Light damage ends here, before the relaxation's N^3 shares are paid for. */
    uint64_t turn = FIRST_TURN_PER_CELL * (uint64_t)planner->board.cells;
    planner->ceiling = sudoku_nearest_tally(&planner->board);
    if (start_turn(planner, turn))
        descend(planner, &sudoku_nearest_by_tally);
    if (start_turn(planner, turn))
        search_near_flaws(planner);
    if (planner->kept == planner->ceiling)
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
        .next_poll =
            1, /* after the first node, which settles light damage sooner than a weave could */
        .stop = stop,
    };
    if (!sudoku_nearest_board_open(&planner.board, shape, cells))
        return SUDOKU_NO_MEMORY;
    size_t count = (size_t)planner.board.cells;
    planner.branches = malloc(2 * count * sizeof *planner.branches);
    planner.blame = calloc(NEEDS_PER_CELL * count, sizeof *planner.blame);
    enum sudoku_status status =
        planner.branches && planner.blame ? make_plan(&planner) : SUDOKU_NO_MEMORY;
    if (status == SUDOKU_OK) {
        plan->changes = planner.board.cells - planner.kept;
        plan->minimal = planner.kept == planner.ceiling;
    }
    free(planner.blame);
    free(planner.branches);
    sudoku_nearest_board_close(&planner.board);
    return status;
}
