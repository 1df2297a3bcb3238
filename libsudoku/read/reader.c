#include "libsudoku/read.h"

#include <stdlib.h>
#include <string.h>

#include "libsudoku/read/fault.h"
#include "libsudoku/read/plain.h"

struct sudoku_reader {
    struct lines lines;
    struct sudoku_read_options options;
    struct sudoku_read_error error;
    long line;
    int64_t values[SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE];
};

struct sudoku_reader *sudoku_reader_open(int fd, const struct sudoku_read_options *options)
{
    struct sudoku_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->lines.fd = fd;
        reader->options = *options;
    }
    return reader;
}

void sudoku_reader_close(struct sudoku_reader *reader)
{
    if (reader)
        sudoku_lines_free(&reader->lines);
    free(reader);
}

static int split(char *text, int64_t *values)
{
    int count = 0, most = SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE;
    size_t run = strspn(text, "0123456789.");
    if (run >= SUDOKU_MIN_SIZE && (run > 20 || !text[run])) {
        for (; count < (int)run && count < most; count++)
            values[count] = text[count] == '.' ? 0 : text[count] - '0';
        return count;
    }
    for (char *end; count < most; text = end + strspn(end, ",")) {
        values[count] = strtoll(text, &end, 10);
        if (end == text)
            break;
        count++;
    }
    return count;
}

enum sudoku_status sudoku_read(struct sudoku_reader *reader, struct sudoku_grid *grid)
{
    struct sudoku_shape shape = {0};
    int filled = 0;
    while (!reader->error.message[0]) {
        char *text;
        enum sudoku_status status = sudoku_lines_next(&reader->lines, &text, &reader->error);
        if (status == SUDOKU_END && (filled || !reader->line))
            return sudoku_fault(&reader->error, reader->line, filled ? "too few rows" : "no grid");
        if (status)
            return status;
        int count = split(text, reader->values), size = count;
        if (count < 3)
            continue;
        if (!filled) {
            for (int side = 6; side * side <= count; side++)
                size = side * side == count ? side : size;
            reader->line = reader->lines.number;
            if (!sudoku_shape_for_size(size, &shape))
                return sudoku_fault(&reader->error, reader->line, "%d cells fit no grid", count);
            if (sudoku_grid_blank(grid, shape))
                return SUDOKU_NO_MEMORY;
        } else if (count != shape.size) {
            return sudoku_fault(&reader->error, reader->lines.number, "a row of %d cells", count);
        }
        for (int i = 0; i < count; i++) {
            bool blank = reader->values[i] == -1 && reader->options.minus_one_is_blank;
            sudoku_grid_set(grid, filled++, blank ? 0 : reader->values[i]);
        }
        if (filled == sudoku_cell_count(shape))
            return SUDOKU_OK;
    }
    return SUDOKU_BAD_INPUT;
}

size_t sudoku_read_plain(struct sudoku_reader *reader, uint8_t *cells, size_t most)
{
    size_t taken = reader->error.message[0] ? 0 : sudoku_plain_take(&reader->lines, cells, most);
    if (taken)
        reader->line = reader->lines.number;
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
