#include "libsudoku/read/margins.h"

/* Counts the fields up to the last one that is not empty. */
static int used_fields(const struct row *row)
{
    int used = row->count;
    while (used && row->cells[used - 1].kind == CELL_EMPTY)
        used--;
    return used;
}

/* Counts the empty fields before the first one that is not. */
static int leading_fields(const struct row *row)
{
    int count = 0;
    while (count < row->count && row->cells[count].kind == CELL_EMPTY)
        count++;
    return count;
}

static int empty_fields(const struct row *row)
{
    int count = 0;
    for (int i = 0; i < row->count; i++)
        count += row->cells[i].kind == CELL_EMPTY;
    return count;
}

/* Tells whether a field from `first` on holds the number. */
static bool holds_number(const struct row *row, int first, int64_t number)
{
    for (int i = first; i < row->count; i++)
        if (row->cells[i].kind == CELL_NUMBER && row->cells[i].value == number)
            return true;
    return false;
}

bool sudoku_row_fits(const struct row *row, struct format format)
{
    int end = format.margin + format.width;
    if (!row || row->whole || row->count < end || row->count > end + SUDOKU_MAX_SIZE)
        return false;
    int padding = row->count - end;
    if (format.labelled)
        return padding == format.padding;
    /* A row may differ from the first in having a trailing separator, but only if the extra
     * field could not be a blank cell. */
    return leading_fields(row) >= format.margin && used_fields(row) <= end &&
           (padding == format.padding ||
            (padding ? empty_fields(row) == padding : used_fields(row) == end));
}

/* Tells whether `cell` comes right after `before`, in the order 0-9 then A, in the order of the
 * letters, or as a plain number. */
static bool follows(struct cell before, struct cell cell)
{
    if (before.kind == CELL_NUMBER && cell.kind == CELL_LETTER)
        return before.value == 9 && letter_rank((int)cell.value) == 0;
    return cell.kind == before.kind && cell.kind <= CELL_LETTER && cell.value > before.value &&
           cell.value - 1 == before.value;
}

/* Tells whether each cell follows the one before it. */
static bool in_order(const struct cell *cells, int count)
{
    for (int i = 1; i < count; i++)
        if (!follows(cells[i - 1], cells[i]))
            return false;
    return true;
}

static bool same_cell(struct cell a, struct cell b)
{
    return a.kind == b.kind && a.value == b.value;
}

/* Tells whether the rows from `top` on count upward in their first field. Any field after their
 * cells must be empty, or repeat the label. */
static bool has_row_labels(struct rows *rows, int top, struct format format)
{
    const struct row *above = NULL;
    for (int i = top; i < top + format.width; i++) {
        const struct row *row = sudoku_rows_peek(rows, i);
        if (!sudoku_row_fits(row, format) || (above && !follows(above->cells[0], row->cells[0])))
            return false;
        struct cell last = row->cells[row->count - 1];
        if (format.padding && last.kind != CELL_EMPTY && !same_cell(row->cells[0], last))
            return false;
        above = row;
    }
    return true;
}

int sudoku_column_labels(const struct row *row)
{
    /* The corner above the row labels is an empty field, or a 0 before a square number of
     * labels, or is left out. */
    int used = used_fields(row);
    bool corner = row->cells[0].kind == CELL_EMPTY ||
                  (!row->cells[0].value && in_order(row->cells, used) && square_side(used - 1));
    int count = used - corner;
    return !row->whole && is_grid_size(count) && in_order(row->cells + corner, count) ? count : 0;
}

bool sudoku_find_column_labels(struct rows *rows, struct format *format)
{
    int size = sudoku_column_labels(sudoku_rows_peek(rows, 0));
    const struct row *below = size ? sudoku_rows_peek(rows, 1) : NULL;
    *format = (struct format){
        .margin = 1, .width = size, .padding = below && below->count == size + 2, .labelled = true};
    return below && has_row_labels(rows, 1, *format);
}

/* Tells whether a first column that counts upward belongs to the grid, and holds no labels. It
 * does if the rows have a value that is too large for the smaller grid, if more rows follow, or
 * if every row ends in a trailing separator and no sparse row repeats its first value. */
static bool labels_are_cells(struct rows *rows, struct format format)
{
    const struct row *first = sudoku_rows_peek(rows, 0);
    bool trailing = true, may_be_size = is_grid_size(first->count) && !rows->options->size;
    for (int i = 0; i < format.width; i++) {
        const struct row *row = sudoku_rows_peek(rows, i);
        if (may_be_size && holds_number(row, 1, first->count))
            return true;
        trailing &= used_fields(row) <= format.width &&
                    !(empty_fields(row) > 2 && holds_number(row, 1, row->cells[0].value));
    }
    const struct row *next =
        may_be_size && format.padding ? sudoku_rows_adjacent(rows, format.width) : NULL;
    return trailing ||
           (next && sudoku_row_fits(next, format) && !same_cell(next->cells[0], first->cells[0]));
}

/* Tells whether the rows make a grid if each has a label before its cells and `padding` fields
 * after them. It sets `format` to that reading. */
static bool fits_labels(struct rows *rows, int padding, struct format *format)
{
    int width = sudoku_rows_peek(rows, 0)->count - 1 - padding, size = rows->options->size;
    *format = (struct format){.margin = 1, .width = width, .padding = padding, .labelled = true};
    return (size ? width == size : is_grid_size(width)) && has_row_labels(rows, 0, *format);
}

bool sudoku_find_row_labels(struct rows *rows, struct format *format)
{
    const struct row *first = sudoku_rows_peek(rows, 0);
    /* If quotes or headings mark the labels, all other fields are cells, even an empty last one. */
    if (first->has_label && fits_labels(rows, 0, format))
        return true;
    if (first->cells[0].kind > CELL_LETTER || first->packed || first->count > LONGEST_ALPHABET ||
        square_side(first->count))
        return false;
    for (int padding = 1; padding >= 0; padding--) {
        if (!fits_labels(rows, padding, format))
            continue;
        if (!labels_are_cells(rows, *format))
            return true;
        if (used_fields(first) == first->count)
            return false;
    }
    return false;
}

/* This describes the part of a table that is not empty. */
struct extent {
    int left, right; /* These are the first field in use, and the one after the last. */
    /* These are the two largest values that a grid as wide as the table could hold. */
    int largest, second;
};

/* Measures the table that starts at the first row. It stops as soon as a row uses the first
 * field, because there is then no margin. Nor is there one if the table has a rule or an empty
 * line in it, which no spreadsheet saves. */
static struct extent measure_extent(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    int fields = row->count;
    struct extent extent = {.left = fields};
    for (int index = 1, height = 0; row && row->count == fields; index++) {
        int left = leading_fields(row), right = used_fields(row);
        bool banded = height && (row->rule || (row->after_gap && !row->after_prose));
        extent.left = banded ? 0 : MIN(left, extent.left);
        extent.right = MAX(right, extent.right);
        for (int i = left; i < right; i++) {
            int64_t value = number_in(row->cells[i]);
            if (value > extent.second && value <= fields) {
                extent.second = MIN((int)value, extent.largest);
                extent.largest = MAX((int)value, extent.largest);
            }
        }
        height += extent.right > 0;
        if (!extent.left || height == fields)
            break;
        row = height * 2 > fields && height >= extent.right - extent.left
                  ? sudoku_rows_adjacent(rows, index)
                  : sudoku_rows_peek(rows, index);
    }
    return extent;
}

/* Gives the least size that has room for a table's cells, and a square one if the table allows.
 * If the cells already span a square size, a single value above it is taken for a wrong value. */
static int size_for_extent(struct extent extent, int fields)
{
    int span = extent.right - extent.left;
    int least = MAX(span, square_side(span) ? extent.second : extent.largest);
    for (int size = least; size <= fields; size++)
        if (square_side(size) > 1)
            return size;
    while (least < fields && !is_grid_size(least))
        least++;
    return least;
}

enum evidence sudoku_judge_margin(struct rows *rows, struct format *format)
{
    const struct row *first = sudoku_rows_peek(rows, 0);
    int fields = first->count, size = rows->options->size;
    if (first->whole || !leading_fields(first) ||
        (size ? fields <= size || fields >= size * size
              : square_side(fields) || fields > LONGEST_ALPHABET))
        return EVIDENCE_AGAINST;
    struct extent extent = measure_extent(rows);
    if (!size && (size = size_for_extent(extent, fields)) * 2 <= fields)
        return EVIDENCE_AGAINST;
    int least = extent.right - size, most = MIN(extent.left, fields - size);
    if (least <= 0 || least > most)
        return EVIDENCE_AGAINST;
    *format = (struct format){.margin = least, .width = size, .padding = fields - least - size};
    return least == most ? EVIDENCE_FOR : EVIDENCE_MIXED;
}

/* Gives the width of a grid whose first row ends in an empty field. A cell in the last field of
 * any row settles it. If there is none, the number of rows does. */
static int padded_width(struct rows *rows)
{
    const struct row *first = sudoku_rows_peek(rows, 0), *row = first, *last = first;
    int fields = first->count, used = 0, height = 0;
    bool needs_all = false;
    while (row && !row->whole && row->count <= fields && row->count >= used && height <= fields) {
        used = MAX(used, used_fields(row));
        if (used == fields)
            return fields;
        needs_all |= holds_number(row, 0, fields);
        last = row;
        height++;
        bool may_end = height >= used && (height >= fields - 1 || square_side(height) > 2);
        row = may_end ? sudoku_rows_adjacent(rows, height) : sudoku_rows_peek(rows, height);
    }
    /* No row settled the width. If the block is square once an empty row is left out, it is the
     * grid. */
    if (height == fields && square_side(fields - 1) && (first->filler || last->filler))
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

struct format sudoku_find_padding(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    int used = used_fields(row), width = row->count, size = rows->options->size;
    if (used == row->count || row->whole)
        return (struct format){.width = width};
    if (size)
        width = row->count >= size * size ? size * size : size;
    else if (is_grid_size(square_side(row->count - 1)))
        width = row->count - 1;
    else if (row->count <= SUDOKU_MAX_SIZE)
        width = padded_width(rows);
    if (width < used || width > row->count)
        width = row->count;
    return (struct format){.width = width, .padding = row->count - width};
}

/* The rest of this file decides whether the first row belongs to a grid at all. */

bool sudoku_is_header(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    if (!row->header_size || row->count < SUDOKU_MIN_SIZE)
        return row->header_size;
    /* The next row must decide, because "1000" may be a packed row, and "9,,,,,,,," a row with
     * one clue. */
    const struct row *next = sudoku_rows_peek(rows, 1);
    return next && (next->whole || next->count > row->count + 2 || (row->packed && !next->packed));
}

bool sudoku_is_decoration(struct rows *rows)
{
    const struct row *first = sudoku_rows_peek(rows, 0), *row = first;
    if (!first->filler || (first->count > LONGEST_ALPHABET && square_side(first->count)))
        return false;
    if (first->count > SUDOKU_MAX_SIZE + 1)
        return true;
    for (int i = 1; i < first->count && row->filler; i++) {
        row = sudoku_rows_peek(rows, i);
        if (!row || row->whole || (row->after_prose && !first->packed) ||
            abs(row->count - first->count) > !row->packed)
            return true;
    }
    return !is_grid_size(first->count) && !is_grid_size(first->count - 1);
}

bool sudoku_is_column_numbering(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0), *next;
    return in_order(row->cells, row->count) && (next = sudoku_rows_peek(rows, 1)) &&
           next->count == row->count;
}

/* Counts the rows that fit `format`, from the first on and up to `most`. A row beyond the height
 * of one grid counts only if no empty line stands above it. */
static int count_fitting(struct rows *rows, struct format format, int most)
{
    int count = 1;
    while (count < most && sudoku_row_fits(count < format.width ? sudoku_rows_peek(rows, count)
                                                                : sudoku_rows_adjacent(rows, count),
                                           format))
        count++;
    return count;
}

/* Tells whether the first row makes a full grid with the rows below it. If it were an alphabet,
 * most of its symbols would come again in their columns. */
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

enum evidence sudoku_judge_extra_row(struct rows *rows, struct format format)
{
    const struct row *first = sudoku_rows_peek(rows, 0);
    int size = format.width;
    if (in_order(first->cells + format.margin, size)) {
        const struct row *next = sudoku_rows_peek(rows, 1);
        bool above_one_line = next && next->count == size * size;
        return above_one_line ||
               (!completes_grid(rows, format) && count_fitting(rows, format, size + 2) == size + 1);
    }
    if (!first->filler || is_blank_mark((int)first->cells[0].value, rows->options->blank))
        return EVIDENCE_AGAINST;

    /* Empty rows are extra if a grid that starts among them ends where the rows with cells end. */
    int height = count_fitting(rows, format, 2 * size + 1), top = 0;
    for (; top + size < height && sudoku_rows_peek(rows, top)->filler; top++) {
        int bottom = top + size;
        if (!sudoku_rows_peek(rows, bottom)->filler &&
            (bottom + 1 == height || sudoku_rows_peek(rows, bottom + 1)->filler))
            return EVIDENCE_FOR;
    }
    bool both_ends = top && top < size && sudoku_rows_peek(rows, size)->filler;
    return both_ends && height % size ? EVIDENCE_MIXED : EVIDENCE_AGAINST;
}
