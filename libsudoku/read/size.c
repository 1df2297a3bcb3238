#include "libsudoku/read/size.h"

enum { CONVINCING = 12 }; /* low symbols: more than chance puts in a scrambled row of 16 */

/* The symbols in some lines of side x side cells. */
struct tally {
    int lines, packed;
    int varied;          /* lines with more than one symbol */
    int filled, repeats; /* cells that are not blank; those that repeat a symbol of their line */
    int low, top;        /* up to the side; in or above the large grid's top quarter */
    int negative;
};

static void count_symbols(struct tally *tally, const struct row *row, int side)
{
    int width = side * side, distinct = 0;
    bool seen[SUDOKU_MAX_SIZE + 2] = {false};
    for (int i = 0; i < width; i++) {
        struct cell cell = row->cells[i];
        bool letter = cell.kind == CELL_LETTER && cell.value != 'x' && cell.value != 'X';
        /* -1 is a common blank, and so tells nothing. */
        if (!letter && (cell.kind != CELL_NUMBER || cell.value == 0 || cell.value == -1))
            continue;
        if (letter && width > LONGEST_ALPHABET) { /* then letters can only spell a small grid */
            cell.value = letter_rank((int)cell.value) + 1;
            letter = false;
        }
        int value = letter || cell.value > width ? width + 1 : cell.value < 0 ? 0 : (int)cell.value;
        tally->filled++;
        tally->negative += value == 0;
        tally->low += value >= 1 && value <= side;
        tally->top += value * 4 > width * 3;
        tally->repeats += seen[value];
        distinct += !seen[value];
        seen[value] = true;
    }
    tally->lines++;
    tally->packed += row->packed;
    tally->varied += distinct > 1;
}

/* A row of a large grid holds each low symbol once, and mostly higher ones. Small grids hold mostly
 * low ones, and their wrong values lie just out of range on either side. */
static enum verdict weigh(struct tally tally, int width)
{
    if (tally.packed && tally.packed < tally.lines)
        return VERDICT_YES;
    int wrong = tally.filled - tally.low;
    bool varied = tally.varied * 2 > tally.lines;
    bool mostly_low = tally.low * 2 > tally.filled;
    bool near_misses = !tally.top && tally.negative * 8 >= wrong;
    if (tally.lines < width)
        return mostly_low || near_misses || (!tally.top && varied && tally.repeats > 0);
    /* Lines that are blank or all alike are likelier one grid, an empty one say, than many. */
    if (!varied && !(tally.packed && tally.low && !wrong))
        return VERDICT_NO;
    if (near_misses || wrong * 4 <= tally.filled)
        return VERDICT_YES;
    return mostly_low ? VERDICT_UNCLEAR : VERDICT_NO;
}

static bool convinces(int low, int wrong, int side)
{
    return low > side && low >= CONVINCING && wrong * 8 <= low;
}

enum verdict sudoku_judge_one_line(struct rows *rows, struct format format, int *count)
{
    int side = square_side(format.width);
    struct tally tally = {0};
    count_symbols(&tally, sudoku_rows_peek(rows, 0), side);
    *count = 1;
    if (tally.varied && convinces(tally.low, tally.filled - tally.low, side))
        return VERDICT_YES;
    while (*count < format.width && sudoku_row_fits(sudoku_rows_peek(rows, *count), format))
        count_symbols(&tally, sudoku_rows_peek(rows, (*count)++), side);
    return weigh(tally, format.width);
}

bool sudoku_judge_oversize(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    int filled = 0, top = 0;
    for (int i = 0; i < row->count; i++) {
        int64_t value = row->cells[i].kind == CELL_NUMBER ? row->cells[i].value : 0;
        filled += value > 0;
        top += value > row->count / 2 && value <= row->count;
    }
    return top * 4 > filled;
}

bool sudoku_is_surely_one_line(const struct sudoku_grid *grid, int wrong)
{
    int size = grid->shape.size, low = 0, last = 0;
    bool varied = false;
    for (int cell = 0; cell < size * size; cell++) {
        int value = grid->cells[cell];
        if (value == SUDOKU_BLANK || value == SUDOKU_OUT_OF_RANGE)
            continue;
        varied |= last && value != last;
        last = value;
        if (convinces(++low, wrong, size) && varied)
            return true;
    }
    return false;
}

bool sudoku_is_surely_rows(const struct sudoku_grid *grid)
{
    int size = grid->shape.size, side = square_side(size), filled = 0, high = 0, top = 0;
    for (int cell = 0; cell < size * size; cell++) {
        int value = grid->cells[cell];
        filled += value != SUDOKU_BLANK;
        high += value > side && value <= size;
        top += value * 4 > size * 3 && value <= size;
        if (cell == size - 1 && convinces(filled - high, 0, side))
            return false;
    }
    return top && high * 2 >= filled;
}
