#include "commands/output/format.h"

#include "commands/output/frame.h"
#include "commands/output/json.h"
#include "libsudoku/write.h"

const char *const format_names[] = {"text", "grid", "line", "json", NULL};

void format_begin_record(enum format format, long number)
{
    if (number > 1 && (format == FORMAT_TEXT || format == FORMAT_GRID))
        putchar('\n');
}

void format_print_grid(enum format format, long number, const struct sudoku_grid *grid)
{
    format_begin_record(format, number);
    if (format == FORMAT_TEXT)
        frames_print(stdout, &(struct frame){.grid = grid}, 1);
    else if (format == FORMAT_GRID)
        sudoku_write_rows(stdout, grid);
    else if (format == FORMAT_LINE)
        sudoku_write_line(stdout, grid);
    else
        json_print_line(stdout, json_of_record(number, grid), json_object());
}
