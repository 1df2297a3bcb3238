#include "libsudoku/check.h"

#include <string.h>

const char *sudoku_reason_name(enum sudoku_reason reason)
{
    static const char *const names[] = {"repeat", "range", "blank"};
    return names[reason];
}

void sudoku_list_units(struct sudoku_shape shape, uint16_t *cells)
{
    for (int unit = 0; unit < 3 * shape.size; unit++)
        for (int i = 0; i < shape.size; i++)
            *cells++ = (uint16_t)sudoku_unit_cell(shape, unit, i);
}

/* Lists the unit's cells that belong to some finding, and returns how many. It does not branch on a
 * cell, since where the bad ones lie cannot be predicted. */
static int list_bad_cells(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                          uint16_t *bad)
{
    int size = grid->shape.size, count = 0;
    uint8_t times[256];
    memset(times, 0, (size_t)size + 1);
    times[SUDOKU_OUT_OF_RANGE] = 0;
    for (int i = 0; i < size; i++)
        times[grid->cells[unit[i]]]++;
    times[SUDOKU_BLANK] = partial ? 0 : 2;
    times[SUDOKU_OUT_OF_RANGE] = 2;
    for (int i = 0; i < size; i++) {
        bad[count] = unit[i];
        count += times[grid->cells[unit[i]]] > 1 ? 1 : 0;
    }
    return count;
}

int sudoku_check_unit(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells)
{
    if (sudoku_unit_is_plainly_valid(grid, unit))
        return 0;
    uint16_t bad[SUDOKU_MAX_SIZE];
    int found = 0, used = 0;
    /* Each round moves the cells of one value from `bad` to a finding. */
    for (int left = list_bad_cells(grid, unit, partial, bad); left > 0;) {
        int64_t value = sudoku_grid_get(grid, bad[0]);
        int first = used, kept = 0;
        for (int i = 0; i < left; i++) {
            if (sudoku_grid_get(grid, bad[i]) == value)
                cells[used++] = bad[i];
            else
                bad[kept++] = bad[i];
        }
        left = kept;
        enum sudoku_reason reason = value == SUDOKU_BLANK                   ? SUDOKU_REASON_BLANK
                                    : value < 0 || value > grid->shape.size ? SUDOKU_REASON_RANGE
                                                                            : SUDOKU_REASON_REPEAT;
        findings[found++] =
            (struct sudoku_finding){value, reason, (uint16_t)first, (uint16_t)(used - first)};
    }
    return found;
}

/* Whether the rectangle of cells that starts at `corner` is a valid unit. */
static bool rectangle_is_valid(const uint8_t *corner, int size, int height, int width, bool partial)
{
    bool seen[SUDOKU_MAX_SIZE + 1];
    memset(seen, 0, (size_t)size + 1);
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++) {
            int value = corner[row * size + column];
            if (value == SUDOKU_BLANK ? !partial : value > size || seen[value])
                return false;
            seen[value] = true;
        }
    }
    return true;
}

bool sudoku_is_valid(struct sudoku_shape shape, const uint8_t *cells, bool partial)
{
    int n = shape.size;
    for (int i = 0; i < n; i++) {
        const uint8_t *box = cells + sudoku_unit_cell(shape, SUDOKU_BOX * n + i, 0);
        if (!rectangle_is_valid(cells + i * n, n, 1, n, partial) ||
            !rectangle_is_valid(cells + i, n, n, 1, partial) ||
            !rectangle_is_valid(box, n, shape.box_height, shape.box_width, partial))
            return false;
    }
    return true;
}
