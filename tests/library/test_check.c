/* Tests the shapes of grids, the values of cells, the findings of a check, and the writers. */
#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "libsudoku/check.h"
#include "libsudoku/write.h"
#include "tests/unit.h"

static struct sudoku_grid valid_grid(int size)
{
    struct sudoku_shape shape;
    struct sudoku_grid grid = {0};
    assert_true(sudoku_shape_for_size(size, &shape));
    assert_int_equal(sudoku_grid_blank(&grid, shape), SUDOKU_OK);
    generate_grid(shape, &(struct sudoku_random){1}, grid.cells);
    return grid;
}

static int check_unit(const struct sudoku_grid *grid, int unit, bool partial,
                      struct sudoku_finding *findings, uint16_t *cells)
{
    uint16_t members[SUDOKU_MAX_SIZE] = {0};
    for (int i = 0; i < grid->shape.size; i++)
        members[i] = (uint16_t)sudoku_unit_cell(grid->shape, unit, i);
    return sudoku_check_unit(grid, members, partial, findings, cells);
}

TEST(boxes_are_as_square_as_can_be_and_wider_than_tall)
{
    static const int boxes[][2] = {{2, 2}, {2, 3}, {2, 4}, {3, 3},
                                   {2, 5}, {3, 4}, {8, 9}, {15, 15}};
    for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++) {
        struct sudoku_shape shape;
        assert_true(sudoku_shape_for_size(boxes[i][0] * boxes[i][1], &shape));
        assert_int_equal(shape.box_height, boxes[i][0]);
        assert_int_equal(shape.box_width, boxes[i][1]);
    }
}

TEST(sizes_with_no_boxes_or_past_the_limit_have_no_shape)
{
    static const int sizes[] = {INT32_MIN, -4, 0, 1, 2, 3, 5, 7, 223, 226, 256, INT32_MAX};
    struct sudoku_shape shape;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
        assert_false(sudoku_shape_for_size(sizes[i], &shape));
    assert_false(sudoku_shape_for_box(1, 9, &shape));
    assert_false(sudoku_shape_for_box(2, 113, &shape));
    assert_false(sudoku_shape_for_box(65536, 65537, &shape));
}

TEST(each_cell_lies_in_its_own_row_column_and_box)
{
    static uint16_t listed[3 * SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE];
    static const int boxes[][2] = {{2, 2}, {2, 3}, {3, 2}, {3, 4}, {7, 2}, {15, 15}};
    for (size_t b = 0; b < sizeof boxes / sizeof *boxes; b++) {
        struct sudoku_shape shape;
        int height = boxes[b][0], width = boxes[b][1], n = height * width;
        assert_true(sudoku_shape_for_box(height, width, &shape));
        sudoku_list_units(shape, listed);
        for (int cell = 0; cell < n * n; cell++) {
            int row = cell / n, column = cell % n;
            int box = row / height * (n / width) + column / width;
            assert_int_equal(sudoku_box_of(shape, cell), box);
            assert_int_equal(listed[row * n + column], cell);
            assert_int_equal(listed[(n + column) * n + row], cell);
            assert_int_equal(listed[(2 * n + box) * n + row % height * width + column % width],
                             cell);
        }
    }
}

TEST(a_copy_keeps_every_value_as_it_was_typed)
{
    static const int64_t values[] = {0, 9, 10, -3, 255, 256, 257, INT64_MIN, INT64_MAX};
    struct sudoku_grid grid = valid_grid(9), copy = valid_grid(4);
    for (int cell = 0; cell < 9; cell++)
        sudoku_grid_set(&grid, cell, values[cell]);
    assert_int_equal(sudoku_grid_copy(&copy, &grid), SUDOKU_OK);
    sudoku_grid_free(&grid);
    for (int cell = 0; cell < 9; cell++) {
        assert_int_equal(sudoku_grid_get(&copy, cell), values[cell]);
        assert_int_equal(copy.cells[cell] == SUDOKU_OUT_OF_RANGE, cell >= 2);
    }
    sudoku_grid_free(&copy);
}

TEST(a_finding_is_one_value_with_all_its_cells)
{
    static const int64_t row[] = {6, -3, 0, 6, 257, 1, -3, 0, 6};
    static const uint16_t places[] = {0, 3, 8, 1, 6, 2, 7, 4};
    static const struct sudoku_finding expected[] = {{6, SUDOKU_REASON_REPEAT, 0, 3},
                                                     {-3, SUDOKU_REASON_RANGE, 3, 2},
                                                     {0, SUDOKU_REASON_BLANK, 5, 2},
                                                     {257, SUDOKU_REASON_RANGE, 7, 1}};
    struct sudoku_grid grid = valid_grid(9);
    struct sudoku_finding findings[9];
    uint16_t cells[9];
    for (int cell = 0; cell < 9; cell++)
        sudoku_grid_set(&grid, cell, row[cell]);
    assert_int_equal(check_unit(&grid, 0, false, findings, cells), 4);
    assert_memory_equal(cells, places, sizeof places);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(findings[i].value, expected[i].value);
        assert_int_equal(findings[i].reason, expected[i].reason);
        assert_int_equal(findings[i].first, expected[i].first);
        assert_int_equal(findings[i].count, expected[i].count);
    }
    assert_int_equal(check_unit(&grid, 0, true, findings, cells), 3);
    assert_int_equal(findings[2].value, 257);
    sudoku_grid_free(&grid);
}

/* The fast code keeps a unit's digits in 64 bits, so the sizes around 64 matter most. */
TEST(no_value_can_stand_in_for_another_in_a_unit)
{
    static const int sizes[] = {4, 9, 62, 63, 64, 65, 128};
    struct sudoku_finding findings[SUDOKU_MAX_SIZE];
    uint16_t cells[SUDOKU_MAX_SIZE];
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        struct sudoku_grid grid = valid_grid(sizes[s]);
        for (int cell = 0; cell < sizes[s]; cell++) {
            int was = grid.cells[cell];
            for (int value = -1; value <= sizes[s] + 1; value++) {
                sudoku_grid_set(&grid, cell, value);
                assert_int_equal(check_unit(&grid, 0, false, findings, cells), value != was);
            }
            sudoku_grid_set(&grid, cell, was);
        }
        sudoku_grid_free(&grid);
    }
}

/* Asserts that the findings of the first row are those that the definition gives: one for each
 * wrong value, in the order of their first cells, and each with all the cells that hold it. */
static void assert_findings_of_first_row(const struct sudoku_grid *grid, bool partial)
{
    struct sudoku_finding findings[SUDOKU_MAX_SIZE], *finding = findings;
    uint16_t cells[SUDOKU_MAX_SIZE], holders[SUDOKU_MAX_SIZE];
    int size = grid->shape.size, found = check_unit(grid, 0, partial, findings, cells);
    for (int cell = 0; cell < size; cell++) {
        int64_t value = sudoku_grid_get(grid, cell);
        size_t count = 0;
        for (int other = 0; other < size; other++)
            if (sudoku_grid_get(grid, other) == value)
                holders[count++] = (uint16_t)other;
        bool out_of_range = value < 0 || value > size;
        if (!(value == 0 ? !partial : out_of_range || count > 1) || holders[0] != cell)
            continue;
        assert_true(finding < findings + found);
        assert_int_equal(finding->value, value);
        assert_int_equal(finding->reason, value == 0     ? SUDOKU_REASON_BLANK
                                          : out_of_range ? SUDOKU_REASON_RANGE
                                                         : SUDOKU_REASON_REPEAT);
        assert_int_equal(finding->count, count);
        assert_memory_equal(cells + finding->first, holders, count * sizeof *holders);
        finding++;
    }
    assert_int_equal(finding - findings, found);
}

/* Size 9, the other sizes up to 64, and the larger sizes each have code of their own. */
TEST(random_units_of_any_size_give_the_findings_of_the_definition)
{
    static const int sizes[] = {4, 9, 16, 63, 64, 65, 225};
    struct sudoku_random random = {1};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        int size = sizes[s];
        struct sudoku_grid grid = valid_grid(size);
        for (int round = 0; round < 300; round++) {
            for (int cell = 0; cell < size; cell++)
                sudoku_grid_set(&grid, cell, cell + 1);
            /* Every other round draws from few values, so that those out of range repeat too. */
            int choices = round % 2 ? size + 6 : 6;
            for (int left = sudoku_random_below(&random, 2 * size); left > 0; left--) {
                int cell = sudoku_random_below(&random, size);
                sudoku_grid_set(&grid, cell, sudoku_random_below(&random, choices) - 3);
            }
            assert_findings_of_first_row(&grid, false);
            assert_findings_of_first_row(&grid, true);
        }
        sudoku_grid_free(&grid);
    }
}

TEST(a_partial_check_forgives_only_blanks)
{
    struct sudoku_grid grid = valid_grid(6);
    grid.cells[0] = grid.cells[1] = SUDOKU_BLANK;
    assert_true(sudoku_is_valid(grid.shape, grid.cells, true));
    assert_false(sudoku_is_valid(grid.shape, grid.cells, false));
    grid.cells[0] = grid.cells[2];
    assert_false(sudoku_is_valid(grid.shape, grid.cells, true));
    grid.cells[0] = 7;
    assert_false(sudoku_is_valid(grid.shape, grid.cells, true));
    sudoku_grid_free(&grid);
}

static void assert_written(void (*write)(FILE *, const struct sudoku_grid *),
                           const struct sudoku_grid *grid, const char *expected)
{
    char text[512] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    write(out, grid);
    assert_int_equal(fclose(out), 0);
    assert_string_equal(text, expected);
}

TEST(a_line_is_packed_only_while_every_value_is_in_range)
{
    struct sudoku_grid grid = valid_grid(4);
    for (int cell = 0; cell < 16; cell++)
        sudoku_grid_set(&grid, cell, "1234341221430321"[cell] - '0');
    assert_written(sudoku_write_line, &grid, "1234341221430321\n");
    assert_int_equal(sudoku_value_width(&grid), 1);
    sudoku_grid_set(&grid, 1, 5);
    assert_written(sudoku_write_line, &grid, "1 5 3 4 3 4 1 2 2 1 4 3 0 3 2 1\n");
    sudoku_grid_set(&grid, 15, -257);
    assert_written(sudoku_write_rows, &grid, "1 5 3 4\n3 4 1 2\n2 1 4 3\n0 3 2 -257\n");
    assert_int_equal(sudoku_value_width(&grid), 4);
    sudoku_grid_free(&grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_are_as_square_as_can_be_and_wider_than_tall),
        cmocka_unit_test(sizes_with_no_boxes_or_past_the_limit_have_no_shape),
        cmocka_unit_test(each_cell_lies_in_its_own_row_column_and_box),
        cmocka_unit_test(a_copy_keeps_every_value_as_it_was_typed),
        cmocka_unit_test(a_finding_is_one_value_with_all_its_cells),
        cmocka_unit_test(no_value_can_stand_in_for_another_in_a_unit),
        cmocka_unit_test(random_units_of_any_size_give_the_findings_of_the_definition),
        cmocka_unit_test(a_partial_check_forgives_only_blanks),
        cmocka_unit_test(a_line_is_packed_only_while_every_value_is_in_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
