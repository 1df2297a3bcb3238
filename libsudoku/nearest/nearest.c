/* The planner closes in from two sides. `kept` rises with each better grid, and `ceiling` falls
 * with each bound and each search that refutes it. The plan is minimal when they meet.
 *
 * No one method suits every input, so they take turns, and the turns grow. Turns are counted in
 * steps, never timed, which makes the result the same on every run. */
#include "libsudoku/nearest.h"

#include <stdlib.h>

#include "planner.h"

enum { FIRST_TURN_PER_CELL = 1000, PRICED_TURNS = 4 };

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

static void take_turns(struct planner *planner, uint64_t turn)
{
    sudoku_nearest_weave(planner);
    while (start_turn(planner, turn * PRICED_TURNS * 4)) {
        sudoku_nearest_relax(planner);
        if (start_turn(planner, turn * PRICED_TURNS))
            sudoku_nearest_weave(planner);
        descend(planner, &sudoku_nearest_by_prices);
        if (start_turn(planner, turn))
            descend(planner, &sudoku_nearest_by_tally);
        turn *= 2;
    }
}

static enum sudoku_status make_plan(struct planner *planner)
{
    uint64_t turn = FIRST_TURN_PER_CELL * (uint64_t)planner->board.cells;
    planner->ceiling = sudoku_nearest_tally(&planner->board);
    if (start_turn(planner, turn))
        descend(planner, &sudoku_nearest_by_tally);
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
        .best = result, .kept = -1, .effort = effort ? effort : UINT64_MAX, .stop = stop};
    if (!sudoku_nearest_board_open(&planner.board, shape, cells))
        return SUDOKU_NO_MEMORY;
    planner.branches = malloc(2 * (size_t)planner.board.cells * sizeof *planner.branches);
    enum sudoku_status status = planner.branches ? make_plan(&planner) : SUDOKU_NO_MEMORY;
    if (status == SUDOKU_OK) {
        plan->changes = planner.board.cells - planner.kept;
        plan->minimal = planner.kept == planner.ceiling;
    }
    free(planner.branches);
    sudoku_nearest_board_close(&planner.board);
    return status;
}
