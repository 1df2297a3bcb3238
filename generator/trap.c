/* For each kind of trap there is a change to a grid that keeps some of the rules by construction.
 * The generator makes that change at a random place in a valid grid. If the result is not the
 * wanted trap, it tries another grid. */
#include "generator/trap.h"

#include <string.h>

#include "generator/fill.h"
#include "libsudoku/check.h"

const char *const trap_names[] = {"rows", "columns", "boxes", "diagonal", "sums", "range", NULL};

/* A small grid has no diagonal trap. If rows and columns are valid, a box that repeats a digit
 * implies a box that lacks the digit in the same band, and another in the same stack. With at most
 * 2 by 3 boxes, some invalid box then always lies on the diagonal. */
const char *trap_obstacle(struct sudoku_shape shape, enum trap_kind kind)
{
    return kind == TRAP_DIAGONAL && shape.size <= 6
               ? "below size 8 there is no such grid: valid rows, columns and diagonal boxes make "
                 "the other boxes valid"
               : NULL;
}

bool unit_is_valid(const struct sudoku_grid *grid, int unit)
{
    bool seen[UINT8_MAX + 1] = {[SUDOKU_BLANK] = true, [SUDOKU_OUT_OF_RANGE] = true};
    for (int i = 0; i < grid->shape.size; i++) {
        uint8_t value = grid->cells[sudoku_unit_cell(grid->shape, unit, i)];
        if (seen[value])
            return false;
        seen[value] = true;
    }
    return true;
}

bool sums_are_right(const struct sudoku_grid *grid)
{
    int n = grid->shape.size;
    for (int unit = 0; unit < 3 * n; unit++) {
        int64_t sum = 0;
        for (int i = 0; i < n; i++)
            sum += sudoku_grid_get(grid, sudoku_unit_cell(grid->shape, unit, i));
        if (sum != n * (n + 1) / 2)
            return false;
    }
    return true;
}

/* Opposite corners of a random rectangle inside one box: (row, column) and (row2, column2). */
struct rectangle {
    int row, column, row2, column2;
};

static int another_in_group(int line, int group, struct sudoku_random *random)
{
    return line - line % group + (line + 1 + sudoku_random_below(random, group - 1)) % group;
}

static struct rectangle random_rectangle(struct sudoku_shape shape, struct sudoku_random *random)
{
    struct rectangle corners;
    corners.row = sudoku_random_below(random, shape.size);
    corners.column = sudoku_random_below(random, shape.size);
    corners.row2 = another_in_group(corners.row, shape.box_height, random);
    corners.column2 = another_in_group(corners.column, shape.box_width, random);
    return corners;
}

/* Swaps two cells of one box. With `across_rows` they share a column, so only their two rows become
 * invalid. Otherwise they share a row, and only their two columns do. */
static void swap_in_box(struct sudoku_grid *grid, bool across_rows, struct sudoku_random *random)
{
    struct rectangle at = random_rectangle(grid->shape, random);
    int n = grid->shape.size, first = at.row * n + at.column;
    int second = across_rows ? at.row2 * n + at.column : at.row * n + at.column2;
    uint8_t held = grid->cells[first];
    grid->cells[first] = grid->cells[second];
    grid->cells[second] = held;
}

/* Adds 1 at two opposite corners and takes 1 from the other two, which keeps every sum. Does
 * nothing if a value would leave the range. */
static void shift_corners(struct sudoku_grid *grid, struct sudoku_random *random)
{
    struct rectangle at = random_rectangle(grid->shape, random);
    int n = grid->shape.size;
    uint8_t *row = grid->cells + at.row * n, *row2 = grid->cells + at.row2 * n;
    if (row[at.column] == n || row2[at.column2] == n || row[at.column2] == 1 ||
        row2[at.column] == 1)
        return;
    row[at.column]++;
    row2[at.column2]++;
    row[at.column2]--;
    row2[at.column]--;
}

/* Exchanges two digits along a cycle of rows, so that every row and column stays valid, but boxes
 * may not. Exchanging them in one row moves the first digit into a column that has it already. So
 * they are next exchanged in the row of that older copy, and so on until the cycle closes. */
static void exchange_digits(struct sudoku_grid *grid, struct sudoku_random *random)
{
    int n = grid->shape.size, first = 1 + sudoku_random_below(random, n);
    int second = 1 + another_in_group(first - 1, n, random);
    int row_of_first[SUDOKU_MAX_SIZE] = {0}, column_of_second[SUDOKU_MAX_SIZE] = {0};
    for (int cell = 0; cell < n * n; cell++) {
        if (grid->cells[cell] == first)
            row_of_first[cell % n] = cell / n;
        if (grid->cells[cell] == second)
            column_of_second[cell / n] = cell % n;
    }
    int start = sudoku_random_below(random, n), column = start;
    do {
        int row = row_of_first[column];
        grid->cells[row * n + column] = (uint8_t)second;
        column = column_of_second[row];
        grid->cells[row * n + column] = (uint8_t)first;
    } while (column != start);
}

/* Replaces every copy of a random digit by 0, N+1 or a negative value, depending on `turn`. The
 * negative value is minus the digit, which also fools a checker that drops the sign. It is never
 * -1, which some files use for a blank. */
static void replace_digit(struct sudoku_grid *grid, uint64_t turn, struct sudoku_random *random)
{
    enum { ZERO, ABOVE, NEGATIVE, VALUES };
    int n = grid->shape.size, least = turn % VALUES == NEGATIVE ? 2 : 1;
    int digit = least + sudoku_random_below(random, n - least + 1);
    const int values[VALUES] = {[ZERO] = 0, [ABOVE] = n + 1, [NEGATIVE] = -digit};
    for (int cell = 0; cell < n * n; cell++)
        if (grid->cells[cell] == digit)
            sudoku_grid_set(grid, cell, values[turn % VALUES]);
}

void trap_change(struct trap trap, struct sudoku_random *random, struct sudoku_grid *grid)
{
    switch (trap.kind) {
    case TRAP_ROWS:
    case TRAP_COLUMNS:
        swap_in_box(grid, trap.kind == TRAP_ROWS, random);
        break;
    case TRAP_BOXES:
    case TRAP_DIAGONAL:
        exchange_digits(grid, random);
        break;
    case TRAP_SUMS:
        shift_corners(grid, random);
        break;
    case TRAP_RANGE:
        replace_digit(grid, trap.turn, random);
        break;
    }
}

static bool diagonal_is_valid(const struct sudoku_grid *grid)
{
    int bands = grid->shape.box_width, stacks = grid->shape.box_height;
    for (int i = 0; i < bands && i < stacks; i++)
        if (!unit_is_valid(grid, SUDOKU_BOX * grid->shape.size + i * stacks + i))
            return false;
    return true;
}

void generate_trap(struct trap trap, struct sudoku_random *random, struct sudoku_grid *grid,
                   uint8_t *solution)
{
    do {
        generate_grid(grid->shape, random, solution);
        memcpy(grid->cells, solution, (size_t)sudoku_cell_count(grid->shape));
        trap_change(trap, random, grid);
    } while ((trap.kind == TRAP_DIAGONAL && !diagonal_is_valid(grid)) ||
             sudoku_is_valid(grid->shape, grid->cells, false));
}

int trap_errors(enum trap_kind kind, const struct sudoku_grid *grid, const uint8_t *solution,
                struct injected_error *errors)
{
    enum error_kind error = kind == TRAP_ROWS || kind == TRAP_COLUMNS ? ERROR_SWAP
                            : kind == TRAP_RANGE                      ? ERROR_RANGE
                                                                      : ERROR_DIGIT;
    int count = 0;
    for (int cell = 0; cell < sudoku_cell_count(grid->shape); cell++)
        if (grid->cells[cell] != solution[cell])
            errors[count++] = (struct injected_error){.cell = cell,
                                                      .was = solution[cell],
                                                      .now = sudoku_grid_get(grid, cell),
                                                      .kind = error};
    return count;
}
