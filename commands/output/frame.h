/* Grids drawn in frames, with marks that can be read without colour. */
#ifndef COMMANDS_OUTPUT_FRAME_H
#define COMMANDS_OUTPUT_FRAME_H

#include <stdio.h>

#include "libsudoku/grid.h"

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
