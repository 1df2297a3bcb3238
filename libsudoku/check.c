#include "libsudoku/check.h"

#include <string.h>

#include "libsudoku/check/findings.h"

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

static enum sudoku_reason reason_for(uint8_t cell_value)
{
    return cell_value == SUDOKU_BLANK          ? SUDOKU_REASON_BLANK
           : cell_value == SUDOKU_OUT_OF_RANGE ? SUDOKU_REASON_RANGE
                                               : SUDOKU_REASON_REPEAT;
}

/* Lists the findings of a unit of any size. */
static int list_findings_plainly(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                                 struct sudoku_finding *findings, uint16_t *cells)
{
    int size = grid->shape.size, left = 0, found = 0, used = 0;
    uint8_t occurrences[UINT8_MAX + 1] = {0};
    for (int i = 0; i < size; i++)
        occurrences[grid->cells[unit[i]]]++;
    /* A value that is no digit is wrong even once, so it is counted as if it were repeated. */
    occurrences[SUDOKU_BLANK] = partial ? 0 : 2;
    occurrences[SUDOKU_OUT_OF_RANGE] = 2;
    uint16_t wrong[SUDOKU_MAX_SIZE];
    for (int i = 0; i < size; i++) {
        wrong[left] = unit[i];
        left += occurrences[grid->cells[unit[i]]] > 1 ? 1 : 0;
    }
    /* Each round moves the cells that hold one value from `wrong` to a new finding. */
    while (left > 0) {
        struct sudoku_finding finding = {.value = sudoku_grid_get(grid, wrong[0]),
                                         .reason = reason_for(grid->cells[wrong[0]]),
                                         .first = (uint16_t)used};
        int kept = 0;
        for (int i = 0; i < left; i++) {
            if (sudoku_grid_get(grid, wrong[i]) == finding.value)
                cells[used++] = wrong[i];
            else
                wrong[kept++] = wrong[i];
        }
        left = kept;
        finding.count = (uint16_t)(used - finding.first);
        findings[found++] = finding;
    }
    return found;
}

enum { MASK_BITS = 64 };

/* Gives the same results as list_findings_plainly for a size of up to 64, but sooner. It keeps sets
 * of the unit's cells as bitmasks, in which bit i stands for unit[i].
 *
 * Where the wrong cells lie cannot be predicted, and a mispredicted branch costs about as much as
 * checking a valid unit. So the one loop that visits every cell does not branch on any. */
__attribute__((always_inline)) static inline int
list_findings_by_masks(const struct sudoku_grid *grid, const uint16_t *unit, int size, bool partial,
                       struct sudoku_finding *findings, uint16_t *cells)
{
    const uint8_t *values = grid->cells;
    uint64_t holders[UINT8_MAX + 1]; /* the cells that hold each value */
    uint64_t wrong = 0; /* includes the first cell of each finding, and no correct cell */
    memset(holders, 0, ((size_t)size + 1) * sizeof *holders);
    holders[SUDOKU_OUT_OF_RANGE] = 0;
#pragma GCC unroll 9
    for (int i = 0; i < size; i++) {
        uint64_t *same = &holders[values[unit[i]]];
        wrong |= *same;
        *same |= UINT64_C(1) << i;
    }
    wrong = partial ? wrong & ~holders[SUDOKU_BLANK] : wrong | holders[SUDOKU_BLANK];
    wrong |= holders[SUDOKU_OUT_OF_RANGE];

    int found = 0;
    uint64_t unlisted = UINT64_MAX >> (MASK_BITS - size); /* the cells that are in no finding yet */
    for (uint16_t used = 0; wrong &= unlisted; found++) {
        size_t cell = unit[__builtin_ctzll(wrong)];
        uint8_t value = values[cell];
        uint64_t same = holders[value] & unlisted;
        struct sudoku_finding *finding = &findings[found];
        finding->first = used;
        if (value == SUDOKU_OUT_OF_RANGE) {
            /* Cells that are out of range share one mask, but may have been typed differently. */
            finding->value = grid->typed[cell];
            finding->reason = SUDOKU_REASON_RANGE;
            for (uint64_t rest = same & (same - 1); rest; rest &= rest - 1)
                if (grid->typed[unit[__builtin_ctzll(rest)]] != finding->value)
                    same ^= rest & -rest;
        } else {
            finding->value = value;
            finding->reason = reason_for(value);
        }
        unlisted &= ~same;
        do
            cells[used++] = unit[__builtin_ctzll(same)];
        while (same &= same - 1);
        finding->count = (uint16_t)(used - finding->first);
    }
    return found;
}

int sudoku_list_findings(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                         struct sudoku_finding *findings, uint16_t *cells)
{
    int size = grid->shape.size;
    if (size == 9) /* The usual size gets its own copy, in which the size is a constant. */
        return list_findings_by_masks(grid, unit, 9, partial, findings, cells);
    if (size <= MASK_BITS)
        return list_findings_by_masks(grid, unit, size, partial, findings, cells);
    return list_findings_plainly(grid, unit, partial, findings, cells);
}

int sudoku_check_unit(const struct sudoku_grid *grid, const uint16_t *unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells)
{
    return sudoku_unit_is_plainly_valid(grid, unit)
               ? 0
               : sudoku_list_findings(grid, unit, partial, findings, cells);
}

/* Returns whether the rectangle of cells that starts at `corner` is a valid unit. */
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
