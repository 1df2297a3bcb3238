/* Tests the generator's valid grids, and the errors that it injects into them. */
#include <string.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "libsudoku/check.h"
#include "tests/unit.h"

enum { MAX_CELLS = 81 };

static struct sudoku_grid valid_grid(int size, struct sudoku_random *random)
{
    struct sudoku_shape shape;
    struct sudoku_grid grid = {0};
    assert_true(sudoku_shape_for_size(size, &shape));
    assert_int_equal(sudoku_grid_blank(&grid, shape), SUDOKU_OK);
    generate_grid(shape, random, grid.cells);
    return grid;
}

TEST(grids_are_valid_in_every_shape_up_to_64)
{
    uint8_t cells[64 * 64];
    struct sudoku_random random = {1};
    struct sudoku_shape shape;
    for (int height = 2; height <= 32; height++) {
        for (int width = 2; height * width <= 64; width++) {
            assert_true(sudoku_shape_for_box(height, width, &shape));
            generate_grid(shape, &random, cells);
            assert_true(sudoku_is_valid(shape, cells, false));
        }
    }
}

/* Counts the rectangles whose corners read "a b" above "b a". Relabelling, reordering lines and
 * transposing all keep that count, so grids with different counts differ in structure. */
static int count_crossed_rectangles(const uint8_t *cells)
{
    int count = 0;
    for (int a = 0; a < 81; a++)
        for (int b = a + 1; b < 81; b++)
            count += a / 9 < b / 9 && a % 9 < b % 9 && cells[a] == cells[b] &&
                     cells[a / 9 * 9 + b % 9] == cells[b / 9 * 9 + a % 9];
    return count;
}

TEST(grids_differ_in_structure)
{
    bool seen[36 * 36 + 1] = {0};
    int kinds = 0;
    struct sudoku_random random = {2};
    for (int i = 0; i < 200; i++) {
        struct sudoku_grid grid = valid_grid(9, &random);
        int count = count_crossed_rectangles(grid.cells);
        kinds += !seen[count];
        seen[count] = true;
        sudoku_grid_free(&grid);
    }
    assert_in_range(kinds, 15, 200);
}

static void assert_of_its_kind(const struct injected_error *error, int size)
{
    assert_int_not_equal(error->now, error->was);
    assert_int_equal(error->kind == ERROR_BLANK, error->now == 0);
    assert_int_equal(error->kind == ERROR_RANGE, error->now < 0 || error->now > size);
    assert_int_not_equal(error->now, -1);
}

static void assert_injects(int size, int count, const struct error_kinds *kinds,
                           struct sudoku_random *random)
{
    struct sudoku_grid grid = valid_grid(size, random);
    struct injected_error errors[MAX_CELLS];
    uint8_t before[MAX_CELLS];
    memcpy(before, grid.cells, (size_t)size * (size_t)size);
    assert_int_equal(inject_errors(&grid, count, kinds, random, errors), SUDOKU_OK);
    assert_int_equal(sudoku_is_valid(grid.shape, grid.cells, false), count == 0);

    int changed = 0;
    for (int cell = 0; cell < size * size; cell++)
        changed += grid.cells[cell] != before[cell];
    assert_int_equal(changed, count);
    for (int i = 0; i < count; i++) {
        assert_int_equal(errors[i].was, before[errors[i].cell]);
        assert_int_equal(errors[i].now, sudoku_grid_get(&grid, errors[i].cell));
        assert_of_its_kind(&errors[i], size);
    }
    for (int i = 0, turn = 0; i < count; turn++) {
        enum error_kind kind = kinds->kind[turn % kinds->count];
        if (kind != ERROR_SWAP) {
            assert_int_equal(errors[i++].kind, kind);
        } else if (i + 1 < count) {
            assert_true(errors[i].kind == kind && errors[i + 1].kind == kind);
            assert_true(errors[i].now == errors[i + 1].was && errors[i].was == errors[i + 1].now);
            i += 2;
        }
    }
    sudoku_grid_free(&grid);
}

TEST(exactly_k_cells_change_for_every_k_and_kind)
{
    struct sudoku_random random = {3};
    static const int sizes[] = {4, 6, 9};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        for (int count = 0; count <= sizes[s] * sizes[s]; count++) {
            assert_injects(sizes[s], count, &default_error_kinds, &random);
            for (enum error_kind kind = ERROR_SWAP; kind <= ERROR_BLANK; kind++)
                if (kind != ERROR_SWAP || count % 2 == 0)
                    assert_injects(sizes[s], count, &(struct error_kinds){1, {kind}}, &random);
        }
    }
}

/* At 4x4, two swaps often lead to another valid grid. */
TEST(errors_never_cancel_out)
{
    struct sudoku_random random = {4};
    for (int i = 0; i < 5000; i++)
        assert_injects(4, 4, &(struct error_kinds){1, {ERROR_SWAP}}, &random);
}

TEST(an_impossible_request_leaves_the_grid_valid)
{
    struct sudoku_random random = {5};
    struct sudoku_grid grid = valid_grid(9, &random);
    static const int counts[] = {-2, 3, 82};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        assert_int_equal(
            inject_errors(&grid, counts[i], &(struct error_kinds){1, {ERROR_SWAP}}, &random, NULL),
            SUDOKU_BAD_INPUT);
    assert_true(sudoku_is_valid(grid.shape, grid.cells, false));
    sudoku_grid_free(&grid);
}

/* People keep seeds in place of grids, so these bytes must never change. */
TEST(a_seed_gives_the_same_grid_everywhere)
{
    static const char expected[] = "8521467396;7352841413897256561734782348921567"
                                   "729568314134289675995613428286475193";
    struct sudoku_random random = {1};
    struct sudoku_grid grid = valid_grid(9, &random);
    struct injected_error errors[3];
    assert_int_equal(inject_errors(&grid, 3, &default_error_kinds, &random, errors), SUDOKU_OK);
    for (int cell = 0; cell < 81; cell++)
        assert_int_equal(sudoku_grid_get(&grid, cell), expected[cell] - '0'); /* ';' is 11 */
    sudoku_grid_free(&grid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(grids_are_valid_in_every_shape_up_to_64),
        cmocka_unit_test(grids_differ_in_structure),
        cmocka_unit_test(exactly_k_cells_change_for_every_k_and_kind),
        cmocka_unit_test(errors_never_cancel_out),
        cmocka_unit_test(an_impossible_request_leaves_the_grid_valid),
        cmocka_unit_test(a_seed_gives_the_same_grid_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
