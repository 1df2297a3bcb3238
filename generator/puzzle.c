/* Makes a puzzle by removing clues from a full grid. The cells are visited in random order, and
 * each is blanked if the clues that remain still force its digit, so there is one solution at every
 * step.
 *
 *      level    a digit counts as forced by    the finished puzzle is kept if
 *      easy     singles                        always; at most half of it is blank
 *      medium   locked candidates as well      singles alone do not solve it
 *      hard     a short search as well         those two deductions do not solve it
 *
 * The search is used only in a second pass over the remaining clues, because deduction can show few
 * more clues to be needless once it can no longer solve the puzzle. Singles solve every 4x4 puzzle,
 * so at that size the last column does not apply. */
#include "generator/puzzle.h"

#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "libsudoku/solve/methods.h"

const char *const difficulty_names[] = {"easy", "medium", "hard", NULL};

enum {
    /* The effort allowed for proving that one clue is needless, for each cell of the grid. */
    STEPS_PER_CELL = 1000,
    /* The most clues that are removed on the strength of a search. Each one multiplies the search
     * that solving the puzzle takes, so without a bound, large hard puzzles would be beyond every
     * solver. */
    MAX_SEARCHED_BLANKS = 32,
};

struct puzzle_maker {
    struct sudoku_board *board;
    const uint8_t *solution;
    uint8_t *puzzle;
    int *order; /* The cells, in the order in which they are visited. */
    int blanks_left, searched_blanks_left;
};

static struct sudoku_candidate clue_at(const struct puzzle_maker *maker, int cell)
{
    int n = maker->board->shape.size;
    return (struct sudoku_candidate){(uint8_t)(cell / n), (uint8_t)(cell % n),
                                     (uint8_t)(maker->solution[cell] - 1)};
}

/* Returns whether a short search proves that every solution of the board uses this candidate. */
static bool search_forces(struct sudoku_board *board, struct sudoku_candidate candidate)
{
    uint8_t other_solution[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    struct sudoku_run run = {
        .search.limit = 1,
        .solution = other_solution,
        .allowance = STEPS_PER_CELL * (uint64_t)sudoku_cell_count(board->shape),
    };
    int mark = board->eliminated;
    sudoku_board_eliminate(board, candidate);
    bool possible = sudoku_board_deduce(board);
    if (possible) {
        sudoku_propagate(board, &run);
        possible = run.outcome.solutions > 0 || !run.outcome.finished;
    }
    sudoku_board_undo(board, mark);
    return !possible;
}

/* Blanks a cell if the other clues force its digit. The board must hold all those other clues. */
static void blank_if_forced(struct puzzle_maker *maker, int cell)
{
    struct sudoku_candidate clue = clue_at(maker, cell);
    if (maker->blanks_left == 0)
        return;
    if (sudoku_several_bits(sudoku_board_digits(maker->board, clue.row, clue.column))) {
        if (maker->searched_blanks_left == 0 || !search_forces(maker->board, clue))
            return;
        maker->searched_blanks_left--;
    }
    maker->puzzle[cell] = SUDOKU_BLANK;
    maker->blanks_left--;
}

static void place_clues(struct puzzle_maker *maker, int from, int to)
{
    for (int i = from; i < to; i++)
        if (maker->puzzle[maker->order[i]] != SUDOKU_BLANK)
            sudoku_board_place(maker->board, clue_at(maker, maker->order[i]));
    sudoku_board_deduce(maker->board);
}

/* Tries to blank each of the cells order[from] to order[to - 1]. The board must hold all the clues
 * outside that range. A board cannot drop a single clue; it can only go back to a mark. Halving the
 * range means that a clue is placed once for each level of the recursion, instead of once for every
 * other cell. */
static void visit_range(struct puzzle_maker *maker, int from, int to)
{
    if (to - from == 1) {
        blank_if_forced(maker, maker->order[from]);
        return;
    }
    int middle = from + (to - from) / 2, mark = maker->board->eliminated;
    place_clues(maker, middle, to);
    visit_range(maker, from, middle);
    sudoku_board_undo(maker->board, mark);
    place_clues(maker, from, middle);
    visit_range(maker, middle, to);
    sudoku_board_undo(maker->board, mark);
}

/* Moves the cells that still hold clues to the front of the order, and returns their number. */
static int list_clues_first(struct puzzle_maker *maker)
{
    int clues = 0;
    for (int i = 0; i < sudoku_cell_count(maker->board->shape); i++) {
        int cell = maker->order[i];
        if (maker->puzzle[cell] != SUDOKU_BLANK) {
            maker->order[i] = maker->order[clues];
            maker->order[clues++] = cell;
        }
    }
    return clues;
}

/* Returns whether the deductions of the next easier level solve the puzzle. */
static bool is_too_easy(struct puzzle_maker *maker, enum difficulty level)
{
    struct sudoku_board *board = maker->board;
    if (level == DIFFICULTY_EASY || board->shape.size == SUDOKU_MIN_SIZE)
        return false;
    board->deduction = level == DIFFICULTY_MEDIUM ? SUDOKU_SINGLES : SUDOKU_LOCKED_CANDIDATES;
    place_clues(maker, 0, sudoku_cell_count(board->shape));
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
    struct puzzle_maker maker = {
        .board = sudoku_board_open(shape, puzzle, SUDOKU_SINGLES),
        .solution = solution,
        .puzzle = puzzle,
        .order = calloc((size_t)count, sizeof *maker.order),
    };
    bool allocated = maker.board && maker.order;
    for (bool again = allocated; again; again = is_too_easy(&maker, level)) {
        generate_grid(shape, random, solution);
        memcpy(puzzle, solution, (size_t)count);
        sudoku_random_order(random, maker.order, count);
        maker.board->deduction =
            level == DIFFICULTY_EASY ? SUDOKU_SINGLES : SUDOKU_LOCKED_CANDIDATES;
        maker.blanks_left = level == DIFFICULTY_EASY ? count / 2 : count;
        maker.searched_blanks_left = 0;
        visit_range(&maker, 0, count);
        if (level == DIFFICULTY_HARD) {
            maker.searched_blanks_left = MAX_SEARCHED_BLANKS;
            visit_range(&maker, 0, list_clues_first(&maker));
        }
    }
    free(maker.order);
    sudoku_board_close(maker.board);
    return allocated ? SUDOKU_OK : SUDOKU_NO_MEMORY;
}
