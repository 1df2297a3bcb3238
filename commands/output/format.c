#include "commands/output/format.h"

#include "commands/output/frame.h"
#include "commands/output/json.h"
#include "libsudoku/write.h"

const char *const format_names[] = {"text", "grid", "line", "json", "csv", "tsv", "c", NULL};

void format_begin_record(enum format format, long number)
{
    if (number > 1 && format != FORMAT_LINE && format != FORMAT_JSON)
        putchar('\n');
}

void format_write_grid(FILE *out, enum format format, long number, const struct sudoku_grid *grid)
{
    switch (format) {
    case FORMAT_TEXT:
        frames_print(out, &(struct frame){.grid = grid}, 1);
        break;
    case FORMAT_GRID:
        sudoku_write_rows(out, grid);
        break;
    case FORMAT_LINE:
        sudoku_write_line(out, grid);
        break;
    case FORMAT_JSON:
        json_print_line(out, json_of_record(number, grid), json_object());
        break;
    case FORMAT_CSV:
        sudoku_write_separated(out, grid, ',');
        break;
    case FORMAT_TSV:
        sudoku_write_separated(out, grid, '\t');
        break;
    case FORMAT_C:
        sudoku_write_c(out, grid, number == 1 ? "grid" : phrase("grid%ld", number).text);
        break;
    }
}

void format_print_grid(enum format format, long number, const struct sudoku_grid *grid)
{
    format_begin_record(format, number);
    format_write_grid(stdout, format, number, grid);
}
