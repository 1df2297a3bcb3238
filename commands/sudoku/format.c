#include "commands/sudoku/format.h"

#include <inttypes.h>

#include "commands/output/json.h"
#include "libsudoku/write.h"
#include "support/program.h"
#include "support/text.h"

enum { LARGEST_SIDE_BY_SIDE = 25, MAX_SIDE_BY_SIDE = 2 };

static const char GAP[] = "    ";

static void print_cell(FILE *out, const struct frame *frame, int cell, int width, bool colour)
{
    static const struct {
        char before, after;
        const char *colour;
    } styles[] = {
        [MARK_NONE] = {' ', ' ', NULL},    [MARK_CONFLICT] = {'(', ')', "33"},
        [MARK_WRONG] = {'[', ']', "1;31"}, [MARK_REPAIRED] = {'[', ']', "1;32"},
        [MARK_FILLED] = {' ', ' ', "36"},
    };
    int mark = frame->marks ? frame->marks[cell] : MARK_NONE;
    int64_t value = sudoku_grid_get(frame->grid, cell);
    colour &= mark != MARK_NONE;
    if (colour)
        fprintf(out, "\033[%sm", styles[mark].colour);
    fprintf(out, "%c%*s%c%s", styles[mark].before, width,
            value ? phrase("%" PRId64, value).text : ".", styles[mark].after,
            colour ? "\033[0m" : "");
}

/* Prints one line of a frame. Line 0 is the top border, and a border follows each row of boxes. */
static void print_line(FILE *out, const struct frame *frame, int line, int width, bool colour)
{
    struct sudoku_shape shape = frame->grid->shape;
    bool border = line % (shape.box_height + 1) == 0;
    int row = line - 1 - line / (shape.box_height + 1);
    for (int column = 0; column < shape.size; column++) {
        if (column % shape.box_width == 0)
            putc(border ? '+' : '|', out);
        for (int i = 0; border && i < width + 2; i++)
            putc('-', out);
        if (!border)
            print_cell(out, frame, row * shape.size + column, width, colour);
    }
    putc(border ? '+' : '|', out);
}

static void print_side_by_side(FILE *out, const struct frame *frames, int count)
{
    struct sudoku_shape shape = frames->grid->shape;
    bool colour = wants_colour(out);
    int widths[MAX_SIDE_BY_SIDE];
    for (int i = 0; i < count; i++) {
        widths[i] = sudoku_value_width(frames[i].grid);
        int room = shape.size * (widths[i] + 2) + shape.box_height + (int)sizeof GAP;
        if (frames[i].title && i + 1 < count)
            fprintf(out, "%-*s", room, frames[i].title);
        else if (frames[i].title)
            fprintf(out, "%s\n", frames[i].title);
    }
    for (int line = 0; line <= shape.size + shape.box_width; line++) {
        for (int i = 0; i < count; i++) {
            print_line(out, &frames[i], line, widths[i], colour);
            fputs(i + 1 < count ? GAP : "\n", out);
        }
    }
}

void frames_print(FILE *out, const struct frame *frames, int count)
{
    int per_row = frames->grid->shape.size <= LARGEST_SIDE_BY_SIDE ? MAX_SIDE_BY_SIDE : 1;
    for (int i = 0; i < count; i += per_row)
        print_side_by_side(out, frames + i, count - i < per_row ? count - i : per_row);
}

const char *const format_names[] = {
    [FORMAT_TEXT] = "text", [FORMAT_GRID] = "grid", [FORMAT_LINE] = "line", [FORMAT_JSON] = "json",
    [FORMAT_CSV] = "csv",   [FORMAT_TSV] = "tsv",   [FORMAT_C] = "c",       NULL};

void format_separate(enum format format, long number)
{
    if (number > 1 && format != FORMAT_LINE && format != FORMAT_JSON)
        putchar('\n');
}

void format_print_grid(enum format format, long number, const struct sudoku_grid *grid)
{
    format_separate(format, number);
    switch (format) {
    case FORMAT_TEXT:
        frames_print(stdout, &(struct frame){.grid = grid}, 1);
        break;
    case FORMAT_GRID:
        sudoku_write_rows(stdout, grid);
        break;
    case FORMAT_LINE:
        sudoku_write_line(stdout, grid);
        break;
    case FORMAT_JSON:
        json_print_line(stdout, json_of_record(number, grid), json_object());
        break;
    case FORMAT_CSV:
        sudoku_write_separated(stdout, grid, ',');
        break;
    case FORMAT_TSV:
        sudoku_write_separated(stdout, grid, '\t');
        break;
    case FORMAT_C:
        sudoku_write_c(stdout, grid, number == 1 ? "grid" : phrase("grid%ld", number).text);
        break;
    }
}
