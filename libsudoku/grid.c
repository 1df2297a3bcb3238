#include "libsudoku/grid.h"

#include <stdlib.h>
#include <string.h>

bool sudoku_shape_for_box(int height, int width, struct sudoku_shape *shape)
{
    if (height < 2 || width < 2 || height > SUDOKU_MAX_SIZE / width)
        return false;
    *shape = (struct sudoku_shape){height * width, height, width};
    return true;
}

bool sudoku_shape_for_size(int size, struct sudoku_shape *shape)
{
    if (size > SUDOKU_MAX_SIZE)
        return false;
    int height = 1;
    for (int side = 2; side * side <= size; side++)
        if (size % side == 0)
            height = side;
    return sudoku_shape_for_box(height, size / height, shape);
}

int sudoku_unit_cell(struct sudoku_shape shape, int unit, int i)
{
    int n = shape.size, index = unit % n;
    if (unit / n == SUDOKU_ROW)
        return index * n + i;
    if (unit / n == SUDOKU_COLUMN)
        return i * n + index;
    /* A band has as many boxes as a box has rows. */
    int top = index - index % shape.box_height, left = index % shape.box_height * shape.box_width;
    return (top + i / shape.box_width) * n + left + i % shape.box_width;
}

const char *sudoku_unit_name(enum sudoku_unit_kind kind)
{
    static const char *const names[] = {"row", "column", "box"};
    return names[kind];
}

enum sudoku_status sudoku_grid_blank(struct sudoku_grid *grid, struct sudoku_shape shape)
{
    size_t count = (size_t)sudoku_cell_count(shape);
    if (!grid->typed || grid->shape.size != shape.size) {
        int64_t *block = malloc(count * sizeof *block + count);
        if (!block)
            return SUDOKU_NO_MEMORY;
        free(grid->typed);
        grid->typed = block;
        grid->cells = (uint8_t *)(block + count);
    }
    grid->shape = shape;
    memset(grid->cells, SUDOKU_BLANK, count);
    return SUDOKU_OK;
}

enum sudoku_status sudoku_grid_copy(struct sudoku_grid *to, const struct sudoku_grid *from)
{
    enum sudoku_status status = sudoku_grid_blank(to, from->shape);
    if (status == SUDOKU_OK)
        for (int cell = 0; cell < sudoku_cell_count(from->shape); cell++)
            sudoku_grid_set(to, cell, sudoku_grid_get(from, cell));
    return status;
}

void sudoku_grid_free(struct sudoku_grid *grid)
{
    free(grid->typed);
    *grid = (struct sudoku_grid){0};
}
