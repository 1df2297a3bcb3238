/* --format, and grids written in it. */
#ifndef COMMANDS_OUTPUT_FORMAT_H
#define COMMANDS_OUTPUT_FORMAT_H

#include <stdio.h>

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

/* The formats' names, ended by NULL. */
extern const char *const format_names[];

/* Prints the blank line that parts the record of this number, from 1, from the one before it, in
 * the formats that have one. */
void format_begin_record(enum format format, long number);

/* Writes a grid and nothing else. */
void format_write_grid(FILE *out, enum format format, long number, const struct sudoku_grid *grid);

/* Does both, on standard output. */
void format_print_grid(enum format format, long number, const struct sudoku_grid *grid);

enum mark {
    MARK_NONE,
    MARK_CONFLICT, /* (5) */
    MARK_WRONG,    /* [5] */
    MARK_MENDED,   /* [5], in another colour */
    MARK_FILLED,   /* colour alone */
};

struct frame {
    const char *title; /* may be NULL */
    const struct sudoku_grid *grid;
    const uint8_t *marks; /* an enum mark for each cell; may be NULL */
};

/* Draws grids of one shape side by side, or one under another if they are too wide for that. */
void frames_print(FILE *out, const struct frame *frames, int count);

#endif
