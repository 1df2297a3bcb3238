#include "board.h"

#include <stdlib.h>
#include <string.h>

bool sudoku_nearest_board_open(struct board *board, struct sudoku_shape shape, const uint8_t *input)
{
    int n = shape.size;
    size_t count = (size_t)sudoku_cell_count(shape);
    /* Allocate the three arrays as one block, because repairing a few errors takes little longer
     * than a few allocations. */
    struct cell *cells = malloc(count * (sizeof(struct cell) + sizeof(struct cell *) +
                                         (size_t)n * sizeof(struct narrowing)));
    if (!cells)
        return false;
    struct cell **open = (struct cell **)(cells + count);
    uint64_t all_digits = UINT64_MAX >> (64 - n);
    for (int row = 0, index = 0; row < n; row++) {
        int first_box = 2 * n + row - row % shape.box_height;
        for (int column = 0; column < n; column++, index++) {
            int digit = input[index] - 1, box = first_box + column / shape.box_width;
            open[index] = &cells[index];
            cells[index].clue = digit >= 0 && digit < n ? digit_set(digit) : 0;
            cells[index].candidates = all_digits;
            cells[index].unit[SUDOKU_ROW] = (uint8_t)row;
            cells[index].unit[SUDOKU_COLUMN] = (uint8_t)(n + column);
            cells[index].unit[SUDOKU_BOX] = (uint8_t)box;
            cells[index].index = (uint16_t)index;
        }
    }
    *board = (struct board){
        .shape = shape,
        .cell_count = (int)count,
        .all_digits = all_digits,
        .cells = cells,
        .open = open,
        .trail = (struct narrowing *)(open + count),
        .open_count = (int)count,
    };
    return true;
}

void sudoku_nearest_board_close(struct board *board)
{
    free(board->cells);
}

/* Adds a cell's digit to its units, or takes it out again. */
static inline void toggle_placed(struct board *board, const struct cell *cell)
{
    uint64_t digit = cell->candidates;
    board->placed[cell->unit[0]] ^= digit;
    board->placed[cell->unit[1]] ^= digit;
    board->placed[cell->unit[2]] ^= digit;
}

void sudoku_nearest_board_undo(struct board *board, struct board_mark mark)
{
    while (board->open_count < mark.open_count)
        toggle_placed(board, board->open[board->open_count++]);
    while (board->trail_length > mark.trail_length) {
        struct narrowing last = board->trail[--board->trail_length];
        last.cell->candidates = last.before;
    }
    board->kept = mark.kept;
}

static bool place_naked_singles(struct board *board)
{
    for (int i = board->open_count - 1; i >= 0; i--) {
        struct cell *cell = board->open[i];
        board_narrow(board, cell, ~digits_around(cell, board->placed));
        if (cell->candidates & (cell->candidates - 1))
            continue;
        if (!cell->candidates) {
            board->failed_constraint = constraint_of_cell(board, cell);
            return false;
        }
        toggle_placed(board, cell);
        board->kept += cell->candidates == cell->clue;
        board->open[i] = board->open[--board->open_count];
        board->open[board->open_count] = cell;
    }
    return true;
}

/* Fills `hidden` with the digits that have one place left in each unit. Returns false if a unit has
 * no place left for some digit. */
static bool find_hidden_singles(struct board *board, uint64_t *hidden)
{
    int units = UNIT_KINDS * board->shape.size;
    struct occurrences seen[MAX_UNITS];
    memset(seen, 0, (size_t)units * sizeof *seen);
    for (int i = 0; i < board->open_count; i++) {
        const struct cell *cell = board->open[i];
        add_occurrences(&seen[cell->unit[0]], cell->candidates);
        add_occurrences(&seen[cell->unit[1]], cell->candidates);
        add_occurrences(&seen[cell->unit[2]], cell->candidates);
    }
    for (int unit = 0; unit < units; unit++) {
        uint64_t unplaceable = board->all_digits & ~(seen[unit].once | board->placed[unit]);
        if (unplaceable) {
            board->failed_constraint = constraint_of_unit(board, unit, lowest_digit(unplaceable));
            return false;
        }
        hidden[unit] = seen[unit].once & ~seen[unit].twice;
    }
    return true;
}

bool sudoku_nearest_board_deduce(struct board *board, uint64_t *steps)
{
    /* A fresh board has no singles, and looking for them would be a third of the time that it takes
     * to repair a few errors. */
    if (board->trail_length == 0)
        return true;
    for (;;) {
        int open_before = board->open_count;
        *steps += 8 * (uint64_t)open_before;
        if (!place_naked_singles(board))
            return false;
        if (board->open_count == 0)
            return true;
        if (board->open_count < open_before)
            continue;

        uint64_t hidden[MAX_UNITS];
        *steps += 12 * (uint64_t)(open_before + board->shape.size);
        if (!find_hidden_singles(board, hidden))
            return false;
        bool narrowed = false;
        for (int i = 0; i < board->open_count; i++) {
            struct cell *cell = board->open[i];
            uint64_t needed = cell->candidates & digits_around(cell, hidden);
            /* If two digits both need this cell, take one. The next round finds that the other has
             * no place. */
            if (needed)
                narrowed |= board_narrow(board, cell, digit_set(lowest_digit(needed)));
        }
        if (!narrowed)
            return true;
    }
}
