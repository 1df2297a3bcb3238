#include "commands/output/json.h"

json_t *json_of_grid(const struct sudoku_grid *grid)
{
    json_t *rows = json_array(), *row = NULL;
    for (int cell = 0; cell < sudoku_cell_count(grid->shape); cell++) {
        if (cell % grid->shape.size == 0)
            json_array_append_new(rows, row = json_array());
        json_array_append_new(row, json_integer(sudoku_grid_get(grid, cell)));
    }
    return rows;
}

json_t *json_of_record(long number, const struct sudoku_grid *grid)
{
    struct sudoku_shape shape = grid->shape;
    return json_pack("{sI si s[ii] so}", "number", (json_int_t)number, "size", shape.size, "box",
                     shape.box_height, shape.box_width, "grid", json_of_grid(grid));
}

json_t *json_of_cell(struct sudoku_shape shape, int cell)
{
    return json_pack("[ii]", cell / shape.size + 1, cell % shape.size + 1);
}

json_t *json_of_optional(int64_t value)
{
    return value < 0 ? json_null() : json_integer(value);
}

void json_print_line(FILE *out, json_t *object, json_t *more)
{
    json_object_update(object, more);
    json_dumpf(object, out, JSON_COMPACT); /* a failed write shows in ferror(out) */
    putc('\n', out);
    json_decref(object);
    json_decref(more);
}
