#include "generator/inject.h"

#include <stdlib.h>

#include "libsudoku/check.h"

const char *const error_kind_names[] = {"swap", "range", "digit", "blank", NULL};
const struct error_kinds default_error_kinds = {3, {ERROR_SWAP, ERROR_RANGE, ERROR_DIGIT}};

const char *inject_obstacle(struct sudoku_shape shape, int count, const struct error_kinds *kinds)
{
    if (count < 0 || count > sudoku_cell_count(shape))
        return "the grid does not have that many cells";
    bool only_swaps = true;
    for (int i = 0; i < kinds->count; i++)
        only_swaps &= kinds->kind[i] == ERROR_SWAP;
    return only_swaps && count % 2 ? "a swap changes two cells, so swaps alone need an even number"
                                   : NULL;
}

/* Chooses the cell that order[0] is to be swapped with, from the `remaining` unchanged cells, and
 * moves it to order[1]. Returns false if they all hold the same digit. It prefers a cell in another
 * row and column, because a swap along a line can lead halfway to another valid grid, and then a
 * repair needs fewer cells than were changed. */
static bool choose_partner(const struct sudoku_grid *grid, int *order, int remaining)
{
    int n = grid->shape.size, cell = order[0], chosen = 0;
    for (int i = 1; i < remaining; i++) {
        if (grid->cells[order[i]] == grid->cells[cell])
            continue;
        chosen = i;
        if (order[i] / n != cell / n && order[i] % n != cell % n)
            break;
    }
    if (!chosen)
        return false;
    int partner = order[chosen];
    order[chosen] = order[1];
    order[1] = partner;
    return true;
}

static int64_t wrong_value(enum error_kind kind, int was, int size, struct sudoku_random *random)
{
    if (kind == ERROR_DIGIT)
        return 1 + (was + sudoku_random_below(random, size - 1)) % size;
    if (kind == ERROR_BLANK)
        return SUDOKU_BLANK;
    /* The value is never -1, which some files use for a blank. */
    int beyond = 1 + sudoku_random_below(random, 8);
    return sudoku_random_below(random, 4) ? size + beyond : -1 - beyond;
}

/* Fills `errors` with changes to the first `count` cells of `order`. Returns false if a swap finds
 * no partner. */
static bool choose_errors(const struct sudoku_grid *grid, int *order, int count,
                          const struct error_kinds *kinds, struct sudoku_random *random,
                          struct injected_error *errors)
{
    for (int done = 0, turn = 0; done < count; turn++) {
        enum error_kind kind = kinds->kind[turn % kinds->count];
        int cell = order[done], was = grid->cells[cell];
        if (kind != ERROR_SWAP) {
            int64_t now = wrong_value(kind, was, grid->shape.size, random);
            errors[done++] = (struct injected_error){cell, was, now, kind};
        } else if (count - done >= 2) {
            if (!choose_partner(grid, order + done, sudoku_cell_count(grid->shape) - done))
                return false;
            int partner = order[done + 1], held = grid->cells[partner];
            errors[done++] = (struct injected_error){cell, was, held, kind};
            errors[done++] = (struct injected_error){partner, held, was, kind};
        }
    }
    return true;
}

enum sudoku_status inject_errors(struct sudoku_grid *grid, int count,
                                 const struct error_kinds *kinds, struct sudoku_random *random,
                                 struct injected_error *errors)
{
    if (inject_obstacle(grid->shape, count, kinds))
        return SUDOKU_BAD_INPUT;
    if (count == 0)
        return SUDOKU_OK;
    int cells = sudoku_cell_count(grid->shape);
    int *order = calloc((size_t)cells, sizeof *order);
    if (!order)
        return SUDOKU_NO_MEMORY;
    for (;;) {
        sudoku_random_order(random, order, cells);
        if (!choose_errors(grid, order, count, kinds, random, errors))
            continue;
        for (int i = 0; i < count; i++)
            sudoku_grid_set(grid, errors[i].cell, errors[i].now);
        if (!sudoku_is_valid(grid->shape, grid->cells, false))
            break;
        /* The errors happened to make another valid grid. */
        for (int i = 0; i < count; i++)
            sudoku_grid_set(grid, errors[i].cell, errors[i].was);
    }
    free(order);
    return SUDOKU_OK;
}
