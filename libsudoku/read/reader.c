/* The public face of the reader. row.h lists the stages behind it. */
#include "libsudoku/read.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/plain.h"
#include "libsudoku/read/symbols.h"

enum { PLAIN_SIZE = 9 };

struct sudoku_reader {
    struct sudoku_read_options options;
    struct finder finder;
    enum sudoku_status status; /* once it is not SUDOKU_OK, it stays */
    struct sudoku_read_error error;
    long line;
};

static bool are_distinct_symbols(const char *symbols)
{
    for (const char *at = symbols; *at; at++)
        if (*at <= ' ' || *at > '~' || strchr(at + 1, *at))
            return false;
    return true;
}

/* Sets the size that the other options imply, and checks that they all agree. */
static enum sudoku_status settle_options(struct sudoku_read_options *options,
                                         struct sudoku_read_error *error)
{
    struct sudoku_shape shape = {.size = options->size};
    if ((options->box_height || options->box_width) &&
        (!sudoku_shape_for_box(options->box_height, options->box_width, &shape) ||
         (options->size && options->size != shape.size)))
        return sudoku_fault(error, 0, "boxes of %dx%d make no grid%s", options->box_height,
                            options->box_width, options->size ? " of the size given" : "");
    if (options->symbols) {
        if (!are_distinct_symbols(options->symbols))
            return sudoku_fault(error, 0, "--symbols takes ASCII characters, each once");
        int count = (int)strlen(options->symbols);
        if (!is_grid_size(count) || (shape.size && shape.size != count))
            return sudoku_fault(error, 0, "%d symbols make no grid%s", count,
                                shape.size ? " of the size given" : "");
        shape.size = count;
    }
    if (shape.size && !is_grid_size(shape.size))
        return sudoku_fault(error, 0, "no grid has size %d", shape.size);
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
    reader->finder.rows.options = &reader->options;
    return reader;
}

void sudoku_reader_close(struct sudoku_reader *reader)
{
    if (reader)
        sudoku_rows_free(&reader->finder.rows);
    free(reader);
}

void sudoku_reader_on_wait(struct sudoku_reader *reader, void (*before_wait)(void *context),
                           void *context)
{
    reader->finder.rows.lines.before_wait = before_wait;
    reader->finder.rows.lines.context = context;
}

enum sudoku_status sudoku_read(struct sudoku_reader *reader, struct sudoku_grid *grid)
{
    uint8_t plain[PLAIN_SIZE * PLAIN_SIZE];
    if (sudoku_read_plain(reader, plain, 1)) {
        reader->line = reader->finder.rows.lines.number;
        reader->status = sudoku_grid_blank(grid, (struct sudoku_shape){PLAIN_SIZE, 3, 3});
        if (!reader->status)
            memcpy(grid->cells, plain, sizeof plain);
        return reader->status;
    }
    const struct block *block = &reader->finder.block;
    if (!reader->status)
        reader->status = sudoku_find_block(&reader->finder, &reader->error);
    if (!reader->status)
        reader->status = sudoku_map_symbols(block, &reader->options, grid, &reader->error);
    if (!reader->status)
        reader->line = block->line[0];
    if (reader->status == SUDOKU_END && !reader->finder.previous_size)
        reader->status = sudoku_fault(&reader->error, 0, "no grid found");
    return reader->status;
}

/* Whether the options leave digits and dots with their usual meaning. */
static bool allows_plain(const struct sudoku_read_options *options)
{
    const char *blank = options->blank;
    return (!options->size || options->size == PLAIN_SIZE) && !options->symbols &&
           !options->column && (!blank || !strcmp(blank, "0") || !is_digit(blank[0]));
}

size_t sudoku_read_plain(struct sudoku_reader *reader, uint8_t *cells, size_t most)
{
    struct finder *finder = &reader->finder;
    if (reader->status || !most || !allows_plain(&reader->options) ||
        !sudoku_rows_idle(&finder->rows))
        return 0;
    bool twins;
    size_t taken = sudoku_plain_take(&finder->rows.lines, cells, most, &twins);
    if (taken) {
        finder->previous_size = PLAIN_SIZE;
        finder->rows.gap = false;
        finder->rows.twin_field = twins;
    }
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
