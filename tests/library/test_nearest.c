/* Tests the repair planner against exhaustive search and known minima, and under limits on its
 * effort. */
#include "libsudoku/nearest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "libsudoku/check.h"
#include "tests/unit.h"

enum {
    MAX_CELLS = SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE,
    SMALL_EFFORT = 20000000,
    /* This is a limit, so that a planner which has become slow fails instead of hanging. */
    AMPLE_EFFORT = 1000000000,
};

static const struct sudoku_stop never = {0};
static const struct error_kinds digits_only = {1, {ERROR_DIGIT}}, swaps_only = {1, {ERROR_SWAP}};

struct input {
    struct sudoku_shape shape;
    uint8_t cells[MAX_CELLS];
};

struct answer {
    struct sudoku_plan plan;
    uint8_t cells[MAX_CELLS];
};

static int distance(const struct input *input, const uint8_t *cells)
{
    int count = 0;
    for (int cell = 0; cell < sudoku_cell_count(input->shape); cell++)
        count += input->cells[cell] != cells[cell];
    return count;
}

/* Runs the planner, and checks what every answer must satisfy, however the search ended. */
static struct answer plan(const struct input *input, uint64_t effort, struct sudoku_stop stop)
{
    struct answer answer = {0};
    assert_int_equal(
        sudoku_nearest(input->shape, input->cells, effort, stop, answer.cells, &answer.plan),
        SUDOKU_OK);
    assert_true(sudoku_is_valid(input->shape, answer.cells, false));
    assert_int_equal(answer.plan.changes, distance(input, answer.cells));
    return answer;
}

static int proven_changes(const struct input *input, uint64_t effort)
{
    struct sudoku_plan proven = plan(input, effort, never).plan;
    assert_true(proven.minimal);
    return proven.changes;
}

static struct input blank(int box_height, int box_width)
{
    struct input input = {0};
    assert_true(sudoku_shape_for_box(box_height, box_width, &input.shape));
    return input;
}

static struct input damaged(int box_height, int box_width, int count,
                            const struct error_kinds *kinds, struct sudoku_random *random)
{
    struct input input = blank(box_height, box_width);
    struct sudoku_grid grid = {0};
    struct injected_error errors[MAX_CELLS];
    assert_int_equal(sudoku_grid_blank(&grid, input.shape), SUDOKU_OK);
    generate_grid(input.shape, random, grid.cells);
    assert_int_equal(inject_errors(&grid, count, kinds, random, errors), SUDOKU_OK);
    memcpy(input.cells, grid.cells, (size_t)sudoku_cell_count(input.shape));
    sudoku_grid_free(&grid);
    return input;
}

static struct input noise(int box_height, int box_width, struct sudoku_random *random)
{
    struct input input = blank(box_height, box_width);
    for (int cell = 0; cell < sudoku_cell_count(input.shape); cell++)
        input.cells[cell] = (uint8_t)(1 + sudoku_random_below(random, input.shape.size));
    return input;
}

static struct input from_line(const char *line)
{
    struct input input = blank(3, 3);
    for (int cell = 0; cell < 81; cell++)
        input.cells[cell] = (uint8_t)(line[cell] - '0');
    return input;
}

/* This is the reference for the planner. It tries every digit in every cell from `cell` on, and
 * returns the fewest changes to those cells, or `limit` if it takes that many. `grid` is blank from
 * `cell` on. */
static int fewest_changes(const struct input *input, uint8_t *grid, int cell, int limit)
{
    if (limit <= 0 || cell == sudoku_cell_count(input->shape))
        return limit < 0 ? limit : 0;
    for (int digit = 1; digit <= input->shape.size; digit++) {
        int change = digit != input->cells[cell];
        grid[cell] = (uint8_t)digit;
        if (change < limit && sudoku_is_valid(input->shape, grid, true))
            limit = change + fewest_changes(input, grid, cell + 1, limit - change);
    }
    grid[cell] = SUDOKU_BLANK;
    return limit;
}

static void agree_with_reference(const struct input *input)
{
    uint8_t grid[MAX_CELLS] = {0};
    int changes = proven_changes(input, AMPLE_EFFORT);
    assert_int_equal(changes, fewest_changes(input, grid, 0, changes + 1));
    for (uint64_t effort = 1; effort < 1000000; effort *= 8) {
        struct sudoku_plan early = plan(input, effort, never).plan;
        assert_true(!early.minimal || early.changes == changes);
    }
}

TEST(matches_exhaustive_search_at_size_4)
{
    struct sudoku_random random = {1};
    for (int i = 0; i < 1000; i++) {
        struct input input =
            i % 2 ? noise(2, 2, &random) : damaged(2, 2, i % 17, &default_error_kinds, &random);
        for (int blanks = i % 5 * 3; blanks > 0; blanks--)
            input.cells[sudoku_random_below(&random, 16)] = SUDOKU_BLANK;
        agree_with_reference(&input);
    }
}

TEST(matches_exhaustive_search_with_wide_and_tall_boxes)
{
    struct sudoku_random random = {2};
    for (int i = 0; i < 24; i++) {
        struct input input =
            damaged(2 + i % 2, 3 - i % 2, 8, i % 4 < 2 ? &digits_only : &swaps_only, &random);
        agree_with_reference(&input);
    }
}

TEST(proves_the_hard_cases)
{
    static const char label[] = "# fewest changes ";
    FILE *file = fopen("tests/cases/repair.txt", "r");
    assert_non_null(file);
    char line[256];
    int count = 0;
    for (; fgets(line, sizeof line, file); count++) {
        const char *note = strstr(line, label);
        assert_ptr_equal(note, line + 82);
        struct input input = from_line(line);
        assert_int_equal(proven_changes(&input, SMALL_EFFORT),
                         strtol(line + 82 + strlen(label), NULL, 10));
    }
    fclose(file);
    assert_int_equal(count, 6);
}

/* Noise is too far from any valid grid for exhaustive search. These minima come from the HiGHS
 * solver. */
TEST(matches_integer_programming_on_noise)
{
    static const int fewest[] = {39, 42, 40, 40, 42, 43, 41, 41, 40, 40, 38, 41, 37, 40, 40, 42};
    struct sudoku_random random = {3};
    for (size_t i = 0; i < sizeof fewest / sizeof *fewest; i++) {
        struct input input = noise(3, 3, &random);
        assert_int_equal(proven_changes(&input, AMPLE_EFFORT), fewest[i]);
    }
}

TEST(proves_a_few_errors_at_every_shape_with_a_small_effort)
{
    struct sudoku_random random = {4};
    for (int height = 2; height <= SUDOKU_MAX_SEARCH_SIZE / 2; height++) {
        for (int width = 2; height * width <= SUDOKU_MAX_SEARCH_SIZE; width++) {
            int count = height * width < 9 ? 1 : 3;
            struct input input = damaged(height, width, count, &default_error_kinds, &random);
            assert_int_equal(proven_changes(&input, SMALL_EFFORT), count);
        }
    }
}

/* Shuffling neighbouring cells hides errors from the count of lacking digits. */
TEST(proves_errors_that_mask_each_other_with_a_small_effort)
{
    struct sudoku_random random = {13};
    struct input valid = damaged(7, 7, 0, &default_error_kinds, &random);
    for (int i = 0; i < 400; i++) {
        struct input input = valid;
        int top = sudoku_random_below(&random, 47), left = sudoku_random_below(&random, 48);
        int corner = 49 * top + left, order[6];
        sudoku_random_order(&random, order, 6);
        for (int to = 0; to < 6; to++)
            input.cells[corner + to / 2 * 49 + to % 2] =
                valid.cells[corner + order[to] / 2 * 49 + order[to] % 2];
        assert_in_range(proven_changes(&input, SMALL_EFFORT), 0, distance(&input, valid.cells));
    }
}

TEST(leaves_a_valid_grid_untouched)
{
    struct sudoku_random random = {5};
    struct input input = damaged(3, 4, 0, &default_error_kinds, &random);
    assert_int_equal(proven_changes(&input, 0), 0);
}

TEST(proves_heavy_damage)
{
    static const struct {
        int box, count;
    } loads[] = {{3, 20}, {3, 30}, {4, 50}, {5, 100}};
    const struct error_kinds *kinds[] = {&default_error_kinds, &digits_only, &swaps_only};
    struct sudoku_random random = {6};
    for (int i = 0; i < 36; i++) {
        int box = loads[i % 4].box, count = loads[i % 4].count;
        struct input input = damaged(box, box, count, kinds[i % 3], &random);
        assert_in_range(proven_changes(&input, SMALL_EFFORT), 1, count);
    }
}

TEST(fills_empty_constant_and_nearly_empty_grids)
{
    struct sudoku_random random = {7};
    for (int box = 5; box <= 8; box++) {
        struct input input = blank(box, box), full = damaged(box, box, 0, &digits_only, &random);
        int n = input.shape.size, cells = n * n;
        assert_int_equal(proven_changes(&input, AMPLE_EFFORT), cells);

        for (int clues = n; clues > 0; clues--) {
            int cell = sudoku_random_below(&random, cells);
            input.cells[cell] = full.cells[cell];
        }
        assert_int_equal(proven_changes(&input, AMPLE_EFFORT), distance(&input, full.cells));

        memset(input.cells, n, (size_t)cells);
        assert_int_equal(proven_changes(&input, AMPLE_EFFORT), cells - n);
    }
}

TEST(finds_wrong_clues_in_a_puzzle)
{
    struct sudoku_random random = {8};
    for (int i = 0; i < 20; i++) {
        int box = 3 + i % 2, wrong = 1 + i % 3, blanks = 0;
        struct input input = damaged(box, box, 2 * wrong, &digits_only, &random);
        for (int cell = 0; cell < sudoku_cell_count(input.shape); cell++) {
            if (sudoku_random_below(&random, 5) < 3) {
                input.cells[cell] = SUDOKU_BLANK;
                blanks++;
            }
        }
        int least = blanks + !sudoku_is_valid(input.shape, input.cells, true);
        assert_in_range(proven_changes(&input, AMPLE_EFFORT), least, blanks + 2 * wrong);
    }
}

/* Counts down the number in `context` at each call, and requests a stop once it reaches 0. A call
 * after that makes it negative, which the tests can detect. */
static bool count_down(void *context)
{
    int *polls_left = context;
    return --*polls_left <= 0;
}

TEST(stops_at_the_first_request)
{
    struct sudoku_random random = {9};
    struct input input = noise(4, 4, &random);
    for (int polls = 1; polls < 200; polls += 1 + polls / 2) {
        int left = polls;
        assert_false(
            plan(&input, AMPLE_EFFORT, (struct sudoku_stop){count_down, &left}).plan.minimal);
        assert_int_equal(left, 0);
    }
}

TEST(stays_near_the_input_when_stopped_at_once)
{
    struct sudoku_random random = {10};
    for (int box = 3; box <= 8; box++) {
        int n = box * box, count = n * n / 10, left = 1;
        struct input input = damaged(box, box, count, &default_error_kinds, &random);
        struct answer answer = plan(&input, 0, (struct sudoku_stop){count_down, &left});
        /* An unrelated grid would differ in nearly all cells. */
        assert_in_range(answer.plan.changes, 1, n * n / 3);
    }
}

TEST(builds_a_valid_grid_from_noise_at_every_shape_with_no_effort)
{
    struct sudoku_random random = {11};
    for (int height = 2; height <= 16; height++) {
        for (int width = 2; height * width <= 32; width++) {
            struct input input = noise(height, width, &random);
            plan(&input, 1, never);
        }
    }
}

TEST(more_effort_gives_a_nearer_grid_and_the_same_effort_the_same)
{
    struct sudoku_random random = {12};
    struct input input = noise(4, 4, &random);
    struct answer first = plan(&input, SMALL_EFFORT, never);
    struct answer again = plan(&input, SMALL_EFFORT, never);
    assert_false(first.plan.minimal);
    assert_memory_equal(first.cells, again.cells, sizeof first.cells);
    assert_true(first.plan.changes < plan(&input, 1, never).plan.changes);
}

TEST(refuses_a_size_above_the_limit)
{
    struct sudoku_shape shape;
    struct sudoku_plan unused;
    uint8_t cells[66 * 66] = {0}, result[66 * 66];
    assert_true(sudoku_shape_for_size(66, &shape));
    assert_int_equal(sudoku_nearest(shape, cells, 0, never, result, &unused), SUDOKU_UNSUPPORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_exhaustive_search_at_size_4),
        cmocka_unit_test(matches_exhaustive_search_with_wide_and_tall_boxes),
        cmocka_unit_test(proves_the_hard_cases),
        cmocka_unit_test(matches_integer_programming_on_noise),
        cmocka_unit_test(proves_a_few_errors_at_every_shape_with_a_small_effort),
        cmocka_unit_test(proves_errors_that_mask_each_other_with_a_small_effort),
        cmocka_unit_test(leaves_a_valid_grid_untouched),
        cmocka_unit_test(proves_heavy_damage),
        cmocka_unit_test(fills_empty_constant_and_nearly_empty_grids),
        cmocka_unit_test(finds_wrong_clues_in_a_puzzle),
        cmocka_unit_test(stops_at_the_first_request),
        cmocka_unit_test(stays_near_the_input_when_stopped_at_once),
        cmocka_unit_test(builds_a_valid_grid_from_noise_at_every_shape_with_no_effort),
        cmocka_unit_test(more_effort_gives_a_nearer_grid_and_the_same_effort_the_same),
        cmocka_unit_test(refuses_a_size_above_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
