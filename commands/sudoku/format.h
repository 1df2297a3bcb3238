/* Prints grids on standard output, for ./sudoku and ./gen, in each of the formats that --format
 * offers. Only the main thread may call these functions. The text format draws a frame round a
 * grid, and can mark cells in a way that is readable without colour. */
#ifndef COMMANDS_SUDOKU_FORMAT_H
#define COMMANDS_SUDOKU_FORMAT_H

#include <stdio.h>

#include "commands/sudoku/print.h"
#include "libsudoku/grid.h"

enum format {
    FORMAT_TEXT,
    FORMAT_GRID,
    FORMAT_LINE,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_C,
};

/* The name of each format. The list ends with NULL. */
extern const char *const format_names[];

/* Returns whether the format has room for a report, and not only for a grid. */
static inline bool format_is_report(int format)
{
    return format == FORMAT_TEXT || format == FORMAT_JSON;
}

/* Prints the blank line between the output for grid `number` and that for the grid before it, in
 * the formats that have one. Grids are numbered from 1, and `format` is an enum format. */
void format_separate(int format, long number);

/* Calls format_separate, and then prints the grid with nothing about it. */
void format_print_grid(int format, long number, const struct sudoku_grid *grid);

/* These print a JSON object on one line, piece by piece, because building it of Jansson's objects
 * would take ten times as long. json_line_begin prints the keys `number`, `size`, `box` and `grid`.
 * json_line_add_grid prints a key whose value is an array of rows, or null if `grid` is NULL.
 * json_line_add_text prints a key whose value is a string, which it escapes; any string from a user
 * or a plug-in needs it. The caller prints all other keys, and the closing brace. */
void json_line_begin(long number, const struct sudoku_grid *grid);
void json_line_add_grid(const char *key, const struct sudoku_grid *grid);
void json_line_add_text(const char *key, const char *text);

/* These word values as JSON. A cell is [row,column], counted from 1, and an optional number is null
 * if it is negative. */
struct phrase json_cell_phrase(struct sudoku_shape shape, int cell);
struct phrase json_optional_phrase(int64_t value);

static inline const char *json_truth(bool value)
{
    return value ? "true" : "false";
}

/* Returns what goes before item `index` of a JSON array. */
static inline const char *json_joint(int index)
{
    return index ? "," : "";
}

/* How a cell is shown in a frame. The examples are for a cell that holds 5. */
enum mark {
    MARK_NONE,
    MARK_CONFLICT, /* (5) */
    MARK_WRONG,    /* [5] */
    MARK_REPAIRED, /* [5], in another colour */
    MARK_FILLED,   /* 5, in colour */
};

struct frame {
    const char *title; /* a short one; of two frames, both have one or neither has */
    const struct sudoku_grid *grid;
    const uint8_t *marks; /* an enum mark for each cell; may be NULL */
};

/* Draws one grid, or two of one shape side by side, or one under another if they are too wide for
 * that. */
void frames_print(const struct frame *frames, int count);

#endif
