/* Depth-first branch and bound. The two sides of a branch leave out no completion, and singles and
 * bounds discard only completions that miss the goal, so REFUTED is a proof. The path is kept on
 * the heap, because it can be thousands of branches long. */
#include "planner.h"

/* Applies singles and the method's bound until neither has more to say. False at a dead end. */
static bool deduce(struct planner *planner, const struct method *method, int goal)
{
    struct board *board = &planner->board;
    enum pruning pruning = NARROWED;
    while (pruning == NARROWED) {
        if (!sudoku_nearest_board_deduce(board, &planner->steps)) {
            planner->conflicts[board->dead_end]++;
            return false;
        }
        if (board->open_count == 0)
            return board->kept >= goal;
        pruning = method->prune(planner, goal);
    }
    return pruning == UNDECIDED;
}

static void record(struct planner *planner)
{
    const struct square *squares = planner->board.squares;
    uint8_t *best = planner->best;
    for (int cell = planner->board.cells - 1; cell >= 0; cell--)
        best[cell] = (uint8_t)(1 + lowest_digit(squares[cell].options));
    planner->kept = planner->board.kept;
}

enum outcome sudoku_nearest_search(struct planner *planner, const struct method *method, int goal)
{
    struct board *board = &planner->board;
    struct board_mark start = board_mark(board);
    enum outcome outcome = UNFINISHED;
    for (int depth = 0; outcome == UNFINISHED && !turn_is_over(planner);) {
        if (deduce(planner, method, goal)) {
            if (board->open_count == 0) {
                record(planner);
                return FOUND;
            }
            struct branch branch = method->choose(planner, goal);
            branch.mark = board_mark(board);
            planner->branches[depth++] = branch;
            board_narrow(board, branch.square, branch.digits);
        } else if (depth > 0) {
            struct branch branch = planner->branches[--depth];
            sudoku_nearest_board_undo(board, branch.mark);
            board_narrow(board, branch.square, ~branch.digits);
        } else {
            outcome = REFUTED;
        }
    }
    sudoku_nearest_board_undo(board, start);
    return outcome;
}
