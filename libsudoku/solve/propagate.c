/* Depth-first search with deduction at every step. It guesses the first way of the constraint that
 * has the fewest, whether those are a cell's digits or a digit's places in a unit. Once everything
 * below a guess has been searched, that candidate is eliminated, which may itself lead to
 * deductions.
 *
 * The search stays with the constraint of its latest guess for as long as that has several ways. If
 * all those ways failed, the wrong guess may lie many levels back. Trying the same constraint again
 * at each level on the way up finds that guess without searching below the unrelated guesses in
 * between. This is the last-conflict rule of Lecoutre and others. */
#include "libsudoku/solve/methods.h"

enum { STEPS_PER_ELIMINATION = 40 };

void sudoku_propagate(struct sudoku_board *board, struct sudoku_run *run)
{
    int start = board->eliminated, depth = 0;
    uint64_t steps_per_scan = (uint64_t)sudoku_cell_count(board->shape);
    struct sudoku_constraint constraint =
        sudoku_board_most_constrained(board, sudoku_boxes_before_rows);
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
        uint64_t eliminations = (uint64_t)(board->eliminated - mark);
        if (!sudoku_run_spend(run, steps_per_scan + STEPS_PER_ELIMINATION * eliminations))
            break;

        if (consistent) {
            if (!sudoku_several_bits(sudoku_board_ways(board, constraint)))
                constraint = sudoku_board_most_constrained(board, sudoku_boxes_before_rows);
            int way = __builtin_ctzll(sudoku_board_ways(board, constraint));
            struct sudoku_candidate candidate = sudoku_board_candidate(board, constraint, way);
            mark = board->eliminated;
            board->guesses[depth++] = (struct sudoku_guess){candidate, mark};
            run->outcome.guesses++;
            sudoku_board_place(board, candidate);
        } else {
            struct sudoku_guess guess = board->guesses[--depth];
            mark = guess.mark;
            sudoku_board_undo(board, mark);
            sudoku_board_eliminate(board, guess.candidate);
        }
    }
    sudoku_board_undo(board, start);
}
