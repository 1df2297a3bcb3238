#include "commands/sudoku/format.h"

#include <inttypes.h>
#include <string.h>

#include "libsudoku/write.h"
#include "support/program.h"
#include "support/text.h"

enum { LARGEST_SIDE_BY_SIDE = 25 };

static const char GAP[] = "    ";

/* The longest line of a frame has a border, a colour and the longest number in each cell. */
enum { LINE_BYTES = SUDOKU_MAX_SIZE * sizeof "|\033[1;31m[-9223372036854775808]\033[0m" };

/* These two write text at `at`, and return its end. */

static inline char *write_cell(char *at, const struct frame *frame, int cell, int width,
                               bool colour)
{
    static const struct {
        char before, after;
        const char *colour;
    } styles[] = {
        [MARK_NONE] = {' ', ' ', NULL},          [MARK_CONFLICT] = {'(', ')', "\033[33m"},
        [MARK_WRONG] = {'[', ']', "\033[1;31m"}, [MARK_REPAIRED] = {'[', ']', "\033[1;32m"},
        [MARK_FILLED] = {' ', ' ', "\033[36m"},
    };
    int mark = frame->marks ? frame->marks[cell] : MARK_NONE;
    int64_t value = sudoku_grid_get(frame->grid, cell);
    colour = colour && mark != MARK_NONE;
    if (colour)
        at = stpcpy(at, styles[mark].colour);
    *at++ = styles[mark].before;
    char *end = at + width, *start = end - 1;
    if (value >= 0 && value <= 9)
        *start = ".123456789"[value];
    else
        start = write_decimal(end, value);
    while (start > at)
        *--start = ' ';
    *end++ = styles[mark].after;
    return colour ? stpcpy(end, "\033[0m") : end;
}

/* Line 0 of a frame is its top border, and a border follows each row of boxes. */
static char *write_line(char *at, struct frame frame, int line, int width, bool colour)
{
    struct sudoku_grid grid = *frame.grid; /* The compiler knows that no write can change a copy. */
    frame.grid = &grid;
    struct sudoku_shape shape = grid.shape;
    bool border = line % (shape.box_height + 1) == 0;
    int cell = (line - 1 - line / (shape.box_height + 1)) * shape.size;
    size_t box_columns = (size_t)shape.box_width * (size_t)(width + 2);
    for (int box = 0; box < shape.box_height; box++) {
        *at++ = border ? '+' : '|';
        if (border)
            at = (char *)memset(at, '-', box_columns) + box_columns;
        for (int i = 0; i < shape.box_width && !border; i++)
            at = write_cell(at, &frame, cell++, width, colour);
    }
    *at++ = border ? '+' : '|';
    return at;
}

static void print_side_by_side(const struct frame *frames, int count)
{
    static int colour = -1; /* Finding this out takes a system call, so it is done only once. */
    colour = colour < 0 ? wants_colour(stdout) : colour;
    struct sudoku_shape shape = frames->grid->shape;
    char text[3 * LINE_BYTES], *at = text;
    int widths[2];
    for (int i = 0; i < count; i++)
        widths[i] = sudoku_value_width(frames[i].grid);
    if (frames->title) {
        size_t first_columns =
            (size_t)(shape.size * (widths[0] + 2) + shape.box_height) + sizeof GAP;
        memset(text, ' ', first_columns);
        at = mempcpy(text, frames->title, strlen(frames->title));
        if (count > 1)
            at = stpcpy(text + first_columns, frames[1].title);
        *at++ = '\n';
    }
    for (int line = 0, last = shape.size + shape.box_width; line <= last; line++) {
        at = write_line(at, frames[0], line, widths[0], colour);
        if (count > 1)
            at = write_line(mempcpy(at, GAP, strlen(GAP)), frames[1], line, widths[1], colour);
        *at++ = '\n';
        /* The text is printed before it lacks room for a line of both frames. */
        if (line == last || at > text + LINE_BYTES) {
            fwrite_unlocked(text, 1, (size_t)(at - text), stdout);
            at = text;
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
