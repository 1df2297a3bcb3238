/* Depth-first search with deduction at every step. It guesses the first way of the tightest need,
 * be that a cell's digits or a digit's places in a unit. Once all below a guess has been searched,
 * that choice is struck out, which may itself lead to deductions, and a need is chosen afresh.
 *
 * The need of the latest guess comes first for as long as it is open. If all its ways failed, the
 * wrong guess may lie many levels back. Trying that need again at each level on the way up finds it
 * without searching below the unrelated guesses between (the last-conflict rule of Lecoutre and
 * others). */
#include "libsudoku/solve/methods.h"

enum { STEPS_PER_STRIKE = 40 };

void sudoku_propagate(struct sudoku_board *board, struct sudoku_run *run)
{
    int start = board->struck, depth = 0;
    uint64_t steps_per_scan = (uint64_t)sudoku_cell_count(board->shape);
    struct sudoku_need need = sudoku_board_tightest(board, sudoku_boxes_before_rows);
    for (int mark = start;;) {
        bool consistent = sudoku_board_deduce(board);
        if (consistent && sudoku_board_surplus(board) == 0) {
            if (sudoku_run_wants_grid(run))
                sudoku_board_write(board, run->solution);
            if (!sudoku_run_count(run))
                break;
            consistent = false;
        }
        if (!consistent && depth == 0) {
            run->outcome.finished = true;
            break;
        }
        uint64_t strikes = (uint64_t)(board->struck - mark);
        if (!sudoku_run_spend(run, steps_per_scan + STEPS_PER_STRIKE * strikes))
            break;

        if (consistent) {
            if (!sudoku_several_bits(sudoku_board_ways(board, need)))
                need = sudoku_board_tightest(board, sudoku_boxes_before_rows);
            int way = __builtin_ctzll(sudoku_board_ways(board, need));
            struct sudoku_choice choice = sudoku_board_choice(board, need, way);
            mark = board->struck;
            board->guesses[depth++] = (struct sudoku_guess){choice, mark};
            run->outcome.guesses++;
            sudoku_board_place(board, choice);
        } else {
            struct sudoku_guess guess = board->guesses[--depth];
            mark = guess.mark;
            sudoku_board_undo(board, mark);
            sudoku_board_strike(board, guess.choice);
        }
    }
    sudoku_board_undo(board, start);
}
