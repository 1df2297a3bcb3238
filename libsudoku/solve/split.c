/* Cuts a puzzle into subtrees, in rounds. A round replaces subtrees by their children, in place, so
 * the list stays in depth-first order. The children of a subtree are the ways of one constraint,
 * and each solution takes exactly one of those, so none is lost or shared.
 *
 * The cut makes the deductions of the solver that it serves, and branches where that would. So the
 * subtrees are parts of the tree that one thread would search, and many threads get no shortcut
 * that one thread lacks.
 *
 * Subtrees of equal depth can differ a thousandfold in size. So each has a weight, which grows with
 * what is left to decide in it, and a round divides only those of at least average weight. */
#include <stdlib.h>
#include <string.h>

#include "libsudoku/check.h"
#include "libsudoku/nine/nine.h"
#include "libsudoku/solve.h"
#include "libsudoku/solve/matching.h"

/* Limits the divisions, for each subtree that is asked for. Where most children are refuted at
 * once, a cut with no limit would do the whole search itself. */
enum { DIVISIONS_PER_SUBTREE = 4 };

struct list {
    uint8_t *grids;
    int *weights; /* A weight is 0 for a subtree that is not to be divided. */
    size_t count;
};

struct cut {
    struct sudoku_shape shape;
    size_t grid_size;
    /* Appends the children of a subtree, whose grid it may fill in further. Returns false if the
     * subtree must stay whole: it is solved, or has more children than there is `room` for. */
    bool (*divide)(struct cut *cut, uint8_t *grid, size_t room);
    struct sudoku_board *board; /* The board of the whole puzzle. Only divide_board uses it. */
    const uint8_t *kind_order;  /* How divide_board breaks ties between constraints. */
    struct list parents, children;
    size_t divisions_left;
    struct sudoku_stop stop;
};

/* Appends a subtree to the children, and returns the place where the caller must write its grid. */
static uint8_t *append(struct cut *cut, int weight)
{
    cut->children.weights[cut->children.count] = weight;
    return cut->children.grids + cut->children.count++ * cut->grid_size;
}

/* Returns the digits that none of the three units of `cell` holds. */
static uint64_t lacking(struct sudoku_shape shape, const uint8_t *grid, int cell)
{
    int n = shape.size, units[] = {cell / n, n + cell % n, 2 * n + sudoku_box_of(shape, cell)};
    uint64_t digits = sudoku_low_bits(n);
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++) {
        for (int i = 0; i < n; i++) {
            int held = grid[sudoku_unit_cell(shape, units[kind], i)];
            if (held != SUDOKU_BLANK)
                digits &= ~sudoku_bit(held - 1);
        }
    }
    return digits;
}

/* Follows plain backtracking to its next branch point, and lists what it would try there. */
static bool divide_in_reading_order(struct cut *cut, uint8_t *grid, size_t room)
{
    for (int cell = 0; cell < sudoku_cell_count(cut->shape); cell++) {
        if (grid[cell] != SUDOKU_BLANK)
            continue;
        uint64_t digits = lacking(cut->shape, grid, cell);
        size_t ways = (size_t)__builtin_popcountll(digits);
        if (ways > room)
            return false;
        for (; digits; digits &= digits - 1) {
            grid[cell] = (uint8_t)(1 + __builtin_ctzll(digits));
            if (ways > 1)
                memcpy(append(cut, 1), grid, cut->grid_size);
        }
        if (ways != 1)
            return true;
    }
    return false;
}

/* Appends what the 9x9 solver's deductions leave of a puzzle, unless they refute it. */
static void append_nine(struct cut *cut, const uint8_t *grid)
{
    uint8_t deduced[9 * 9];
    struct sudoku_nine_branch branch;
    memcpy(deduced, grid, sizeof deduced);
    if (sudoku_nine_deduce(deduced, &branch))
        memcpy(append(cut, branch.surplus), deduced, sizeof deduced);
}

static bool divide_nine(struct cut *cut, uint8_t *grid, size_t room)
{
    struct sudoku_nine_branch branch;
    if (!sudoku_nine_deduce(grid, &branch))
        return true;
    if (branch.surplus == 0 || (size_t)__builtin_popcount(branch.digits) > room)
        return false;
    for (unsigned digits = branch.digits; digits; digits &= digits - 1) {
        grid[branch.cell] = (uint8_t)(1 + __builtin_ctz(digits));
        append_nine(cut, grid);
    }
    return true;
}

static bool divide_board(struct cut *cut, uint8_t *grid, size_t room)
{
    struct sudoku_board *board = cut->board;
    int n = cut->shape.size, root = board->eliminated;
    for (struct sudoku_candidate at = {0}; at.row < n; at.row++) {
        for (at.column = 0; at.column < n; at.column++, grid++) {
            at.digit = (uint8_t)(*grid - 1);
            if (*grid && sudoku_several_bits(sudoku_board_digits(board, at.row, at.column)))
                sudoku_board_place(board, at);
        }
    }
    /* This finds no contradiction, since it found none when the subtree was listed. */
    sudoku_board_deduce(board);

    struct sudoku_constraint constraint = sudoku_board_most_constrained(board, cut->kind_order);
    uint64_t ways = sudoku_board_ways(board, constraint);
    bool fits = (size_t)__builtin_popcountll(ways) <= room;
    for (int mark = board->eliminated; fits && ways; ways &= ways - 1) {
        sudoku_board_place(board, sudoku_board_candidate(board, constraint, __builtin_ctzll(ways)));
        if (sudoku_board_deduce(board))
            sudoku_board_write(board, append(cut, sudoku_board_surplus(board)));
        sudoku_board_undo(board, mark);
    }
    sudoku_board_undo(board, root);
    return fits;
}

/* Returns the average weight of the subtrees that may still be divided, or 0 if there are none. */
static int average_weight(const struct list *list)
{
    int64_t total = 0, count = 0;
    for (size_t i = 0; i < list->count; i++) {
        total += list->weights[i];
        count += list->weights[i] > 0;
    }
    return count ? (int)(total / count) : 0;
}

/* Does one round, which replaces each subtree of at least `min_weight` by its children. */
static void divide_heavy(struct cut *cut, int min_weight, size_t most)
{
    struct list parents = cut->children;
    cut->children = (struct list){cut->parents.grids, cut->parents.weights, 0};
    cut->parents = parents;
    for (size_t i = 0; i < parents.count; i++) {
        uint8_t *grid = parents.grids + i * cut->grid_size;
        int weight = parents.weights[i];
        size_t room = most - cut->children.count - (parents.count - 1 - i);
        if (weight >= min_weight && cut->divisions_left > 0) {
            cut->divisions_left = sudoku_stop_requested(cut->stop) ? 0 : cut->divisions_left - 1;
            if (cut->divide(cut, grid, room))
                continue;
            weight = 0;
        }
        memcpy(append(cut, weight), grid, cut->grid_size);
    }
}

/* Sets the cut to follow a solver, and appends the whole puzzle unless that solver's first
 * deductions refute it. Returns false if memory runs out. */
static bool start_cut(struct cut *cut, enum sudoku_solver solver, const uint8_t *cells)
{
    if (solver == SUDOKU_SOLVER_BRUTE) {
        cut->divide = divide_in_reading_order;
        memcpy(append(cut, 1), cells, cut->grid_size);
        return true;
    }
    if (sudoku_nine_serves(cut->shape, solver)) {
        cut->divide = divide_nine;
        append_nine(cut, cells);
        return true;
    }
    /* Dancing Links in effect places singles, since it always takes the constraint with the fewest
     * ways. */
    bool dlx = solver == SUDOKU_SOLVER_DLX;
    cut->divide = divide_board;
    cut->kind_order = dlx ? sudoku_rows_before_boxes : sudoku_boxes_before_rows;
    cut->board =
        sudoku_board_open(cut->shape, cells, dlx ? SUDOKU_SINGLES : SUDOKU_LOCKED_CANDIDATES);
    if (!cut->board)
        return false;
    if (solver == SUDOKU_SOLVER_AUTO)
        sudoku_matching_deduce(cut->board);
    if (!cut->board->contradiction)
        sudoku_board_write(cut->board, append(cut, sudoku_board_surplus(cut->board)));
    return true;
}

static void divide_puzzle(struct cut *cut, size_t most)
{
    while (cut->children.count < most && cut->divisions_left > 0) {
        int min_weight = average_weight(&cut->children);
        if (min_weight == 0)
            break;
        divide_heavy(cut, min_weight, most);
    }
}

enum sudoku_status sudoku_split(struct sudoku_shape shape, const uint8_t *cells,
                                const struct sudoku_search *search, size_t most, uint8_t *subtrees,
                                size_t *count)
{
    *count = 0;
    if (shape.size > SUDOKU_MAX_SEARCH_SIZE)
        return SUDOKU_UNSUPPORTED;
    if (most == 0)
        return SUDOKU_BAD_INPUT;
    if (!sudoku_is_valid(shape, cells, true))
        return SUDOKU_OK;

    struct cut cut = {
        .shape = shape,
        .grid_size = (size_t)sudoku_cell_count(shape),
        .divisions_left = DIVISIONS_PER_SUBTREE * most,
        .stop = search->stop,
    };
    uint8_t *spare = calloc(most, cut.grid_size);
    int *weights = calloc(most, 2 * sizeof *weights);
    cut.children = (struct list){.grids = subtrees, .weights = weights};
    bool allocated = spare && weights && start_cut(&cut, search->solver, cells);
    if (allocated) {
        cut.parents = (struct list){.grids = spare, .weights = weights + most};
        divide_puzzle(&cut, most);
        *count = cut.children.count;
        memmove(subtrees, cut.children.grids, *count * cut.grid_size);
    }
    free(spare);
    free(weights);
    sudoku_board_close(cut.board);
    return allocated ? SUDOKU_OK : SUDOKU_NO_MEMORY;
}
