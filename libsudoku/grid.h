/* The grid, and the words and conventions that all of libsudoku shares.
 *
 *      +-----+-----+   A grid of size N has N x N cells, numbered from 0 in reading order.
 *      | 1 2 | 3 4 |   A unit is N cells that must hold each digit from 1 to N once. Units are
 *      | 3 4 | 1 2 |   numbered from 0 too: the N rows, then the N columns, then the N boxes in
 *      +-----+-----+   reading order. A band is a row of boxes, a stack a column of boxes.
 *      | 2 1 | 4 3 |
 *      | 4 3 | 2 1 |   A function that can fail returns an enum sudoku_status. None prints, exits,
 *      +-----+-----+   starts a thread or keeps global state, so any may run on many threads at
 *                      once, as long as no two of them write the same object.
 */
#ifndef SUDOKU_GRID_H
#define SUDOKU_GRID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "api.h"

SUDOKU_API_BEGIN

enum sudoku_status {
    SUDOKU_OK,
    SUDOKU_END,         /* A reader has no more grids. */
    SUDOKU_BAD_INPUT,   /* The input or the request makes no sense. */
    SUDOKU_UNSUPPORTED, /* The size is above a limit, or this build lacks a library. */
    SUDOKU_NO_MEMORY,
};

enum {
    SUDOKU_MIN_SIZE = 4,
    SUDOKU_MAX_SIZE = 225,
    /* The limit for repairing, solving and making puzzles, which keep a set of digits in one 64-bit
     * word. */
    SUDOKU_MAX_SEARCH_SIZE = 64,
    SUDOKU_BLANK = 0,
    SUDOKU_OUT_OF_RANGE = 255, /* A cell holds this in place of any value below 0 or above N. */
};

enum sudoku_unit_kind { SUDOKU_ROW, SUDOKU_COLUMN, SUDOKU_BOX };

struct sudoku_shape {
    int size, box_height, box_width;
};

/* A grid that owns its memory. Initialise it to {0}, and release it with sudoku_grid_free. */
struct sudoku_grid {
    struct sudoku_shape shape;
    uint8_t *cells; /* Each is a digit, SUDOKU_BLANK or SUDOKU_OUT_OF_RANGE. */
    /* The real value of each SUDOKU_OUT_OF_RANGE cell. The entries of other cells are undefined. */
    int64_t *typed;
};

/* Sets `shape` to the shape of that size whose boxes are as square as possible, and no taller than
 * wide. Returns false if the size is above the limit, or allows no boxes of at least 2x2. */
bool sudoku_shape_for_size(int size, struct sudoku_shape *shape);
/* Sets `shape` to the shape with such boxes. Returns false if a side is below 2, or the size is
 * above the limit. */
bool sudoku_shape_for_box(int height, int width, struct sudoku_shape *shape);

static inline bool sudoku_shape_equal(struct sudoku_shape a, struct sudoku_shape b)
{
    return a.box_height == b.box_height && a.box_width == b.box_width;
}

static inline int sudoku_cell_count(struct sudoku_shape shape)
{
    return shape.size * shape.size;
}

/* Returns the number of the box that holds `cell`, from 0 to N-1. */
static inline int sudoku_box_of(struct sudoku_shape shape, int cell)
{
    int row = cell / shape.size, column = cell % shape.size;
    return row - row % shape.box_height + column / shape.box_width;
}

/* Returns the cell at place `i` of `unit`, counting in reading order. */
int sudoku_unit_cell(struct sudoku_shape shape, int unit, int i);

/* Returns "row", "column" or "box". */
const char *sudoku_unit_name(enum sudoku_unit_kind kind);

/* The first function makes `grid` a blank grid of that shape, and the second makes `to` a copy of
 * `from`. Both reuse the grid's memory where they can. If memory runs out, they return
 * SUDOKU_NO_MEMORY and leave the grid as it was. */
enum sudoku_status sudoku_grid_blank(struct sudoku_grid *grid, struct sudoku_shape shape);
enum sudoku_status sudoku_grid_copy(struct sudoku_grid *to, const struct sudoku_grid *from);
void sudoku_grid_free(struct sudoku_grid *grid);

/* Returns a cell's value as it was typed, whether or not it is in range. */
static inline int64_t sudoku_grid_get(const struct sudoku_grid *grid, int cell)
{
    return grid->cells[cell] == SUDOKU_OUT_OF_RANGE ? grid->typed[cell] : grid->cells[cell];
}

static inline void sudoku_grid_set(struct sudoku_grid *grid, int cell, int64_t value)
{
    if (value >= 0 && value <= grid->shape.size) {
        grid->cells[cell] = (uint8_t)value;
    } else {
        grid->cells[cell] = SUDOKU_OUT_OF_RANGE;
        grid->typed[cell] = value;
    }
}

SUDOKU_API_END

#endif
