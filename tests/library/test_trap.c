/* Tests the traps. Each is judged by counting its faults here, with none of the generator's
 * code. */
#include "generator/trap.h"
#include "libsudoku/check.h"
#include "tests/unit.h"

/* The faults of a grid. `repeats` counts the units of each kind that repeat a value. */
struct tally {
    int repeats[3], repeats_on_diagonal, wrong_sums, cells_out_of_range;
    int64_t value_out_of_range;
};

static struct tally count_faults(const struct sudoku_grid *grid)
{
    struct tally tally = {0};
    int n = grid->shape.size;
    for (int unit = 0; unit < 3 * n; unit++) {
        int seen[UINT8_MAX + 1] = {0}, corner = sudoku_unit_cell(grid->shape, unit, 0);
        int64_t sum = 0;
        bool repeat = false;
        for (int i = 0; i < n; i++) {
            int cell = sudoku_unit_cell(grid->shape, unit, i);
            repeat |= seen[grid->cells[cell]]++ > 0;
            sum += sudoku_grid_get(grid, cell);
        }
        tally.repeats[unit / n] += repeat;
        tally.repeats_on_diagonal +=
            repeat && unit / n == SUDOKU_BOX &&
            corner / n / grid->shape.box_height == corner % n / grid->shape.box_width;
        tally.wrong_sums += 2 * sum != n * (n + 1);
    }
    for (int cell = 0; cell < n * n; cell++) {
        int64_t value = sudoku_grid_get(grid, cell);
        if (value < 1 || value > n) {
            tally.cells_out_of_range++;
            tally.value_out_of_range = value;
        }
    }
    return tally;
}

static void assert_is_trap(struct trap trap, const struct sudoku_grid *grid)
{
    struct tally tally = count_faults(grid);
    enum trap_kind kind = trap.kind;
    int n = grid->shape.size;
    bool rows = tally.repeats[SUDOKU_ROW], columns = tally.repeats[SUDOKU_COLUMN];
    bool boxes = tally.repeats[SUDOKU_BOX];
    if (kind == TRAP_SUMS) {
        assert_true(rows || columns || boxes);
    } else {
        assert_int_equal(rows, kind == TRAP_ROWS);
        assert_int_equal(columns, kind == TRAP_COLUMNS);
        assert_int_equal(boxes, kind == TRAP_BOXES || kind == TRAP_DIAGONAL);
    }
    assert_int_equal(tally.wrong_sums == 0, kind == TRAP_SUMS);
    assert_int_equal(sums_are_right(grid), kind == TRAP_SUMS);
    assert_int_equal(tally.cells_out_of_range, kind == TRAP_RANGE ? n : 0);
    if (kind == TRAP_DIAGONAL)
        assert_int_equal(tally.repeats_on_diagonal, 0);
    if (kind == TRAP_RANGE && trap.turn % 3 == 2)
        assert_true(tally.value_out_of_range < -1);
    else if (kind == TRAP_RANGE)
        assert_int_equal(tally.value_out_of_range, trap.turn % 3 ? n + 1 : 0);
}

static void check_every_kind(int height, int width, uint64_t turns)
{
    struct sudoku_shape shape;
    struct sudoku_grid grid = {0};
    struct sudoku_random random = {1};
    assert_true(sudoku_shape_for_box(height, width, &shape));
    assert_int_equal(sudoku_grid_blank(&grid, shape), SUDOKU_OK);
    uint8_t *solution = test_malloc((size_t)sudoku_cell_count(shape));
    for (enum trap_kind kind = 0; trap_names[kind]; kind++) {
        bool exists = kind != TRAP_DIAGONAL || shape.size > 6;
        assert_int_equal(!trap_obstacle(shape, kind), exists);
        for (struct trap trap = {.kind = kind}; exists && trap.turn < turns; trap.turn++) {
            generate_trap(trap, &random, &grid, solution);
            assert_true(sudoku_is_valid(shape, solution, false));
            assert_is_trap(trap, &grid);
        }
    }
    test_free(solution);
    sudoku_grid_free(&grid);
}

TEST(every_trap_keeps_its_promise_in_every_shape_up_to_36)
{
    for (int height = 2; height <= 18; height++)
        for (int width = 2; height * width <= 36; width++)
            check_every_kind(height, width, height * width <= 9 ? 60 : 3);
}

TEST(every_trap_exists_at_the_largest_sizes)
{
    check_every_kind(15, 15, 1);
    check_every_kind(2, 109, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_trap_keeps_its_promise_in_every_shape_up_to_36),
        cmocka_unit_test(every_trap_exists_at_the_largest_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
