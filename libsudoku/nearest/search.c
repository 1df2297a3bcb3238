/* Depth-first branch and bound. The two sides of a branch leave out no completion, and singles and
 * bounds discard only completions that miss the goal, so REFUTED is a proof. The path is kept on
 * the heap, because it can be thousands of branches long. */
#include "planner.h"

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

enum goal_result sudoku_nearest_search(struct planner *planner, const struct search_method *method,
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
