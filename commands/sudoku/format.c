#include "commands/sudoku/format.h"

#include <inttypes.h>

#include "libsudoku/write.h"
#include "support/program.h"
#include "support/text.h"

enum { LARGEST_SIDE_BY_SIDE = 25 };

static const char GAP[] = "    ";

static void print_cell(const struct frame *frame, int cell, int width, bool colour)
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
    colour &= mark != MARK_NONE;
    if (colour)
        print("\033[%sm", styles[mark].colour);
    putchar_unlocked(styles[mark].before);
    int64_t value = sudoku_grid_get(frame->grid, cell);
    if (value >= 0 && value <= 9) {
        /* This is the usual case, and it costs a tenth of what printf does. */
        for (int i = 1; i < width; i++)
            putchar_unlocked(' ');
        putchar_unlocked(".123456789"[value]);
    } else {
        printf("%*" PRId64, width, value);
    }
    putchar_unlocked(styles[mark].after);
    if (colour)
        print("\033[0m");
}

/* Prints one line of a frame. Line 0 is the top border, and a border follows each row of boxes. */
static void print_line(const struct frame *frame, int line, int width, bool colour)
{
    struct sudoku_shape shape = frame->grid->shape;
    bool border = line % (shape.box_height + 1) == 0;
    int row = line - 1 - line / (shape.box_height + 1);
    for (int column = 0; column < shape.size; column++) {
        if (column % shape.box_width == 0)
            putchar_unlocked(border ? '+' : '|');
        for (int i = 0; border && i < width + 2; i++)
            putchar_unlocked('-');
        if (!border)
            print_cell(frame, row * shape.size + column, width, colour);
    }
    putchar_unlocked(border ? '+' : '|');
}

static void print_side_by_side(const struct frame *frames, int count)
{
    struct sudoku_shape shape = frames->grid->shape;
    /* Asking about colour costs a system call, which a frame without marks can do without. */
    bool colour = (frames[0].marks || frames[count - 1].marks) && wants_colour(stdout);
    int widths[2];
    for (int i = 0; i < count; i++) {
        widths[i] = sudoku_value_width(frames[i].grid);
        int room = shape.size * (widths[i] + 2) + shape.box_height + (int)sizeof GAP;
        if (frames[i].title && i + 1 < count)
            printf("%-*s", room, frames[i].title);
        else if (frames[i].title)
            puts(frames[i].title);
    }
    for (int line = 0; line <= shape.size + shape.box_width; line++) {
        for (int i = 0; i < count; i++) {
            print_line(&frames[i], line, widths[i], colour);
            print("%s", i + 1 < count ? GAP : "\n");
        }
    }
}

void frames_print(const struct frame *frames, int count)
{
    int per_row = frames->grid->shape.size <= LARGEST_SIDE_BY_SIDE ? count : 1;
    for (int i = 0; i < count; i += per_row)
        print_side_by_side(frames + i, per_row);
}

void json_line_begin(long number, const struct sudoku_grid *grid)
{
    print("{\"number\":%ld,\"size\":%d,\"box\":[%d,%d]", number, grid->shape.size,
          grid->shape.box_height, grid->shape.box_width);
    json_line_add_grid("grid", grid);
}

void json_line_add_text(const char *key, const char *text)
{
    json_auto_t *string = json_string(text);
    print(",\"%s\":", key);
    /* Text that is not UTF-8 becomes null. A failed write shows in ferror. */
    json_dumpf(string ? string : json_null(), stdout, JSON_ENCODE_ANY);
}

void json_line_add_grid(const char *key, const struct sudoku_grid *grid)
{
    print(",\"%s\":%s", key, grid ? "[[" : "null");
    if (grid)
        sudoku_write_joined(stdout, grid, ",", "],[", "]]");
}

struct phrase json_cell_phrase(struct sudoku_shape shape, int cell)
{
    return print_phrase("[%d,%d]", cell / shape.size + 1, cell % shape.size + 1);
}

struct phrase json_optional_phrase(int64_t value)
{
    return value < 0 ? print_phrase("null") : print_phrase("%" PRId64, value);
}

const char *const format_names[] = {
    [FORMAT_TEXT] = "text", [FORMAT_GRID] = "grid", [FORMAT_LINE] = "line", [FORMAT_JSON] = "json",
    [FORMAT_CSV] = "csv",   [FORMAT_TSV] = "tsv",   [FORMAT_C] = "c",       NULL};

void format_separate(int format, long number)
{
    if (number > 1 && format != FORMAT_LINE && format != FORMAT_JSON)
        putchar('\n');
}

void format_print_grid(int format, long number, const struct sudoku_grid *grid)
{
    format_separate(format, number);
    switch ((enum format)format) {
    case FORMAT_TEXT:
        frames_print(&(struct frame){.grid = grid}, 1);
        break;
    case FORMAT_GRID:
        sudoku_write_rows(stdout, grid);
        break;
    case FORMAT_LINE:
        sudoku_write_line(stdout, grid);
        break;
    case FORMAT_JSON:
        json_line_begin(number, grid);
        puts("}");
        break;
    case FORMAT_CSV:
    case FORMAT_TSV:
        sudoku_write_separated(stdout, grid, format == FORMAT_CSV ? ',' : '\t');
        break;
    case FORMAT_C:
        sudoku_write_c(stdout, grid, number == 1 ? "grid" : print_phrase("grid%ld", number).text);
        break;
    }
}
