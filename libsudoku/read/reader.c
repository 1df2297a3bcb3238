/* This file holds the reader's public functions and its last stage. row.h describes the stages. */
#include "libsudoku/read.h"

#include "libsudoku/read/fast_path.h"

struct sudoku_reader {
    struct sudoku_read_options options;
    struct finder finder;
    struct layout layout; /* This is the layout of the last grid. */
    /* This is the layout before it, which is also tried if both are lines of cells only and have
     * one shape. A list of grids often switches between packed lines and lines of numbers,
     * because values out of range cannot be packed. */
    struct layout other;
    enum sudoku_status status; /* Once this is not SUDOKU_OK, it never changes. */
    struct sudoku_read_error error;
    long line;
};

/* Sets the size that the other options imply, and checks that they all agree. */
static enum sudoku_status settle_options(struct sudoku_read_options *options,
                                         struct sudoku_read_error *error)
{
    struct sudoku_shape shape = {.size = options->size};
    if ((options->box_height || options->box_width) &&
        (!sudoku_shape_for_box(options->box_height, options->box_width, &shape) ||
         (options->size && options->size != shape.size)))
        return sudoku_fail(error, 0, "boxes of %dx%d make no grid%s", options->box_height,
                           options->box_width, options->size ? " of the size given" : "");
    if (options->symbols) {
        for (const char *at = options->symbols; *at; at++)
            if (*at <= ' ' || *at > '~' || strchr(at + 1, *at))
                return sudoku_fail(error, 0, "--symbols takes ASCII characters, each once");
        int count = (int)strlen(options->symbols);
        if (!is_grid_size(count) || (shape.size && shape.size != count))
            return sudoku_fail(error, 0, "%d symbols make no grid%s", count,
                               shape.size ? " of the size given" : "");
        shape.size = count;
    }
    if (shape.size && !is_grid_size(shape.size))
        return sudoku_fail(error, 0, "no grid has size %d", shape.size);
    options->size = shape.size;
    return SUDOKU_OK;
}

struct sudoku_reader *sudoku_reader_open(int fd, const struct sudoku_read_options *options)
{
    struct sudoku_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->options = *options;
    reader->status = settle_options(&reader->options, &reader->error);
    reader->finder.rows.lines.fd = fd;
    reader->finder.rows.options = reader->finder.rows.words.options = &reader->options;
    reader->finder.rows.words.error = &reader->finder.rows.error;
    return reader;
}

void sudoku_reader_close(struct sudoku_reader *reader)
{
    if (!reader)
        return;
    sudoku_rows_free(&reader->finder.rows);
    sudoku_layout_free(&reader->layout);
    sudoku_layout_free(&reader->other);
    free(reader);
}

void sudoku_reader_on_wait(struct sudoku_reader *reader, bool (*before_wait)(void *context),
                           void *context)
{
    reader->finder.rows.lines.before_wait = before_wait;
    reader->finder.rows.lines.context = context;
}

static void swap_layouts(struct sudoku_reader *reader)
{
    struct layout last = reader->layout;
    reader->layout = reader->other;
    reader->other = last;
}

static bool are_interchangeable(const struct layout *a, const struct layout *b)
{
    return a->count && b->count && a->cells_only && b->cells_only &&
           sudoku_shape_equal(a->grid.shape, b->grid.shape);
}

/* Stage 5 turns the cells of a block into values, under the one alphabet that fits them all. */

enum { RANK_OF_X = 'x' - 'a', HEX = 16 };

struct alphabet {
    int value_of_a; /* It is 0 if the alphabet has no letters. */
    bool from_zero; /* The digit 0 stands for 1, and so on. */
};

static enum sudoku_status choose_alphabet(const struct block *block, struct alphabet *alphabet,
                                          struct sudoku_read_error *error)
{
    int size = block->shape.size;
    int zeros = 0, digits = 0, larger = 0; /* These count the numbers 0, 1 to 9, and 10 to N. */
    int blanks = 0;                        /* This counts the blanks that are not written as 0. */
    uint32_t letters = 0;                  /* This has a bit for each letter in use, except x. */
    for (const struct cell *cell = block->cells; cell < block->cells + size * size; cell++) {
        int rank = cell->kind == CELL_LETTER ? letter_rank((int)cell->value) : -1;
        if (cell->kind == CELL_NUMBER) {
            zeros += cell->value == 0;
            digits += cell->value >= 1 && cell->value <= 9;
            larger += cell->value >= 10 && cell->value <= size;
        } else if (rank >= 0 && rank != RANK_OF_X) {
            letters |= UINT32_C(1) << rank;
        } else {
            blanks++;
        }
    }
    if (block->zero_is_symbol) {
        *alphabet = (struct alphabet){11, true};
    } else if (letters && !digits && !larger) {
        *alphabet = (struct alphabet){1, false};
    } else if (letters && !larger && size > 9 && size <= LONGEST_ALPHABET) {
        /* Zero is a symbol if the last letter of the alphabet is missing, and either other marks
         * stand for the blanks or zeros are too rare to do so. */
        bool from_zero = zeros && !(letters >> (size - 10)) && (blanks || zeros <= size * 3 / 2);
        if (from_zero && size != HEX)
            return sudoku_fail(error, block->line[0],
                               "0 may be a blank or the first symbol; give --blank=0 or --symbols");
        *alphabet = (struct alphabet){10 + from_zero, from_zero};
    }
    return SUDOKU_OK;
}

static enum sudoku_status map_symbols(const struct block *block,
                                      const struct sudoku_read_options *options,
                                      struct sudoku_grid *grid, struct sudoku_read_error *error)
{
    int size = block->shape.size;
    struct alphabet alphabet = {0};
    enum sudoku_status status =
        options->symbols ? SUDOKU_OK : choose_alphabet(block, &alphabet, error);
    if (status || (status = sudoku_grid_blank(grid, block->shape)))
        return status;
    for (int i = 0; i < size * size; i++) {
        struct cell cell = block->cells[i];
        if (cell.kind == CELL_NUMBER) {
            bool shifted = alphabet.from_zero && cell.value >= 0 && cell.value <= 9;
            if (!sudoku_is_pencil_mark(cell.value, size) || !pencil_marks_are_blank(options))
                sudoku_grid_set(grid, i, cell.value + shifted);
        } else if (cell.kind == CELL_LETTER) {
            int rank = letter_rank((int)cell.value);
            if (alphabet.value_of_a && alphabet.value_of_a + rank <= size)
                sudoku_grid_set(grid, i, alphabet.value_of_a + rank);
            else if (rank != RANK_OF_X)
                return sudoku_fail(error, block->line[i / size],
                                   "\"%c\" is no symbol of this %dx%d grid; if it is meant, give "
                                   "--symbols or --blank",
                                   (int)cell.value, size, size);
        }
    }
    return SUDOKU_OK;
}

/* This is what the stages remember from one grid to the next, in a form that memcmp can compare. */
struct memory {
    long numbers[11];
    uint8_t roles[MOST_HEADINGS];
};

static struct memory memory_of(const struct finder *finder)
{
    const struct rows *rows = &finder->rows;
    struct memory memory = {.numbers = {rows->column.number, rows->column.picked,
                                        rows->column.headings, finder->boxes.box_height,
                                        finder->boxes.box_width, finder->previous_size,
                                        finder->had_header, rows->solution_field, rows->bracket,
                                        rows->gap, rows->rule}};
    memcpy(memory.roles, rows->column.role, sizeof memory.roles);
    return memory;
}

/* Reads a grid through all the stages. Its layout is learnt only if the stages read no text
 * beyond the grid and remember nothing new, because the fast path updates none of their state. */
static enum sudoku_status read_by_stages(struct sudoku_reader *reader, struct sudoku_grid *grid)
{
    const struct block *block = &reader->finder.block;
    struct rows *rows = &reader->finder.rows;
    long first_line = rows->lines.number + 1;
    struct memory before = memory_of(&reader->finder);
    rows->lines.copying = sudoku_rows_idle(rows);
    rows->lines.copied = 0;
    swap_layouts(reader);
    reader->layout.count = 0;

    enum sudoku_status status = sudoku_find_block(&reader->finder, &reader->error);
    if (status == SUDOKU_END && !reader->finder.previous_size)
        return sudoku_fail(&reader->error, 0, "no grid found");
    if (status || (status = map_symbols(block, &reader->options, grid, &reader->error)))
        return status;
    reader->line = block->line[0];

    sudoku_rows_finish_line(rows);
    struct memory after = memory_of(&reader->finder);
    if (rows->lines.copying && sudoku_rows_idle(rows) && !memcmp(&before, &after, sizeof after))
        sudoku_layout_learn(&reader->layout, block, rows->lines.copy, first_line, &reader->options);
    return SUDOKU_OK;
}

enum sudoku_status sudoku_read(struct sudoku_reader *reader, struct sudoku_grid *grid)
{
    const struct layout *layout = &reader->layout;
    struct lines *lines = &reader->finder.rows.lines;
    if (reader->status)
        return reader->status;
    if (layout->count)
        sudoku_lines_buffer(lines);
    if (!sudoku_take_alike(layout, lines, layout->grid.cells, 1)) {
        const struct layout *other = &reader->other;
        if (!are_interchangeable(layout, other) ||
            !sudoku_take_alike(other, lines, other->grid.cells, 1))
            return reader->status = read_by_stages(reader, grid);
        swap_layouts(reader);
    }

    reader->line = lines->number + 1 - layout->lines + layout->lines_above;
    size_t cells = (size_t)sudoku_cell_count(layout->grid.shape);
    if (memchr(layout->grid.cells, SUDOKU_OUT_OF_RANGE, cells))
        reader->status = sudoku_grid_copy(grid, &layout->grid);
    else if (!(reader->status = sudoku_grid_blank(grid, layout->grid.shape)))
        memcpy(grid->cells, layout->grid.cells, cells);
    return reader->status;
}

size_t sudoku_read_alike(struct sudoku_reader *reader, uint8_t *cells, size_t most)
{
    struct lines *lines = &reader->finder.rows.lines;
    return reader->status ? 0 : sudoku_take_alike(&reader->layout, lines, cells, most);
}

/* Tells whether the next line is 81 digits and dots, or two such grids with a comma between
 * them, and the options leave those characters their usual meaning. */
static bool is_plain_next(struct sudoku_reader *reader)
{
    const struct sudoku_read_options *options = &reader->options;
    struct rows *rows = &reader->finder.rows;
    if ((options->size && options->size != USUAL_SIZE) || options->symbols || options->column ||
        !sudoku_rows_idle(rows))
        return false;
    size_t length = sudoku_lines_buffer(&rows->lines);
    if (length != USUAL_CELLS && length != 2 * USUAL_CELLS + 1)
        return false;
    const char *line = rows->lines.buffer + rows->lines.start;
    return strspn(line, "0123456789.") == USUAL_CELLS &&
           (length == USUAL_CELLS ||
            (line[USUAL_CELLS] == ',' &&
             strspn(line + USUAL_CELLS + 1, "0123456789.") == USUAL_CELLS));
}

size_t sudoku_read_plain(struct sudoku_reader *reader, uint8_t *cells, size_t most)
{
    struct sudoku_grid grid = {0};
    if (reader->status || !most || !is_plain_next(reader))
        return 0;
    size_t taken = sudoku_read(reader, &grid) == SUDOKU_OK && grid.cells;
    if (taken) {
        memcpy(cells, grid.cells, USUAL_CELLS);
        taken += sudoku_read_alike(reader, cells + USUAL_CELLS, most - 1);
    }
    sudoku_grid_free(&grid);
    return taken;
}

long sudoku_reader_line(const struct sudoku_reader *reader)
{
    return reader->line;
}

const struct sudoku_read_error *sudoku_reader_error(const struct sudoku_reader *reader)
{
    return &reader->error;
}
