#include "libsudoku/read/judge.h"

#include <stdlib.h>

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
        if (!row || row->whole || (row->after_prose && !first->packed) ||
            abs(row->count - first->count) > !row->packed)
            return true;
    }
    return !is_grid_size(first->count) && !is_grid_size(first->count - 1);
}

bool sudoku_judge_numbering(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0), *next = NULL;
    if (sudoku_in_order(row->cells, row->count))
        next = sudoku_rows_peek(rows, 1);
    return next && next->count == row->count;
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

/* Whether the first row completes the rows below it. An alphabet would repeat in most columns. */
static bool completes_grid(struct rows *rows, struct format format)
{
    const struct cell *first = sudoku_rows_peek(rows, 0)->cells + format.margin;
    int repeats = 0;
    if (count_fitting(rows, format, format.width) < format.width)
        return false;
    for (int row = 1; row < format.width; row++) {
        const struct cell *cells = sudoku_rows_peek(rows, row)->cells + format.margin;
        for (int i = 0; i < format.width; i++) {
            if (cells[i].kind > CELL_LETTER || !cells[i].value)
                return false;
            repeats += cells[i].value == first[i].value;
        }
    }
    return repeats * 4 < format.width;
}

enum verdict sudoku_judge_spare(struct rows *rows, struct format format)
{
    const struct row *first = sudoku_rows_peek(rows, 0);
    int size = format.width;
    if (sudoku_in_order(first->cells + format.margin, size)) {
        const struct row *next = sudoku_rows_peek(rows, 1);
        bool above_one_line = next && next->count == size * size;
        return above_one_line ||
               (!completes_grid(rows, format) && count_fitting(rows, format, size + 2) == size + 1);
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
    if (both_ends && format.margin && height == size + 1)
        return VERDICT_YES; /* a sheet with a margin at its left has one at its top too */
    return both_ends && height % size ? VERDICT_UNCLEAR : VERDICT_NO;
}
