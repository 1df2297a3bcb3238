#include "libsudoku/write.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_PACKED = 9 };

int sudoku_value_width(const struct sudoku_grid *grid)
{
    int width = snprintf(NULL, 0, "%d", grid->shape.size);
    for (int cell = 0; cell < sudoku_cell_count(grid->shape); cell++) {
        if (grid->cells[cell] == SUDOKU_OUT_OF_RANGE) {
            int needed = snprintf(NULL, 0, "%" PRId64, grid->typed[cell]);
            width = needed > width ? needed : width;
        }
    }
    return width;
}

static void write_numbers(FILE *out, const struct sudoku_grid *grid, int per_line, char separator)
{
    for (int cell = 0; cell < sudoku_cell_count(grid->shape); cell++) {
        int64_t value = sudoku_grid_get(grid, cell);
        /* This is the usual case, and putc costs a tenth of what fprintf does. */
        if (value >= 0 && value <= 9)
            putc('0' + (int)value, out);
        else
            fprintf(out, "%" PRId64, value);
        putc((cell + 1) % per_line ? separator : '\n', out);
    }
}

void sudoku_write_rows(FILE *out, const struct sudoku_grid *grid)
{
    sudoku_write_separated(out, grid, ' ');
}

void sudoku_write_separated(FILE *out, const struct sudoku_grid *grid, char separator)
{
    write_numbers(out, grid, grid->shape.size, separator);
}

void sudoku_write_c(FILE *out, const struct sudoku_grid *grid, const char *name)
{
    int n = grid->shape.size;
    fprintf(out, "int %s[%d][%d] = {\n", name, n, n);
    for (int cell = 0; cell < n * n; cell++)
        fprintf(out, "%s%" PRId64 "%s", cell % n ? "" : "    {", sudoku_grid_get(grid, cell),
                (cell + 1) % n ? ", " : "},\n");
    fputs("};\n", out);
}

void sudoku_write_line(FILE *out, const struct sudoku_grid *grid)
{
    int count = sudoku_cell_count(grid->shape);
    if (grid->shape.size > LARGEST_PACKED ||
        memchr(grid->cells, SUDOKU_OUT_OF_RANGE, (size_t)count)) {
        write_numbers(out, grid, count, ' ');
        return;
    }
    char line[LARGEST_PACKED * LARGEST_PACKED + 1];
    for (int cell = 0; cell < count; cell++)
        line[cell] = (char)('0' + grid->cells[cell]);
    line[count] = '\n';
    fwrite(line, 1, (size_t)count + 1, out);
}
