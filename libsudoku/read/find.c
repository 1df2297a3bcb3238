#include "libsudoku/read/find.h"

#include <limits.h>

#include "libsudoku/read/margins.h"
#include "libsudoku/read/size.h"

enum { MOST_HEADERS = 3 }; /* A grid may stand under a count, a size and a box shape. */

/* This is the state of the search for one block. */
struct search {
    struct finder *finder;
    struct rows *rows;
    struct sudoku_read_error *error;
    int headers;
    /* This is the last header with two numbers, or else the last one. Its cells are already
     * freed. */
    struct row header;
    int candidates; /* This many rows, apart from headers, might have started the block. */
    struct format format;
    bool one_line;
    /* A line of this mark, as wide as a row, was passed over as a rule in or beside the block. */
    int rule_mark;
    /* These are the narrowest lines of one mark that were passed over above the block. */
    struct {
        int width, count;
        bool has_mark[UCHAR_MAX + 1];
        int mark; /* This is the mark of the last one. */
    } above;
};

static const char *spaces_hint(const struct row *row)
{
    return row->wide_gaps ? "; if spaces mark blanks, give --blank=' '" : "";
}

static enum sudoku_status refuse_header(const struct search *search)
{
    return sudoku_fail(search->error, search->header.line,
                       "these numbers are too few for a row, and no grid follows them%s",
                       spaces_hint(&search->header));
}

/* Passes on the end or the failure that stopped the stream of rows. */
static enum sudoku_status stop(const struct search *search)
{
    *search->error = search->rows->error;
    return search->rows->stop;
}

/* Decides whether the first row is a whole grid. */
static enum sudoku_status settle_one_line(struct search *search, const struct row *row)
{
    struct finder *finder = search->finder;
    int size = search->rows->options->size, width = search->format.width;
    int side = square_side(width);
    bool announced = search->header.header[0] == width && search->header.header[1] == width;
    search->one_line = true;
    if (size) {
        search->one_line = row->whole || width != size;
        if (search->one_line && side != size)
            return sudoku_fail(search->error, row->line,
                               "%d cells are neither a row nor a grid of the size given, %d%s",
                               width, size, spaces_hint(row));
    } else if (finder->one_liners) {
        finder->one_liners--;
    } else if (!row->whole && width <= (row->packed ? LONGEST_ALPHABET : SUDOKU_MAX_SIZE)) {
        int count = 0;
        enum evidence evidence = is_grid_size(side) && !announced
                                     ? sudoku_judge_one_line(search->rows, search->format, &count)
                                     : EVIDENCE_AGAINST;
        if (evidence == EVIDENCE_MIXED)
            return sudoku_fail(search->error, row->line,
                               "this is one %dx%d grid or %d grids of %dx%d; give --size %d or "
                               "--size %d",
                               width, width, width, side, side, width, side);
        search->one_line = evidence == EVIDENCE_FOR;
        finder->one_liners = search->one_line ? count - 1 : 0;
    } else if (!row->whole && !row->packed && sudoku_is_oversize_row(search->rows)) {
        return sudoku_fail(search->error, row->line,
                           "a row of %d cells is above the size limit of %d", width,
                           SUDOKU_MAX_SIZE);
    }
    return SUDOKU_OK;
}

/* Decides which fields of the first row are cells, and whether they are a whole grid. */
static enum sudoku_status settle_format(struct search *search, const struct row *row)
{
    struct rows *rows = search->rows;
    search->one_line = false;
    if (!search->finder->one_liners) {
        if (sudoku_find_row_labels(rows, &search->format))
            return SUDOKU_OK;
        enum evidence margin = sudoku_judge_margin(rows, &search->format);
        if (margin == EVIDENCE_MIXED)
            return sudoku_fail(search->error, row->line,
                               "the grid's empty columns cannot be told from the margin beside "
                               "it; remove the margin, or write the blanks as 0");
        if (margin == EVIDENCE_FOR)
            return SUDOKU_OK;
    }
    search->format = sudoku_find_padding(rows);
    return settle_one_line(search, row);
}

/* Tells whether a row repeats the column labels below the last grid. */
static bool is_footer(const struct finder *finder, const struct row *row)
{
    return finder->labelled && !row->after_gap &&
           sudoku_column_labels(row) == finder->previous_size;
}

/* Notes a line that is passed over above the block, since it may have been a row of blanks. */
static void pass_over(struct search *search, const struct row *row, int width)
{
    if (!row->filler || row->cells[0].kind != CELL_MARK ||
        (search->above.count && width > search->above.width))
        return;
    search->above.count = width == search->above.width ? search->above.count + 1 : 1;
    search->above.width = width;
    search->above.mark = (uint8_t)row->cells[0].value;
    search->above.has_mark[search->above.mark] = true;
}

/* Drops whatever stands above the next grid, and learns how that grid is written. */
static enum sudoku_status find_start(struct search *search)
{
    struct rows *rows = search->rows;
    for (const struct row *row; (row = sudoku_rows_peek(rows, 0)); sudoku_rows_drop(rows)) {
        bool undecided = !search->finder->one_liners;
        if (undecided && sudoku_is_header(rows)) {
            if (++search->headers > MOST_HEADERS)
                return refuse_header(search);
            if (row->header_size >= search->header.header_size)
                search->header = *row;
            continue;
        }
        search->candidates++;
        if (undecided && sudoku_find_column_labels(rows, &search->format)) {
            search->one_line = false;
            sudoku_rows_drop(rows);
            return SUDOKU_OK;
        }
        if (undecided && (is_footer(search->finder, row) || sudoku_is_decoration(rows))) {
            pass_over(search, row, row->count);
            continue;
        }
        enum sudoku_status status = settle_format(search, row);
        if (!status && search->one_line && !search->finder->previous_size &&
            sudoku_is_column_numbering(rows))
            continue;
        if (status || search->one_line || search->format.labelled ||
            !is_grid_size(search->format.width))
            return status;
        enum evidence extra = sudoku_judge_extra_row(rows, search->format);
        if (extra == EVIDENCE_MIXED)
            return sudoku_fail(search->error, row->line,
                               "either this empty row or the one below the grid is a margin; "
                               "remove it, or write the blanks as 0");
        if (extra == EVIDENCE_AGAINST)
            return SUDOKU_OK;
        pass_over(search, row, search->format.width);
        search->finder->block.zero_is_symbol = row->cells[0].kind == CELL_NUMBER &&
                                               row->cells[0].value == 0 &&
                                               row->cells[row->count - 1].kind == CELL_LETTER;
    }
    return rows->stop == SUDOKU_END && search->headers ? refuse_header(search) : stop(search);
}

/* Chooses the shape of the boxes. The user's option wins over a header, and a header over a
 * frame. */
static enum sudoku_status choose_shape(const struct search *search, const struct row *row, int size)
{
    struct finder *finder = search->finder;
    struct sudoku_shape *shape = &finder->block.shape, given;
    const struct sudoku_read_options *options = search->rows->options;
    const int *header = search->header.header;
    int count = search->format.width;
    if (size > SUDOKU_MAX_SIZE || count > SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE)
        return sudoku_fail(search->error, row->line, "%d cells are above the size limit of %dx%d",
                           count, SUDOKU_MAX_SIZE, SUDOKU_MAX_SIZE);
    if (!sudoku_shape_for_size(size, shape))
        return sudoku_fail(search->error, row->line, "%d cells make neither a row nor a grid%s",
                           count, spaces_hint(row));
    if (options->size && options->size != size)
        return sudoku_fail(search->error, row->line, "this grid's size is %d, not the %d given",
                           size, options->size);
    if (sudoku_shape_for_box(header[0], header[1], &given) && given.size == size)
        finder->boxes = given;
    else if (search->header.has_times && (header[0] != size || header[1] != size))
        return sudoku_fail(search->error, search->header.line,
                           "%dx%d is neither the size nor the box of the %dx%d grid below it",
                           header[0], header[1], size, size);

    /* Where the size is a square, the boxes are square too, and bars may only be there to help
     * the eye. */
    bool framed = row->box_width && size % row->box_width == 0 &&
                  (row->whole || (!search->one_line && !square_side(size)));
    if (options->box_height)
        sudoku_shape_for_box(options->box_height, options->box_width, shape);
    else if (finder->boxes.size == size && !(framed && row->whole))
        *shape = finder->boxes;
    else if (framed)
        sudoku_shape_for_box(size / row->box_width, row->box_width, shape);
    return SUDOKU_OK;
}

/* Tells whether a line is a larger grid that happens to be cut off at a square number of cells.
 * Its digits are then too large for the smaller size. */
static bool is_truncated(const struct search *search, const struct row *row, int size)
{
    if (!row->packed || search->finder->previous_size <= size)
        return false;
    for (int i = 0; i < row->count; i++)
        if (number_in(row->cells[i]) > size)
            return true;
    return false;
}

/* Tells whether what looks like a header is a truncated grid. It is if it stands within a list
 * of packed grids that has had no header, and is not their size or box side. */
static bool header_is_truncated_grid(const struct search *search, const struct row *row, int size)
{
    const struct row *header = &search->header;
    int number = header->header[0];
    return header->header_size == 1 && !search->finder->had_header && !header->after_gap &&
           header->line < row->line && row->packed && search->finder->previous_size == size &&
           number != size && number != square_side(size);
}

static enum sudoku_status take_one_line(const struct search *search, const struct row *row)
{
    struct block *block = &search->finder->block;
    int size = block->shape.size;
    if (header_is_truncated_grid(search, row, size))
        return sudoku_fail(search->error, search->header.line,
                           "this line is too short for a grid like those around it");
    if (is_truncated(search, row, size))
        return sudoku_fail(search->error, row->line,
                           "%d cells are too few for the size above, and their digits too large "
                           "for a %dx%d grid",
                           row->count, size, size);
    memcpy(block->cells, row->cells, (size_t)sudoku_cell_count(block->shape) * sizeof *row->cells);
    for (int i = 0; i < size; i++)
        block->line[i] = row->line;
    sudoku_rows_drop(search->rows);
    return SUDOKU_OK;
}

static enum sudoku_status refuse_rule(const struct search *search, int mark)
{
    return sudoku_fail(search->error, search->finder->block.line[0],
                       "a line of \"%c\" in this grid is a rule or a row of blanks; remove it, or "
                       "give --blank='%c'",
                       mark, mark);
}

static enum sudoku_status refuse_height(const struct search *search, int height)
{
    const struct block *block = &search->finder->block;
    int size = block->shape.size, side = square_side(size);
    if (search->rule_mark)
        return refuse_rule(search, search->rule_mark);
    if (is_grid_size(side))
        return sudoku_fail(search->error, block->line[0],
                           "this %dx%d grid ends after row %d; if each line is a %dx%d grid, give "
                           "--size %d",
                           size, size, height, side, side, side);
    if (height == 1)
        return sudoku_fail(search->error, block->line[0],
                           "these %d cells are no grid, and no more rows go with them", size);
    return sudoku_fail(search->error, block->line[0],
                       "the grid that starts here has %d rows of %d cells", height, size);
}

/* Refuses a row that does not fit the `height` rows above it. */
static enum sudoku_status refuse_row(const struct search *search, const struct row *row, int height)
{
    long first = search->finder->block.line[0];
    int width = search->format.margin + search->format.width,
        fields = width + search->format.padding;
    if (row->after_gap && (row->whole || abs(row->count - width) > 2))
        return refuse_height(search, height);
    /* If the second and third rows agree with each other, the first one is at fault. */
    const struct row *next = height == 1 ? sudoku_rows_peek(search->rows, 1) : NULL;
    bool blame_first =
        height == 1 &&
        (row->whole || (next ? next->count == row->count : square_side(row->count) > 0));
    return sudoku_fail(search->error, blame_first ? first : row->line,
                       "this line has %d %s, but line %ld has %d%s",
                       blame_first ? fields : row->count,
                       search->format.padding ? "fields" : "cells", blame_first ? row->line : first,
                       blame_first ? row->count : fields, spaces_hint(row));
}

/* Counts the cells of the block that have this mark. */
static int count_marks(const struct block *block, int mark)
{
    int count = 0;
    for (int i = 0; i < sudoku_cell_count(block->shape); i++)
        count += block->cells[i].kind == CELL_MARK && block->cells[i].value == mark;
    return count;
}

/* Gives the mark of a line that was passed over, preferring one that also marks blanks in the
 * block. It gives 0 if no line as wide as a row was passed over. */
static int doubtful_mark(const struct search *search)
{
    const struct block *block = &search->finder->block;
    if (search->above.width != block->shape.size)
        return search->rule_mark;
    for (int i = 0; i < sudoku_cell_count(block->shape); i++)
        if (block->cells[i].kind == CELL_MARK &&
            search->above.has_mark[(uint8_t)block->cells[i].value])
            return (int)block->cells[i].value;
    return search->rule_mark;
}

/* Tells whether a row, or several rules that may be rows, stand directly below the block. */
static bool runs_on(struct rows *rows, int size)
{
    return sudoku_rows_adjacent(rows, 0) || (rows->rule == size && rows->rules > 1);
}

static enum sudoku_status take_rows(struct search *search)
{
    struct rows *rows = search->rows;
    struct block *block = &search->finder->block;
    int size = block->shape.size, band = 0;
    bool banded = true;   /* The empty lines and the rules cut the grid into equal bands. */
    bool gapped = false;  /* A gap, or several rules that may be rows, stand within it. */
    bool skipped = false; /* A rule of marks, such as _____, stands above the next row. */
    /* This many rows have only a mark, and so may be rules that are as wide as a row. */
    int marked_rows = 0, mark = 0;
    int lines_above = search->above.width == size ? search->above.count : 0;
    search->rule_mark = lines_above ? search->above.mark : 0;
    for (int height = 0; height < size; sudoku_rows_drop(rows)) {
        const struct row *row = sudoku_rows_peek(rows, 0);
        if ((row ? row->rule : rows->rule) == size)
            search->rule_mark = '-';
        if (!row)
            return rows->stop == SUDOKU_END ? refuse_height(search, height) : stop(search);
        if (height && row->starts_grid)
            return refuse_height(search, height);
        bool apart = skipped || row->after_gap || row->rule;
        gapped |= (height && row->after_gap) || (row->rule == size && row->rules > 1);
        if ((skipped = !sudoku_row_fits(row, search->format))) {
            block->regular = false;
            if (row->filler)
                continue;
            return refuse_row(search, row, height);
        }
        block->regular &= row->packed == block->first.packed && row->count == size && !row->filler;
        if (row->filler && row->cells[0].kind == CELL_MARK) {
            mark = (int)row->cells[0].value;
            marked_rows++;
        }
        if (apart && !band)
            band = height;
        banded &= !band || (size % band == 0 && apart == (height % band == 0));
        memcpy(block->cells + height * size, row->cells + search->format.margin,
               (size_t)size * sizeof *row->cells);
        block->line[height++] = row->line;
    }
    block->regular &= banded;
    /* A stray gap or rule is harmless, unless a short grid ended there and the next one began. */
    if (!banded && sudoku_row_fits(sudoku_rows_adjacent(rows, 0), search->format))
        return refuse_height(search, band);
    /* A rule that is as wide as a row may have been a row, and then the last row that was taken
     * belongs to the next grid. That is not so if the rows stand together, in bands or in a single
     * frame, and no row follows them directly. */
    int rule = doubtful_mark(search);
    bool is_frame = banded && band != 1 && !gapped && lines_above <= 1;
    if (rule && (mark == rule || (gapped && !banded) ||
                 (count_marks(block, rule) && (!is_frame || runs_on(rows, size)))))
        return refuse_rule(search, rule);
    /* A row of one mark may have been a rule, unless that mark stands among clues too and no row
     * is left over. */
    if (marked_rows == 0 || marked_rows == size || is_blank_mark(mark, rows->options->blank))
        return SUDOKU_OK;
    const struct row *next = sudoku_rows_adjacent(rows, 0);
    if (count_marks(block, mark) <= marked_rows * size || (next && !next->rule))
        return refuse_rule(search, mark);
    return SUDOKU_OK;
}

enum sudoku_status sudoku_find_block(struct finder *finder, struct sudoku_read_error *error)
{
    struct search search = {.finder = finder, .rows = &finder->rows, .error = error};
    finder->block.zero_is_symbol = false;
    enum sudoku_status status = find_start(&search);
    if (status)
        return status;

    const struct row *row = sudoku_rows_peek(search.rows, 0);
    int width = search.format.width;
    int size = search.one_line ? square_side(width) : width;
    int one_liners = search.one_line ? finder->one_liners + 1 : 0;
    if (!search.rows->options->size && size != finder->previous_size)
        status = sudoku_confirm_size(search.rows, search.format, one_liners, error);
    if (status || (status = choose_shape(&search, row, size)))
        return status;

    struct block *block = &finder->block;
    block->first = *row;
    block->one_line = search.one_line;
    block->regular = search.candidates == 1 && row->count == width && !row->rewritten;
    status = search.one_line ? take_one_line(&search, row) : take_rows(&search);
    finder->previous_size = size;
    finder->labelled = search.format.labelled;
    finder->had_header |= search.headers > 0;
    return status;
}
