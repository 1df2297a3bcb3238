/* Prints grids in each of the formats that --format offers. The text format draws a frame round a
 * grid, and can mark cells in a way that is readable without colour. */
#ifndef COMMANDS_SUDOKU_FORMAT_H
#define COMMANDS_SUDOKU_FORMAT_H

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

/* The name of each format. The list ends with NULL. */
extern const char *const format_names[];

/* Prints the blank line that separates a record from the one before it, in the formats that have
 * one. A record is all that is printed for one grid, and `number` counts them from 1. */
void format_separate(enum format format, long number);

/* Prints a record that holds only a grid, on standard output. */
void format_print_grid(enum format format, long number, const struct sudoku_grid *grid);

/* How a cell is shown in a frame. The examples are for a cell that holds 5. */
enum mark {
    MARK_NONE,
    MARK_CONFLICT, /* (5) */
    MARK_WRONG,    /* [5] */
    MARK_REPAIRED, /* [5], in another colour */
    MARK_FILLED,   /* 5, in colour */
};

struct frame {
    const char *title; /* may be NULL */
    const struct sudoku_grid *grid;
    const uint8_t *marks; /* an enum mark for each cell; may be NULL */
};

/* Draws grids of one shape side by side, or one under another if they are too wide for that. */
void frames_print(FILE *out, const struct frame *frames, int count);

#endif
