#include "libsudoku/read/judge.h"

#include <stdlib.h>

/* The fields up to the last one that is not empty. */
static int used_fields(const struct row *row)
{
    int used = row->count;
    while (used && row->cells[used - 1].kind == CELL_EMPTY)
        used--;
    return used;
}

static int empty_fields(const struct row *row)
{
    int count = 0;
    for (int i = 0; i < row->count; i++)
        count += row->cells[i].kind == CELL_EMPTY;
    return count;
}

bool sudoku_row_fits(const struct row *row, struct format format)
{
    if (!row || row->whole || row->count < format.width ||
        row->count > format.width + SUDOKU_MAX_SIZE)
        return false;
    /* A row may differ from the first in its trailing separator only if no cell can hide there. */
    int padding = row->count - format.width;
    return used_fields(row) <= format.width &&
           (padding == format.padding ||
            (padding ? empty_fields(row) == padding : used_fields(row) == format.width));
}

bool sudoku_judge_header(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    if (!row->header_size || row->count < SUDOKU_MIN_SIZE)
        return row->header_size;
    /* "1000" may be a packed row, and "9,,,,,,,," a row with one clue. */
    const struct row *next = sudoku_rows_peek(rows, 1);
    if (!next)
        return false;
    return next->whole || next->count > row->count + 2 || (row->packed && !next->packed);
}

bool sudoku_judge_ornament(struct rows *rows)
{
    const struct row *first = sudoku_rows_peek(rows, 0), *row = first;
    if (!first->hollow || (first->count > LONGEST_ALPHABET && square_side(first->count)))
        return false;
    if (first->count > SUDOKU_MAX_SIZE + 1)
        return true;
    for (int i = 1; i < first->count && row->hollow; i++) {
        row = sudoku_rows_peek(rows, i);
        if (!row || row->whole || abs(row->count - first->count) > !row->packed)
            return true;
    }
    return !is_grid_size(first->count) && !is_grid_size(first->count - 1);
}

/* Whether `cell` comes next in 0-9 then A, in A onward, or in plain numbers. */
static bool follows(struct cell before, struct cell cell)
{
    if (before.kind == CELL_NUMBER && cell.kind == CELL_LETTER)
        return before.value == 9 && letter_rank((int)cell.value) == 0;
    return cell.kind == before.kind && cell.kind <= CELL_LETTER && cell.value > before.value &&
           cell.value - 1 == before.value;
}

static bool in_order(const struct cell *cells, int count)
{
    for (int i = 1; i < count; i++)
        if (!follows(cells[i - 1], cells[i]))
            return false;
    return true;
}

bool sudoku_judge_labels(struct rows *rows)
{
    const struct row *top = sudoku_rows_peek(rows, 0), *above = NULL;
    /* The corner is an empty field, a 0 before a usual size, or left out. */
    bool corner =
        top->cells[0].kind == CELL_EMPTY ||
        (!top->cells[0].value && in_order(top->cells, top->count) && square_side(top->count - 1));
    int size = top->count - corner;
    if (top->whole || !is_grid_size(size))
        return false;
    bool margin = corner && top->hollow && square_side(size);
    if (!margin && !in_order(top->cells + corner, size))
        return false;
    bool trailing = margin; /* then the spare column may as well be the last */
    for (int i = 1; i <= size; i++) {
        const struct row *row = sudoku_rows_peek(rows, i);
        if (!row || row->whole || row->count != size + 1)
            return false;
        if (margin ? row->cells[0].kind != CELL_EMPTY
                   : above && !follows(above->cells[0], row->cells[0]))
            return false;
        trailing &= used_fields(row) <= size;
        above = row;
    }
    return !trailing;
}

bool sudoku_judge_numbering(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0), *next = NULL;
    if (in_order(row->cells, row->count))
        next = sudoku_rows_peek(rows, 1);
    return next && next->count == row->count;
}

static bool holds_number(const struct row *row, int number)
{
    for (int i = 0; i < row->count; i++)
        if (row->cells[i].kind == CELL_NUMBER && row->cells[i].value == number)
            return true;
    return false;
}

/* The width of a grid whose first row ends in an empty field. A cell in the last field of any row
 * settles it; failing that, the number of rows does. */
static int padded_width(struct rows *rows)
{
    const struct row *first = sudoku_rows_peek(rows, 0), *row = first, *last = first;
    int fields = first->count, used = 0, height = 0;
    bool needs_all = false;
    while (row && !row->whole && row->count <= fields && row->count >= used && height <= fields) {
        used = used_fields(row) > used ? used_fields(row) : used;
        if (used == fields)
            return fields;
        needs_all |= holds_number(row, fields);
        last = row;
        height++;
        bool may_end = height >= used && (height >= fields - 1 || square_side(height) > 2);
        row = may_end ? sudoku_rows_adjacent(rows, height) : sudoku_rows_peek(rows, height);
    }
    /* No row settled it. A block as tall as it is wide, less an empty row, is the grid. */
    if (height == fields && square_side(fields - 1) && (first->hollow || last->hollow))
        return fields - 1;
    if (height >= used && height <= fields && is_grid_size(height) &&
        (height >= fields - 1 || square_side(height)))
        return height;
    /* The grid runs on into the next one, so the usual sizes are the best guess. */
    if (square_side(fields) && (needs_all || used < fields - 1))
        return fields;
    for (int width = fields - 2; width >= used && width > SUDOKU_MIN_SIZE; width--)
        if (square_side(width) && !square_side(fields - 1))
            return width;
    return is_grid_size(fields - 1) ? fields - 1 : fields;
}

struct format sudoku_judge_format(struct rows *rows, int size)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    int used = used_fields(row), width = row->count;
    if (used == row->count || row->whole)
        return (struct format){width, 0};
    if (size)
        width = row->count >= size * size ? size * size : size;
    else if (is_grid_size(square_side(row->count - 1)))
        width = row->count - 1;
    else if (row->count <= SUDOKU_MAX_SIZE)
        width = padded_width(rows);
    if (width < used || width > row->count)
        width = row->count;
    return (struct format){width, row->count - width};
}

/* How many rows from the first on fit, up to `most`. Only the first `width` may follow a gap. */
static int count_fitting(struct rows *rows, struct format format, int most)
{
    int count = 1;
    while (count < most && sudoku_row_fits(count < format.width ? sudoku_rows_peek(rows, count)
                                                                : sudoku_rows_adjacent(rows, count),
                                           format))
        count++;
    return count;
}

enum verdict sudoku_judge_spare(struct rows *rows, struct format format)
{
    const struct row *first = sudoku_rows_peek(rows, 0);
    int size = format.width;
    if (in_order(first->cells, size)) {
        const struct row *next = sudoku_rows_peek(rows, 1);
        bool above_one_line = next && next->count == size * size;
        return above_one_line || count_fitting(rows, format, size + 2) == size + 1;
    }
    if (!first->hollow)
        return VERDICT_NO;

    /* Hollow rows are spare if a grid that starts among them ends where the cells do. */
    int height = count_fitting(rows, format, 2 * size + 1), top = 0;
    for (; top + size < height && sudoku_rows_peek(rows, top)->hollow; top++) {
        int bottom = top + size;
        if (!sudoku_rows_peek(rows, bottom)->hollow &&
            (bottom + 1 == height || sudoku_rows_peek(rows, bottom + 1)->hollow))
            return VERDICT_YES;
    }
    bool both_ends = top && top < size && sudoku_rows_peek(rows, size)->hollow;
    return both_ends && height % size ? VERDICT_UNCLEAR : VERDICT_NO;
}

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

enum verdict sudoku_judge_one_line(struct rows *rows, struct format format, int *count)
{
    enum { CONVINCING = 12 }; /* low symbols: more than chance puts in a scrambled row of 16 */
    int side = square_side(format.width);
    struct tally tally = {0};
    count_symbols(&tally, sudoku_rows_peek(rows, 0), side);
    *count = 1;
    if (tally.varied && tally.low > side && tally.low >= CONVINCING &&
        (tally.filled - tally.low) * 8 <= tally.low)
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
