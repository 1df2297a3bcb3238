#include "libsudoku/read/format.h"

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

/* Whether `cell` comes next in 0-9 then A, in A onward, or in plain numbers. */
static bool follows(struct cell before, struct cell cell)
{
    if (before.kind == CELL_NUMBER && cell.kind == CELL_LETTER)
        return before.value == 9 && letter_rank((int)cell.value) == 0;
    return cell.kind == before.kind && cell.kind <= CELL_LETTER && cell.value > before.value &&
           cell.value - 1 == before.value;
}

bool sudoku_in_order(const struct cell *cells, int count)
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
    bool corner = top->cells[0].kind == CELL_EMPTY ||
                  (!top->cells[0].value && sudoku_in_order(top->cells, top->count) &&
                   square_side(top->count - 1));
    int size = top->count - corner;
    if (top->whole || !is_grid_size(size))
        return false;
    bool margin = corner && top->hollow && square_side(size);
    if (!margin && !sudoku_in_order(top->cells + corner, size))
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
