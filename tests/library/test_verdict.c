/* Tests both verdict kernels against each other, and against the full check. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "generator/fill.h"
#include "libsudoku/check.h"
#include "libsudoku/verdict.h"
#include "tests/unit.h"

enum { MAX_CELLS = SUDOKU_MAX_SIZE * SUDOKU_MAX_SIZE, MAX_BATCH = 20 };

static const struct sudoku_shape nine = {9, 3, 3};

/* These sizes lie on both sides of a vector's 8 lanes, a pass's 32 digits and a word's 64 bits. */
static const struct sudoku_shape shapes[] = {
    {4, 2, 2},   {6, 2, 3},     {8, 2, 4},     {8, 4, 2},     {9, 3, 3},     {10, 2, 5}, {12, 3, 4},
    {12, 6, 2},  {16, 4, 4},    {25, 5, 5},    {32, 4, 8},    {33, 3, 11},   {49, 7, 7}, {64, 8, 8},
    {65, 5, 13}, {100, 10, 10}, {224, 112, 2}, {224, 2, 112}, {225, 15, 15},
};
enum { SHAPES = sizeof shapes / sizeof *shapes };

/* Returns whether one grid is valid, and asserts that both kernels and the full check agree. */
static bool verdict(struct sudoku_shape shape, const uint8_t *cells)
{
    uint8_t vector = 2, scalar = 2;
    sudoku_verdicts(shape, cells, 1, SUDOKU_KERNEL_VECTOR, &vector);
    sudoku_verdicts(shape, cells, 1, SUDOKU_KERNEL_SCALAR, &scalar);
    assert_int_equal(scalar, sudoku_is_valid(shape, cells, false));
    assert_int_equal(vector, scalar);
    return vector;
}

static void swap_runs(uint8_t *cells, int a, int b, int count, int step)
{
    for (int i = 0; i < count * step; i += step) {
        uint8_t held = cells[a + i];
        cells[a + i] = cells[b + i];
        cells[b + i] = held;
    }
}

TEST(every_other_byte_in_every_cell_is_invalid)
{
    struct sudoku_random random = {1};
    uint8_t cells[MAX_CELLS];
    for (const struct sudoku_shape *shape = shapes; shape->size <= 16; shape++) {
        generate_grid(*shape, &random, cells);
        for (int cell = 0; cell < sudoku_cell_count(*shape); cell++) {
            uint8_t right = cells[cell];
            for (int byte = 0; byte < 256; byte++) {
                cells[cell] = (uint8_t)byte;
                assert_int_equal(verdict(*shape, cells), byte == right);
            }
            cells[cell] = right;
        }
    }
}

/* No unit repeats a value here, so only a test of the range can show that the grid is invalid. */
TEST(a_digit_replaced_throughout_is_invalid)
{
    struct sudoku_random random = {2};
    uint8_t right[MAX_CELLS], cells[MAX_CELLS];
    for (int s = 0; s < SHAPES; s++) {
        int size = shapes[s].size, count = sudoku_cell_count(shapes[s]);
        generate_grid(shapes[s], &random, right);
        for (int digit = size; digit >= 1; digit -= size <= 16 ? 1 : size - 1) {
            for (int byte = size + 1; byte <= 256; byte++) {
                for (int cell = 0; cell < count; cell++)
                    cells[cell] = right[cell] == digit ? (uint8_t)byte : right[cell];
                assert_false(verdict(shapes[s], cells));
            }
        }
    }
}

/* A swap within a box and a line spoils just two units, both of one kind. */
TEST(every_swap_of_two_digits_is_invalid)
{
    struct sudoku_random random = {3};
    uint8_t cells[MAX_CELLS];
    for (const struct sudoku_shape *shape = shapes; shape->size <= 16; shape++) {
        generate_grid(*shape, &random, cells);
        for (int a = 0; a < sudoku_cell_count(*shape); a++) {
            for (int b = 0; b < a; b++) {
                swap_runs(cells, a, b, 1, 1);
                assert_int_equal(verdict(*shape, cells), cells[a] == cells[b]);
                swap_runs(cells, a, b, 1, 1);
            }
        }
    }
}

TEST(neighbours_swapped_in_any_shape_are_invalid)
{
    struct sudoku_random random = {4};
    uint8_t cells[MAX_CELLS];
    for (int s = 0; s < SHAPES; s++) {
        int size = shapes[s].size;
        generate_grid(shapes[s], &random, cells);
        for (int i = 0; i < 40; i++) {
            int cell = size * size - 1, step = i % 2 ? size : 1;
            cell -= i < 2 ? 0 : sudoku_random_below(&random, size * size - size);
            if (cells[cell] == cells[cell - step])
                continue;
            swap_runs(cells, cell, cell - step, 1, 1);
            assert_false(verdict(shapes[s], cells));
            swap_runs(cells, cell, cell - step, 1, 1);
        }
        assert_true(verdict(shapes[s], cells));
    }
}

/* Swapping whole lines keeps a Latin square, so only boxes can go wrong. */
TEST(latin_squares_are_judged_by_their_boxes)
{
    struct sudoku_random random = {5};
    uint8_t cells[MAX_CELLS];
    for (int s = 0; s < SHAPES; s++) {
        int size = shapes[s].size;
        generate_grid(shapes[s], &random, cells);
        for (int i = 0; i < (size <= 16 ? 200 : 10); i++) {
            int a = sudoku_random_below(&random, size), b = sudoku_random_below(&random, size);
            int along = i % 2 ? size : 1, across = i % 2 ? 1 : size;
            swap_runs(cells, a * across, b * across, size, along);
            verdict(shapes[s], cells);
            swap_runs(cells, a * across, b * across, size, along);
        }
        for (int cell = 0; cell < size * size; cell++)
            cells[cell] = (uint8_t)((cell / size + cell) % size + 1);
        assert_false(verdict(shapes[s], cells));
    }
}

TEST(grids_that_fool_weaker_checks_are_invalid)
{
    FILE *file = fopen("tests/cases/check.txt", "r");
    char line[256];
    int grids = 0;
    assert_non_null(file);
    for (; fgets(line, sizeof line, file); grids++) {
        uint8_t cells[81];
        for (int cell = 0; cell < 81; cell++)
            cells[cell] = (uint8_t)(line[cell] - '0');
        assert_false(verdict(nine, cells));
    }
    fclose(file);
    assert_true(grids > 0);
}

/* Checks a batch with each of its grids made invalid in turn, and then with all of them valid. */
static void check_batch(struct sudoku_shape shape, uint8_t *cells, size_t count)
{
    struct sudoku_random random = {count};
    size_t area = (size_t)sudoku_cell_count(shape);
    for (size_t i = 0; i < count; i++)
        generate_grid(shape, &random, cells + i * area);

    for (size_t bad = 0; bad <= count; bad++) {
        if (bad < count)
            memset(cells + bad * area, 0xff, area);
        for (int kernel = SUDOKU_KERNEL_VECTOR; kernel <= SUDOKU_KERNEL_SCALAR; kernel++) {
            uint8_t valid[MAX_BATCH + 1];
            memset(valid, 2, sizeof valid);
            sudoku_verdicts(shape, cells, count, (enum sudoku_kernel)kernel, valid);
            for (size_t i = 0; i <= MAX_BATCH; i++)
                assert_int_equal(valid[i], i < count ? i != bad : 2);
        }
        if (bad < count)
            generate_grid(shape, &random, cells + bad * area);
    }
}

TEST(batches_of_any_length_stay_between_guard_pages)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE), room = (2 * (size_t)MAX_CELLS / page + 1) * page;
    uint8_t *map = mmap(NULL, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(map != MAP_FAILED);
    assert_int_equal(mprotect(map + page, room, PROT_READ | PROT_WRITE), 0);

    for (int s = 0; s < SHAPES; s++) {
        size_t area = (size_t)sudoku_cell_count(shapes[s]);
        for (size_t count = 0; count <= (shapes[s].size <= 10 ? MAX_BATCH : 2); count++) {
            check_batch(shapes[s], map + page, count);
            check_batch(shapes[s], map + page + room - count * area, count);
        }
    }
    munmap(map, room + 2 * page);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_other_byte_in_every_cell_is_invalid),
        cmocka_unit_test(a_digit_replaced_throughout_is_invalid),
        cmocka_unit_test(every_swap_of_two_digits_is_invalid),
        cmocka_unit_test(neighbours_swapped_in_any_shape_are_invalid),
        cmocka_unit_test(latin_squares_are_judged_by_their_boxes),
        cmocka_unit_test(grids_that_fool_weaker_checks_are_invalid),
        cmocka_unit_test(batches_of_any_length_stay_between_guard_pages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
