#include "libsudoku/read/size.h"

/* A low symbol is one that the smaller size allows. This is more of them than chance would put
 * in a scrambled row of 16. */
enum { ENOUGH_LOW = 12 };

/* Tells whether a cell is a letter. An x does not count, because it is more likely a blank. */
static bool is_letter(struct cell cell)
{
    return cell.kind == CELL_LETTER && cell.value != 'x' && cell.value != 'X';
}

/* These are counts of the symbols in some lines, each of which has side x side cells. */
struct symbol_counts {
    int lines, packed;
    int varied; /* This many lines have more than one symbol. */
    /* These count the cells that are not blank, and those that repeat a symbol of their line. */
    int filled, repeats;
    /* These count the values up to the side, and those in or above the top quarter of the large
     * grid's values. */
    int low, top;
    int negative;
};

static void count_symbols(struct symbol_counts *counts, const struct row *row, int side)
{
    int width = side * side, distinct = 0;
    bool seen[SUDOKU_MAX_SIZE + 2] = {false};
    for (int i = 0; i < width; i++) {
        struct cell cell = row->cells[i];
        bool letter = is_letter(cell);
        /* A cell of -1 is skipped too, because that is a common way to write a blank. */
        if (!letter && (cell.kind != CELL_NUMBER || cell.value == 0 || cell.value == -1))
            continue;
        /* The large grid has too many symbols to be written in letters. */
        if (letter && width > LONGEST_ALPHABET) {
            cell.value = letter_rank((int)cell.value) + 1;
            letter = false;
        }
        int value = letter || cell.value > width ? width + 1 : cell.value < 0 ? 0 : (int)cell.value;
        counts->filled++;
        counts->negative += value == 0;
        counts->low += value >= 1 && value <= side;
        counts->top += value * 4 > width * 3;
        counts->repeats += seen[value];
        distinct += !seen[value];
        seen[value] = true;
    }
    counts->lines++;
    counts->packed += row->packed;
    counts->varied += distinct > 1;
}

/* Judges whether the lines are small grids, and not the rows of a large one. A row of a large
 * grid holds each low symbol once, and mostly higher ones. Small grids hold mostly low symbols,
 * and their wrong values lie just out of range on either side. */
static enum evidence judge_counts(struct symbol_counts counts, int width)
{
    if (counts.packed && counts.packed < counts.lines)
        return EVIDENCE_FOR;
    int wrong = counts.filled - counts.low;
    bool varied = counts.varied * 2 > counts.lines;
    bool mostly_low = counts.low * 2 > counts.filled;
    bool near_misses = !counts.top && counts.negative * 8 >= wrong;
    if (counts.lines < width)
        return mostly_low || near_misses || (!counts.top && varied && counts.repeats > 0);
    /* Lines that are blank or all alike are more likely one grid, such as an empty one, than
     * many. */
    if (!varied && !(counts.packed && counts.low && !wrong))
        return EVIDENCE_AGAINST;
    if (near_misses || wrong * 4 <= counts.filled)
        return EVIDENCE_FOR;
    return mostly_low ? EVIDENCE_MIXED : EVIDENCE_AGAINST;
}

static bool enough_low_symbols(int low, int wrong, int side)
{
    return low > side && low >= ENOUGH_LOW && wrong * 8 <= low;
}

enum evidence sudoku_judge_one_line(struct rows *rows, struct format format, int *count)
{
    int side = square_side(format.width);
    struct symbol_counts counts = {0};
    count_symbols(&counts, sudoku_rows_peek(rows, 0), side);
    *count = 1;
    if (counts.varied && enough_low_symbols(counts.low, counts.filled - counts.low, side))
        return EVIDENCE_FOR;
    while (*count < format.width && sudoku_row_fits(sudoku_rows_peek(rows, *count), format))
        count_symbols(&counts, sudoku_rows_peek(rows, (*count)++), side);
    return judge_counts(counts, format.width);
}

bool sudoku_is_oversize_row(struct rows *rows)
{
    const struct row *row = sudoku_rows_peek(rows, 0);
    int filled = 0, top = 0;
    for (int i = 0; i < row->count; i++) {
        int64_t value = number_in(row->cells[i]);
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
        if (enough_low_symbols(++low, wrong, size) && varied)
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
        if (cell == size - 1 && enough_low_symbols(filled - high, 0, side))
            return false;
    }
    return top && high * 2 >= filled;
}

/* Many tables have as many cells as a grid, but are something else. The rest of this file
 * refuses such a table when only its count of cells suggests a size. A damaged grid is not
 * refused by chance, because each test needs a pattern that runs through the whole table. */

enum {
    LONG_NUMBER = 1000,
    FEWEST_OPEN_CELLS = 4, /* With fewer open cells, no cell can have two candidates. */
    NEAR_MISS = 20, /* A number below this is more likely a wrong value than two candidates. */
};

/* These are the rows that would make a grid, as far as the file has them. */
struct table {
    const struct cell *row[SUDOKU_MAX_SIZE];
    int height, width;
};

static struct cell cell_at(const struct table *table, int index)
{
    return table->row[index / table->width][index % table->width];
}

/* Tells whether each row has the sum of its other cells in `column`. The last two rows do not
 * count, since they may be an empty one and the sums of the columns. */
static bool has_sums(const struct table *table, int column)
{
    bool large = false;
    if (table->width <= SUDOKU_MIN_SIZE || table->height < table->width - 2)
        return false;
    for (int row = 0; row < table->width - 2; row++) {
        uint64_t sum = 0; /* It is unsigned so that it may wrap around. */
        for (int i = 0; i < table->width; i++)
            sum += i == column ? 0 : (uint64_t)number_in(table->row[row][i]);
        if (sum != (uint64_t)number_in(table->row[row][column]))
            return false;
        large |= number_in(table->row[row][column]) > table->width;
    }
    return large;
}

/* Tells whether `column` numbers the rows of a grid that is one size smaller than the table.
 * Rows with no number or letter in them are skipped. */
static bool has_labels(const struct table *table, int column)
{
    int labels = 0;
    int64_t last = 0;
    if (square_side(table->width) || !is_grid_size(table->width - 1))
        return false;
    for (int row = 0; row < table->height; row++) {
        const struct cell *cells = table->row[row];
        bool labelled = cells[column].kind <= CELL_LETTER;
        for (int i = 0; i < table->width; i++)
            if (labelled ? i != column && number_in(cells[i]) == table->width
                         : cells[i].kind <= CELL_LETTER)
                return false;
        if (!labelled)
            continue;
        if (cells[column].value < 0 || (labels++ && cells[column].value - 1 != last))
            return false;
        last = cells[column].value;
    }
    return labels >= SUDOKU_MIN_SIZE && labels * 2 >= table->width;
}

/* Tells whether row and column `edge` are blank beside a grid of a square size, as in the dump
 * of an array that is indexed from 1. */
static bool has_margin(const struct table *table, int edge)
{
    int size = table->width;
    bool any_clue = false;
    if (table->height < size || !square_side(size - 1))
        return false;
    for (int i = 0; i < size * size; i++) {
        struct cell cell = cell_at(table, i);
        bool outer = i / size == edge || i % size == edge;
        if (cell.kind == CELL_LETTER || (outer ? number_in(cell) != 0 : number_in(cell) == size))
            return false;
        any_clue |= number_in(cell) != 0;
    }
    return any_clue;
}

/* Tells whether a 9x9 table is one row of a grid of candidates. Nine lines of 81 candidates each
 * would otherwise be read as nine puzzles. */
static bool has_candidates(const struct table *table)
{
    int clues = 0;
    if (table->width != USUAL_SIZE || table->height < USUAL_SIZE)
        return false;
    for (int i = 0; i < USUAL_CELLS; i++) {
        if (i < USUAL_SIZE && !sudoku_are_candidates(table->row[i], USUAL_SIZE))
            return false;
        clues += number_in(cell_at(table, i)) > 0;
    }
    return clues > 2 * USUAL_SIZE && clues < USUAL_CELLS;
}

/* Tells whether all the values that are out of range may be pencil marks. */
static bool has_pencil_marks(const struct table *table)
{
    int marks = 0;
    bool far = false;
    for (int i = 0; i < table->height * table->width; i++) {
        int64_t value = number_in(cell_at(table, i));
        if (sudoku_is_pencil_mark(value, table->width))
            marks++;
        else if (value < 0 || value > table->width)
            return false;
        far |= value >= NEAR_MISS;
    }
    return far && marks >= FEWEST_OPEN_CELLS;
}

/* Tells whether every value has four digits or more. Packed rows side by side look like that,
 * and so does a table of measurements. */
static bool has_only_long_numbers(const struct table *table)
{
    int64_t last = 0;
    int changes = 0;
    for (int i = 0; i < table->height * table->width; i++) {
        int64_t value = number_in(cell_at(table, i));
        if (value != 0 && value < LONG_NUMBER)
            return false;
        changes += value != last;
        last = value;
    }
    return changes > table->width;
}

/* Tells whether the rows are the clauses of a SAT problem: each ends in its only 0, and many of
 * the other numbers are negative or too large for a cell. */
static bool has_clauses(const struct table *table)
{
    int out_of_range = 0;
    for (int i = 0; i < table->height * table->width; i++) {
        struct cell cell = cell_at(table, i);
        if (cell.kind != CELL_NUMBER || (cell.value == 0) != ((i + 1) % table->width == 0))
            return false;
        out_of_range += cell.value < 0 || cell.value > table->width;
    }
    return table->height > 1 && out_of_range * 5 >= table->height * table->width;
}

/* Gives the size of the smaller grids whose values the rows repeat, or 0. Where each row was taken
 * for a grid of size `side`, a good share of those values must be too large for that size. */
static int smaller_size(const struct table *table, int side)
{
    /* All values that are out of range are counted as one above the width. */
    int count[SUDOKU_MAX_SIZE + 2] = {0}, last_row[SUDOKU_MAX_SIZE + 2] = {0};
    int cells = table->height * table->width, value_of_a = 1, filled = 0, repeats = 0;
    for (int i = 0; i < cells; i++)
        value_of_a = number_in(cell_at(table, i)) > 0 ? 10 : value_of_a;
    for (int i = 0; i < cells; i++) {
        struct cell cell = cell_at(table, i);
        int64_t value =
            is_letter(cell) ? value_of_a + letter_rank((int)cell.value) : number_in(cell);
        if (value == 0 || value == -1) /* A blank is often written as -1. */
            continue;
        value = value < 0 || value > table->width ? table->width + 1 : value;
        count[value]++;
        filled++;
        repeats += last_row[value] == i / table->width + 1;
        last_row[value] = i / table->width + 1;
    }
    int size = 0, within = 0, distinct = 0, above_side = 0;
    while (size < table->width && (within * 32 < filled * 31 || !is_grid_size(size))) {
        within += count[++size];
        distinct += count[size] > 0;
        above_side += size > side ? count[size] : 0;
    }
    /* A grid with only one or two values throughout is not refused, since that is a common test
     * of a checker. */
    bool varied = distinct >= size - 1 || (!side && !square_side(table->width) && filled < cells);
    bool several =
        2 * size <= table->width && size <= table->height && repeats > 1 && filled >= table->width;
    return several && varied && above_side * 4 >= within && (!side || table->width % size == 0)
               ? size
               : 0;
}

/* Gives the reason why the table is no grid, or NULL. */
static const char *find_refusal(const struct table *table,
                                const struct sudoku_read_options *options)
{
    int last = table->width - 1;
    if (has_sums(table, last) || has_sums(table, 0))
        return "these rows hold their own sums; remove the sums";
    if (has_labels(table, 0) || has_labels(table, last))
        return "an outer column numbers these rows; remove it";
    if (has_margin(table, 0) || has_margin(table, last))
        return "an outer row and column of this grid are a blank margin; remove them";
    if (has_only_long_numbers(table))
        return "these numbers are too long for cells; if they are packed rows side by side, give "
               "each grid lines of its own";
    if (has_pencil_marks(table) && !pencil_marks_are_blank(options))
        return "this grid has wrong values or pencil marks; give --blank=candidates to make them "
               "blanks";
    if (has_candidates(table))
        return "these digits stand where candidates would; put all 729 places on one line";
    if (table->width != USUAL_SIZE && smaller_size(table, 0))
        return "these rows repeat the values of a smaller size, as grids side by side or "
               "candidates do; give each grid lines of its own";
    return NULL;
}

enum sudoku_status sudoku_confirm_size(struct rows *rows, struct format format, int one_liners,
                                       struct sudoku_read_error *error)
{
    const struct row *first = sudoku_rows_peek(rows, 0), *row;
    int size = one_liners ? square_side(format.width) : format.width;
    if (size < 1 || size > SUDOKU_MAX_SIZE || (one_liners && !is_grid_size(size)))
        return SUDOKU_OK;
    struct table table = {.width = format.width};
    while (table.height < (one_liners ? one_liners : size) &&
           sudoku_row_fits(row = sudoku_rows_peek(rows, table.height), format))
        table.row[table.height++] = row->cells + format.margin;
    const char *refusal = NULL;
    bool clauses = has_clauses(&table);
    if (one_liners > 1 && smaller_size(&table, size))
        refusal = "these lines hold the values of larger grids that stand side by side; give each "
                  "grid lines of its own";
    if (one_liners) { /* The remaining tests look at the first of those grids. */
        table.height = table.width = size;
        for (int i = 0; i < size; i++)
            table.row[i] = first->cells + i * size;
    }
    if (clauses || has_clauses(&table))
        refusal = "these lines each end in 0, as the clauses of a SAT problem do; give a grid";
    if (!refusal && !(refusal = find_refusal(&table, rows->options)))
        return SUDOKU_OK;
    if (table.height < size || !is_grid_size(size))
        return sudoku_fail(error, first->line, "%s", refusal);
    return sudoku_fail(error, first->line, "%s, or give --size %d to read it as it stands", refusal,
                       size);
}
