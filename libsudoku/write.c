#include "libsudoku/write.h"

#include <inttypes.h>
#include <string.h>

enum { LARGEST_PACKED = 9, PACKED_ROOM = 96 };

int sudoku_value_width(const struct sudoku_grid *grid)
{
    int width = 1 + (grid->shape.size >= 10) + (grid->shape.size >= 100);
    const uint8_t *end = grid->cells + sudoku_cell_count(grid->shape);
    for (const uint8_t *at = grid->cells;
         (at = memchr(at, SUDOKU_OUT_OF_RANGE, (size_t)(end - at))); at++) {
        int needed = snprintf(NULL, 0, "%" PRId64, grid->typed[at - grid->cells]);
        width = needed > width ? needed : width;
    }
    return width;
}

/* The caller of these two holds the stream's lock. They put characters straight into its buffer,
 * which costs a tenth of what fputs and fprintf do. */
static inline void put_text(FILE *out, const char *text)
{
    while (*text)
        putc_unlocked(*text++, out);
}

static inline void put_cell(FILE *out, const struct sudoku_grid *grid, int cell)
{
    int value = grid->cells[cell];
    if (value == SUDOKU_OUT_OF_RANGE) {
        fprintf(out, "%" PRId64, grid->typed[cell]);
        return;
    }
    if (value >= 100)
        putc_unlocked('0' + value / 100, out);
    if (value >= 10)
        putc_unlocked('0' + value / 10 % 10, out);
    putc_unlocked('0' + value % 10, out);
}

void sudoku_write_joined(FILE *out, const struct sudoku_grid *grid, const char *between_cells,
                         const char *between_rows, const char *end)
{
    int n = grid->shape.size;
    flockfile(out);
    for (int row = 0; row < n; row++) {
        const char *after_row = row + 1 < n ? between_rows : end;
        for (int column = 0; column < n; column++) {
            put_cell(out, grid, row * n + column);
            put_text(out, column + 1 < n ? between_cells : after_row);
        }
    }
    funlockfile(out);
}

void sudoku_write_rows(FILE *out, const struct sudoku_grid *grid)
{
    sudoku_write_separated(out, grid, ' ');
}

void sudoku_write_separated(FILE *out, const struct sudoku_grid *grid, char separator)
{
    sudoku_write_joined(out, grid, (char[]){separator, 0}, "\n", "\n");
}

void sudoku_write_c(FILE *out, const struct sudoku_grid *grid, const char *name)
{
    fprintf(out, "int %s[%d][%d] = {\n    {", name, grid->shape.size, grid->shape.size);
    sudoku_write_joined(out, grid, ", ", "},\n    {", "},\n};\n");
}

void sudoku_write_line(FILE *out, const struct sudoku_grid *grid)
{
    int count = sudoku_cell_count(grid->shape);
    if (grid->shape.size > LARGEST_PACKED ||
        memchr(grid->cells, SUDOKU_OUT_OF_RANGE, (size_t)count)) {
        sudoku_write_joined(out, grid, " ", " ", "\n");
        return;
    }
    /* The loop has a fixed length, a multiple of 16, so that compilers give it vector code. */
    char line[PACKED_ROOM] = {0};
    memcpy(line, grid->cells, (size_t)count);
    for (int i = 0; i < PACKED_ROOM; i++)
        line[i] = (char)(line[i] + '0');
    line[count] = '\n';
    fwrite(line, 1, (size_t)count + 1, out);
}
