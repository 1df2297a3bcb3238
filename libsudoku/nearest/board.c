#include "board.h"

#include <stdlib.h>
#include <string.h>

bool sudoku_nearest_board_open(struct board *board, struct sudoku_shape shape, const uint8_t *cells)
{
    int n = shape.size;
    size_t count = (size_t)sudoku_cell_count(shape);
    /* One block, because a light repair takes little longer than a few allocations. */
    struct square *squares = malloc(count * (sizeof(struct square) + sizeof(struct square *) +
                                             (size_t)n * sizeof(struct narrowing)));
    if (!squares)
        return false;
    struct square **open = (struct square **)(squares + count);
    uint64_t all_digits = UINT64_MAX >> (64 - n);
    for (int row = 0, cell = 0; row < n; row++) {
        int first_box = 2 * n + row - row % shape.box_height;
        for (int column = 0; column < n; column++, cell++) {
            int digit = cells[cell] - 1, box = first_box + column / shape.box_width;
            open[cell] = &squares[cell];
            squares[cell].clue = digit >= 0 && digit < n ? digit_set(digit) : 0;
            squares[cell].options = all_digits;
            squares[cell].unit[SUDOKU_ROW] = (uint8_t)row;
            squares[cell].unit[SUDOKU_COLUMN] = (uint8_t)(n + column);
            squares[cell].unit[SUDOKU_BOX] = (uint8_t)box;
            squares[cell].cell = (uint16_t)cell;
        }
    }
    *board = (struct board){
        .shape = shape,
        .cells = (int)count,
        .all_digits = all_digits,
        .squares = squares,
        .open = open,
        .trail = (struct narrowing *)(open + count),
        .open_count = (int)count,
    };
    return true;
}

void sudoku_nearest_board_close(struct board *board)
{
    free(board->squares);
}

/* Adds a square's digit to its units, or takes it out again. */
static inline void toggle_placed(struct board *board, const struct square *square)
{
    uint64_t digit = square->options;
    board->placed[square->unit[0]] ^= digit;
    board->placed[square->unit[1]] ^= digit;
    board->placed[square->unit[2]] ^= digit;
}

void sudoku_nearest_board_undo(struct board *board, struct board_mark mark)
{
    while (board->open_count < mark.open_count)
        toggle_placed(board, board->open[board->open_count++]);
    while (board->trail_length > mark.trail_length) {
        struct narrowing last = board->trail[--board->trail_length];
        last.square->options = last.before;
    }
    board->kept = mark.kept;
}

static bool place_naked_singles(struct board *board)
{
    for (int i = board->open_count - 1; i >= 0; i--) {
        struct square *square = board->open[i];
        board_narrow(board, square, ~digits_around(square, board->placed));
        if (square->options & (square->options - 1))
            continue;
        if (!square->options) {
            board->dead_end = need_of_square(board, square);
            return false;
        }
        toggle_placed(board, square);
        board->kept += square->options == square->clue;
        board->open[i] = board->open[--board->open_count];
        board->open[board->open_count] = square;
    }
    return true;
}

/* Fills `hidden` with the digits that have one place left in each unit. False if one has none. */
static bool find_hidden_singles(struct board *board, uint64_t *hidden)
{
    int units = KINDS * board->shape.size;
    struct occurrences seen[MOST_UNITS];
    memset(seen, 0, (size_t)units * sizeof *seen);
    for (int i = 0; i < board->open_count; i++) {
        const struct square *square = board->open[i];
        add_occurrences(&seen[square->unit[0]], square->options);
        add_occurrences(&seen[square->unit[1]], square->options);
        add_occurrences(&seen[square->unit[2]], square->options);
    }
    for (int unit = 0; unit < units; unit++) {
        uint64_t unplaceable = board->all_digits & ~(seen[unit].once | board->placed[unit]);
        if (unplaceable) {
            board->dead_end = need_of_unit(board, unit, lowest_digit(unplaceable));
            return false;
        }
        hidden[unit] = seen[unit].once & ~seen[unit].twice;
    }
    return true;
}

bool sudoku_nearest_board_deduce(struct board *board, uint64_t *steps)
{
    /* A fresh board has no singles, and looking for them would be a third of a light repair. */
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

        uint64_t hidden[MOST_UNITS];
        *steps += 12 * (uint64_t)(open_before + board->shape.size);
        if (!find_hidden_singles(board, hidden))
            return false;
        bool narrowed = false;
        for (int i = 0; i < board->open_count; i++) {
            struct square *square = board->open[i];
            uint64_t needed = square->options & digits_around(square, hidden);
            /* Of two needed digits one is taken; the next round finds the other without a place. */
            if (needed)
                narrowed |= board_narrow(board, square, digit_set(lowest_digit(needed)));
        }
        if (!narrowed)
            return true;
    }
}
