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

int sudoku_check_unit(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells)
{
    if (sudoku_unit_is_plainly_valid(grid, unit))
        return 0;
    int size = grid->shape.size, found = 0, used = 0;
    uint8_t times[256] = {0};
    bool listed[SUDOKU_MAX_SIZE];
    for (int i = 0; i < size; i++) {
        times[grid->cells[unit[i]]]++;
        listed[i] = false;
    }
    for (int i = 0; i < size; i++) {
        uint8_t held = grid->cells[unit[i]];
        enum sudoku_reason reason = held == SUDOKU_BLANK          ? SUDOKU_REASON_BLANK
                                    : held == SUDOKU_OUT_OF_RANGE ? SUDOKU_REASON_RANGE
                                                                  : SUDOKU_REASON_REPEAT;
        if (listed[i] || (reason == SUDOKU_REASON_REPEAT && times[held] == 1) ||
            (reason == SUDOKU_REASON_BLANK && partial))
            continue;
        int64_t value = sudoku_grid_get(grid, unit[i]);
        int first = used;
        for (int j = i; j < size; j++) {
            if (sudoku_grid_get(grid, unit[j]) == value) {
                listed[j] = true;
                cells[used++] = unit[j];
            }
        }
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
