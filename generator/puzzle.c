/* A puzzle is dug out of a full grid. Its cells are visited in random order, and each is blanked if
 * the clues that remain still force its digit, so there is one solution at every step.
 *
 *      level    a digit counts as forced by    the finished puzzle is kept if
 *      easy     singles                        always; at most half of it is blank
 *      medium   cross-checks as well           singles alone do not solve it
 *      hard     a short search as well         singles and cross-checks do not solve it
 *
 * The search has a second pass to itself: once deduction cannot solve the puzzle, it frees few more
 * cells. Singles solve every 4x4 puzzle, so at that size the last column does not apply. */
#include "generator/puzzle.h"

#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "libsudoku/solve/methods.h"

const char *const difficulty_names[] = {"easy", "medium", "hard", NULL};

enum {
    /* The effort of one proof: so much for each cell of the grid. */
    STEPS_PER_CELL = 1000,
    /* Each such blank multiplies the search that the puzzle takes. Without a bound, large hard
     * puzzles would be beyond every solver. */
    MOST_SEARCHED_BLANKS = 32,
};

struct dig {
    struct sudoku_board *board;
    const uint8_t *solution;
    uint8_t *puzzle;
    int *order; /* the cells, as they are visited */
    int blanks_left, searched_blanks_left;
};

static struct sudoku_choice clue_at(const struct dig *dig, int cell)
{
    int n = dig->board->shape.size;
    return (struct sudoku_choice){(uint8_t)(cell / n), (uint8_t)(cell % n),
                                  (uint8_t)(dig->solution[cell] - 1)};
}

/* Whether a short search proves that the board has no solution without this choice. */
static bool search_forces(struct sudoku_board *board, struct sudoku_choice choice)
{
    uint8_t other_solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    struct sudoku_run run = {
        .search.limit = 1,
        .solution = other_solution,
        .allowance = STEPS_PER_CELL * (uint64_t)sudoku_cell_count(board->shape),
    };
    int mark = board->struck;
    sudoku_board_strike(board, choice);
    bool possible = sudoku_board_deduce(board);
    if (possible) {
        sudoku_propagate(board, &run);
        possible = run.outcome.solutions > 0 || !run.outcome.finished;
    }
    sudoku_board_undo(board, mark);
    return !possible;
}

/* Visits one cell, when the board holds all other clues. */
static void visit(struct dig *dig, int cell)
{
    struct sudoku_choice clue = clue_at(dig, cell);
    if (dig->blanks_left == 0)
        return;
    if (sudoku_several_bits(sudoku_board_digits(dig->board, clue.row, clue.column))) {
        if (dig->searched_blanks_left == 0 || !search_forces(dig->board, clue))
            return;
        dig->searched_blanks_left--;
    }
    dig->puzzle[cell] = SUDOKU_BLANK;
    dig->blanks_left--;
}

static void place_clues(struct dig *dig, int from, int to)
{
    for (int i = from; i < to; i++)
        if (dig->puzzle[dig->order[i]] != SUDOKU_BLANK)
            sudoku_board_place(dig->board, clue_at(dig, dig->order[i]));
    sudoku_board_deduce(dig->board);
}

/* Visits a range of the order, when the board holds all clues outside it. A board cannot drop one
 * clue, only go back to a mark. By halving the range, a clue is placed once for each level of the
 * recursion, and not once for every other cell. */
static void visit_range(struct dig *dig, int from, int to)
{
    if (to - from == 1) {
        visit(dig, dig->order[from]);
        return;
    }
    int middle = from + (to - from) / 2, mark = dig->board->struck;
    place_clues(dig, middle, to);
    visit_range(dig, from, middle);
    sudoku_board_undo(dig->board, mark);
    place_clues(dig, from, middle);
    visit_range(dig, middle, to);
    sudoku_board_undo(dig->board, mark);
}

/* Moves the cells that still hold clues to the front of the order, and returns their number. */
static int list_clues_first(struct dig *dig)
{
    int clues = 0;
    for (int i = 0; i < sudoku_cell_count(dig->board->shape); i++) {
        int cell = dig->order[i];
        if (dig->puzzle[cell] != SUDOKU_BLANK) {
            dig->order[i] = dig->order[clues];
            dig->order[clues++] = cell;
        }
    }
    return clues;
}

/* Whether the deductions of the level below solve the puzzle. */
static bool is_too_easy(struct dig *dig, enum difficulty level)
{
    struct sudoku_board *board = dig->board;
    if (level == DIFFICULTY_EASY || board->shape.size == SUDOKU_MIN_SIZE)
        return false;
    board->deduction = level == DIFFICULTY_MEDIUM ? SUDOKU_SINGLES : SUDOKU_CROSS_CHECKS;
    place_clues(dig, 0, sudoku_cell_count(board->shape));
    bool solved = sudoku_board_surplus(board) == 0;
    sudoku_board_undo(board, 0);
    return solved;
}

enum sudoku_status generate_puzzle(struct sudoku_shape shape, enum difficulty level,
                                   struct sudoku_random *random, uint8_t *puzzle, uint8_t *solution)
{
    if (shape.size > SUDOKU_MAX_SEARCH_SIZE)
        return SUDOKU_UNSUPPORTED;
    int count = sudoku_cell_count(shape);
    memset(puzzle, SUDOKU_BLANK, (size_t)count);
    struct dig dig = {
        .board = sudoku_board_open(shape, puzzle, SUDOKU_SINGLES),
        .solution = solution,
        .puzzle = puzzle,
        .order = calloc((size_t)count, sizeof *dig.order),
    };
    bool allocated = dig.board && dig.order;
    for (bool again = allocated; again; again = is_too_easy(&dig, level)) {
        generate_grid(shape, random, solution);
        memcpy(puzzle, solution, (size_t)count);
        sudoku_random_order(random, dig.order, count);
        dig.board->deduction = level == DIFFICULTY_EASY ? SUDOKU_SINGLES : SUDOKU_CROSS_CHECKS;
        dig.blanks_left = level == DIFFICULTY_EASY ? count / 2 : count;
        dig.searched_blanks_left = 0;
        visit_range(&dig, 0, count);
        if (level == DIFFICULTY_HARD) {
            dig.searched_blanks_left = MOST_SEARCHED_BLANKS;
            visit_range(&dig, 0, list_clues_first(&dig));
        }
    }
    free(dig.order);
    sudoku_board_close(dig.board);
    return allocated ? SUDOKU_OK : SUDOKU_NO_MEMORY;
}
