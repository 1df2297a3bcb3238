/* Tests that generated puzzles have one solution, and the level that was asked for. */
#include "generator/puzzle.h"
#include "libsudoku/check.h"
#include "libsudoku/solve.h"
#include "tests/unit.h"

enum { MAX_SIZE = SUDOKU_MAX_SEARCH_SIZE, MAX_CELLS = MAX_SIZE * MAX_SIZE };

/* The candidates of a separate, plain version of the library's deductions, so that the levels are
 * checked by code that did not make them. */
struct pencil_marks {
    struct sudoku_shape shape;
    uint64_t digits[MAX_CELLS];
    uint16_t units[3 * MAX_CELLS];
    bool changed;
};

static void keep(struct pencil_marks *marks, int cell, uint64_t digits)
{
    marks->changed |= (marks->digits[cell] & ~digits) != 0;
    marks->digits[cell] &= digits;
}

static void make_singles(struct pencil_marks *marks, const uint16_t *unit)
{
    for (int i = 0; i < marks->shape.size; i++) {
        uint64_t elsewhere = 0;
        for (int j = 0; j < marks->shape.size; j++) {
            if (j != i && __builtin_popcountll(marks->digits[unit[i]]) == 1)
                keep(marks, unit[j], ~marks->digits[unit[i]]);
            elsewhere |= j != i ? marks->digits[unit[j]] : 0;
        }
        if (marks->digits[unit[i]] & ~elsewhere)
            keep(marks, unit[i], ~elsewhere);
    }
}

static bool is_in_unit(struct sudoku_shape shape, int cell, int unit)
{
    int n = shape.size;
    return unit == cell / n || unit == n + cell % n || unit == 2 * n + sudoku_box_of(shape, cell);
}

/* Removes from the rest of `other` the digits that `unit` can hold only where the two meet. */
static void lock_candidates(struct pencil_marks *marks, int unit, int other)
{
    int n = marks->shape.size;
    uint64_t outside = 0;
    for (int i = 0; i < n; i++)
        if (!is_in_unit(marks->shape, marks->units[unit * n + i], other))
            outside |= marks->digits[marks->units[unit * n + i]];
    for (int i = 0; i < n; i++)
        if (!is_in_unit(marks->shape, marks->units[other * n + i], unit))
            keep(marks, marks->units[other * n + i], outside);
}

static bool deduction_solves(struct sudoku_shape shape, const uint8_t *puzzle,
                             bool locked_candidates)
{
    struct pencil_marks marks = {.shape = shape, .changed = true};
    int n = shape.size;
    sudoku_list_units(shape, marks.units);
    for (int cell = 0; cell < n * n; cell++)
        marks.digits[cell] =
            puzzle[cell] ? UINT64_C(1) << (puzzle[cell] - 1) : UINT64_MAX >> (64 - n);
    while (marks.changed) {
        marks.changed = false;
        for (int unit = 0; unit < 3 * n; unit++)
            make_singles(&marks, marks.units + unit * n);
        for (int line = 0; locked_candidates && !marks.changed && line < 2 * n; line++) {
            for (int box = 2 * n; box < 3 * n; box++) {
                lock_candidates(&marks, line, box);
                lock_candidates(&marks, box, line);
            }
        }
    }
    for (int cell = 0; cell < n * n; cell++)
        if (__builtin_popcountll(marks.digits[cell]) != 1)
            return false;
    return true;
}

static void check_puzzle(int height, int width, enum difficulty level, uint64_t seed)
{
    struct sudoku_shape shape;
    assert_true(sudoku_shape_for_box(height, width, &shape));
    struct sudoku_random random = {seed};
    uint8_t puzzle[MAX_CELLS], solution[MAX_CELLS], found[MAX_CELLS];
    assert_int_equal(generate_puzzle(shape, level, &random, puzzle, solution), SUDOKU_OK);

    struct sudoku_search search = {shape.size > 12 ? SUDOKU_SOLVER_AUTO : SUDOKU_SOLVER_DLX,
                                   .limit = 2};
    struct sudoku_outcome outcome;
    assert_int_equal(sudoku_solve(shape, puzzle, &search, found, &outcome), SUDOKU_OK);
    assert_int_equal(outcome.solutions, 1);
    int count = sudoku_cell_count(shape), blanks = 0;
    assert_memory_equal(found, solution, (size_t)count);

    for (int cell = 0; cell < count; cell++)
        blanks += puzzle[cell] == SUDOKU_BLANK;
    assert_in_range(blanks, count / 4, level == DIFFICULTY_EASY ? count / 2 : count);
    enum difficulty graded = deduction_solves(shape, puzzle, false)  ? DIFFICULTY_EASY
                             : deduction_solves(shape, puzzle, true) ? DIFFICULTY_MEDIUM
                                                                     : DIFFICULTY_HARD;
    assert_int_equal(graded, shape.size == 4 ? DIFFICULTY_EASY : level);
}

TEST(puzzles_have_one_solution_and_the_level_asked_for)
{
    static const int boxes[][3] = {{2, 2, 5}, {2, 3, 5}, {3, 2, 5}, {2, 4, 5}, {3, 3, 20},
                                   {2, 5, 3}, {3, 4, 3}, {4, 4, 2}, {5, 5, 1}};
    for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++)
        for (enum difficulty level = DIFFICULTY_EASY; difficulty_names[level]; level++)
            for (int seed = 0; seed < boxes[i][2]; seed++)
                check_puzzle(boxes[i][0], boxes[i][1], level, (uint64_t)seed);
}

TEST(the_largest_size_is_64)
{
    check_puzzle(8, 8, DIFFICULTY_EASY, 1);
    struct sudoku_shape shape;
    struct sudoku_random random = {1};
    uint8_t puzzle[66 * 66], solution[66 * 66];
    assert_true(sudoku_shape_for_size(66, &shape));
    assert_int_equal(generate_puzzle(shape, DIFFICULTY_EASY, &random, puzzle, solution),
                     SUDOKU_UNSUPPORTED);
}

TEST(a_seed_gives_the_same_puzzle_in_every_build)
{
    struct sudoku_shape shape;
    struct sudoku_random random = {1};
    uint8_t puzzle[82] = {0}, solution[81];
    assert_true(sudoku_shape_for_size(9, &shape));
    assert_int_equal(generate_puzzle(shape, DIFFICULTY_HARD, &random, puzzle, solution), SUDOKU_OK);
    for (int cell = 0; cell < 81; cell++)
        puzzle[cell] += '0';
    assert_string_equal(
        (char *)puzzle,
        "607004108003008000005001006010000000030000082420850000000705000000000090000240050");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(puzzles_have_one_solution_and_the_level_asked_for),
        cmocka_unit_test(the_largest_size_is_64),
        cmocka_unit_test(a_seed_gives_the_same_puzzle_in_every_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
