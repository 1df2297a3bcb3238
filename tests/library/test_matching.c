/* Tests deduction by matching, and the sparse puzzles for which `auto` needs it. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libsudoku/check.h"
#include "libsudoku/nine/nine.h"
#include "libsudoku/read.h"
#include "libsudoku/solve/matching.h"
#include "tests/library/disguise.h"
#include "tests/unit.h"

enum { MAX_SIZE = SUDOKU_MAX_SEARCH_SIZE, MAX_CELLS = MAX_SIZE * MAX_SIZE };

/* This is the reference for the filter. It tries every matching of the vertices from `left` on, and
 * adds the edges of the perfect ones to `used`. Returns false if there is none. */
static bool try_matchings(const uint64_t *edges, int count, int left, uint64_t taken,
                          uint64_t *used)
{
    bool found = left == count;
    for (int right = 0; right < count && left < count; right++) {
        uint64_t edge = edges[left] & ~taken & sudoku_bit(right);
        if (edge && try_matchings(edges, count, left + 1, taken | edge, used)) {
            used[left] |= edge;
            found = true;
        }
    }
    return found;
}

TEST(the_filter_keeps_exactly_the_edges_of_perfect_matchings)
{
    struct sudoku_random random = {1};
    int refuted = 0, narrowed = 0;
    for (int i = 0; i < 4000; i++) {
        uint64_t edges[MAX_SIZE] = {0}, filtered[MAX_SIZE], used[MAX_SIZE] = {0};
        int count = 1 + i % 8;
        for (int edge = 0; edge < 3 * count; edge++)
            edges[edge % count] |= sudoku_bit(sudoku_random_below(&random, count));
        memcpy(filtered, edges, sizeof edges);
        bool possible = try_matchings(edges, count, 0, 0, used);
        assert_int_equal(sudoku_matching_filter(filtered, count), possible);
        assert_memory_equal(filtered, possible ? used : edges, sizeof edges);
        refuted += !possible;
        narrowed += memcmp(filtered, edges, sizeof edges) != 0;
    }
    assert_true(refuted >= 500 && narrowed >= 500);
}

/* Vertex i may take i or i + 1, but the last vertex may take only 0, which forces all the others up
 * by one. */
TEST(an_augmenting_path_may_pass_through_all_64_vertices)
{
    uint64_t edges[MAX_SIZE];
    for (int i = 0; i < MAX_SIZE; i++)
        edges[i] = i < MAX_SIZE - 1 ? sudoku_bit(i) | sudoku_bit(i + 1) : sudoku_bit(0);
    assert_true(sudoku_matching_filter(edges, MAX_SIZE));
    for (int i = 0; i < MAX_SIZE; i++)
        assert_int_equal(edges[i], sudoku_bit((i + 1) % MAX_SIZE));
}

struct puzzle {
    struct sudoku_shape shape;
    uint8_t cells[MAX_CELLS];
    /* The digits that each row, column and box holds. */
    uint64_t rows[MAX_SIZE], columns[MAX_SIZE], boxes[MAX_SIZE];
};

static struct puzzle empty_puzzle(const int *box)
{
    struct puzzle puzzle = {0};
    assert_true(sudoku_shape_for_box(box[0], box[1], &puzzle.shape));
    return puzzle;
}

static bool is_possible(const struct puzzle *puzzle, int cell, int digit)
{
    int n = puzzle->shape.size;
    uint64_t held = puzzle->rows[cell / n] | puzzle->columns[cell % n] |
                    puzzle->boxes[sudoku_box_of(puzzle->shape, cell)];
    return puzzle->cells[cell] == SUDOKU_BLANK && !(held & sudoku_bit(digit));
}

static void add_clue(struct puzzle *puzzle, int cell, int digit)
{
    int n = puzzle->shape.size;
    puzzle->cells[cell] = (uint8_t)(digit + 1);
    puzzle->rows[cell / n] |= sudoku_bit(digit);
    puzzle->columns[cell % n] |= sudoku_bit(digit);
    puzzle->boxes[sudoku_box_of(puzzle->shape, cell)] |= sudoku_bit(digit);
}

/* Rules a digit out of a cell of `unit`, by a random clue outside that unit. Returns false if it
 * finds no room for one. */
static bool rule_out(struct sudoku_random *random, struct puzzle *puzzle, int unit, int cell,
                     int digit)
{
    int n = puzzle->shape.size;
    for (int tries = 0; tries < 10 * n && is_possible(puzzle, cell, digit); tries++) {
        int units[] = {cell / n, n + cell % n, 2 * n + sudoku_box_of(puzzle->shape, cell)};
        int clue = sudoku_unit_cell(puzzle->shape, units[sudoku_random_below(random, 3)],
                                    sudoku_random_below(random, n));
        int own[] = {clue / n, n + clue % n, 2 * n + sudoku_box_of(puzzle->shape, clue)};
        if (own[unit / n] != unit && is_possible(puzzle, clue, digit))
            add_clue(puzzle, clue, digit);
    }
    return !is_possible(puzzle, cell, digit);
}

/* Adds random clues until the first `digits` digits have no place in `unit` but its first `places`
 * cells. Returns false if the clues got in each other's way. */
static bool confine(struct sudoku_random *random, struct puzzle *puzzle, int unit, int digits,
                    int places)
{
    for (int digit = 0; digit < digits; digit++)
        for (int i = places; i < puzzle->shape.size; i++)
            if (!rule_out(random, puzzle, unit, sudoku_unit_cell(puzzle->shape, unit, i), digit))
                return false;
    return true;
}

/* Returns whether singles and locked candidates find no contradiction in the puzzle. */
static bool survives_basic_deduction(struct sudoku_shape shape, const uint8_t *cells)
{
    assert_true(sudoku_is_valid(shape, cells, true));
    struct sudoku_board *board = sudoku_board_open(shape, cells, SUDOKU_LOCKED_CANDIDATES);
    assert_non_null(board);
    bool survives = !board->contradiction;
    sudoku_board_close(board);
    return survives;
}

/* Asserts that a brief search refutes the puzzle, and returns its guesses. A brief search runs
 * before any worker starts, so what it refutes takes the same effort with one worker or many. */
static uint64_t guesses_to_refute(struct sudoku_shape shape, const uint8_t *cells, uint64_t limit)
{
    struct sudoku_search search = {.solver = SUDOKU_SOLVER_AUTO, .limit = limit, .brief = true};
    uint8_t solution[MAX_CELLS];
    struct sudoku_outcome outcome;
    assert_int_equal(sudoku_solve(shape, cells, &search, solution, &outcome), SUDOKU_OK);
    assert_true(outcome.finished);
    assert_int_equal(outcome.solutions, 0);
    assert_in_range(outcome.guesses, 0, shape.size == 9 ? SUDOKU_NINE_STALL_GUESSES : 0);
    return outcome.guesses;
}

/* Returns how many of the disguises made the 9x9 solver use its fallback. */
static int refute_in_disguises(struct sudoku_random *random, struct sudoku_shape shape,
                               const uint8_t *cells, int disguises)
{
    int fell_back = 0;
    guesses_to_refute(shape, cells, 1);
    for (int i = 0; i < disguises; i++) {
        uint8_t disguised[MAX_CELLS];
        disguise(random, shape, cells, disguised);
        fell_back += guesses_to_refute(shape, disguised, i % 2 ? 1 : UINT64_MAX) ==
                     SUDOKU_NINE_STALL_GUESSES;
    }
    return fell_back;
}

TEST(the_sparse_cases_are_refuted_in_any_disguise)
{
    static const char *const paths[] = {"tests/cases/sparse.txt",
                                        "tests/cases/unsolvable-25x25.txt"};
    static struct sudoku_grid grid;
    struct sudoku_random random = {2};
    int cases = 0, fell_back = 0;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        int fd = open(paths[i], O_RDONLY);
        assert_true(fd >= 0);
        struct sudoku_reader *reader = sudoku_reader_open(fd, &(struct sudoku_read_options){0});
        assert_non_null(reader);
        for (; sudoku_read(reader, &grid) == SUDOKU_OK; cases++)
            fell_back += refute_in_disguises(&random, grid.shape, grid.cells, 500);
        sudoku_reader_close(reader);
        close(fd);
    }
    assert_int_equal(cases, 3);
    assert_true(fell_back >= 50);
}

TEST(too_many_digits_for_their_places_are_refuted_in_any_unit_and_size)
{
    /* Each entry is a box's height and width, and how many puzzles to try. */
    static const int kinds[][3] = {{2, 2, 30},   {2, 3, 90},  {2, 4, 300}, {4, 2, 300},
                                   {3, 3, 3000}, {3, 4, 300}, {4, 4, 150}, {5, 5, 90},
                                   {6, 6, 30},   {4, 16, 15}, {8, 8, 15}};
    struct sudoku_random random = {3};
    int surviving[3] = {0}; /* by kind of unit */
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        int made = 0;
        for (int tried = 0; tried < kinds[i][2]; tried++) {
            struct puzzle puzzle = empty_puzzle(kinds[i]);
            int n = puzzle.shape.size, kind = tried % 3;
            int places = 1 + sudoku_random_below(&random, n / 2);
            if (!confine(&random, &puzzle, kind * n, places + 1, places))
                continue;
            refute_in_disguises(&random, puzzle.shape, puzzle.cells, 2);
            surviving[kind] += survives_basic_deduction(puzzle.shape, puzzle.cells);
            made++;
        }
        assert_true(made > 0);
    }
    for (int kind = 0; kind < 3; kind++)
        assert_true(surviving[kind] >= 50);
}

TEST(as_many_digits_as_places_keep_the_other_digits_out)
{
    enum { CONFINED = 10 };
    struct sudoku_random random = {4};
    struct puzzle puzzle = empty_puzzle((int[]){5, 5});
    assert_true(confine(&random, &puzzle, 0, CONFINED, CONFINED));
    struct sudoku_board *board =
        sudoku_board_open(puzzle.shape, puzzle.cells, SUDOKU_LOCKED_CANDIDATES);
    assert_non_null(board);
    assert_true(sudoku_board_digits(board, 0, 0) >> CONFINED);
    assert_true(sudoku_matching_deduce(board));
    for (int column = 0; column < CONFINED; column++)
        assert_int_equal(sudoku_board_digits(board, 0, column) >> CONFINED, 0);
    sudoku_board_close(board);
}

/* One row of each band may hold the first digit only in the first column of each stack but the
 * last. */
TEST(a_digit_with_fewer_columns_than_rows_is_refuted)
{
    enum { SIDE = 5, N = SIDE * SIDE };
    struct puzzle puzzle = empty_puzzle((int[]){SIDE, SIDE});
    for (int band = 0; band < SIDE; band++)
        for (int column = 0; column < N; column++)
            if (column % SIDE != 0 || column == N - SIDE)
                add_clue(&puzzle, band * SIDE * N + column, 1 + (column + band + N - 2) % (N - 1));
    assert_true(survives_basic_deduction(puzzle.shape, puzzle.cells));
    refute_in_disguises(&(struct sudoku_random){5}, puzzle.shape, puzzle.cells, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_filter_keeps_exactly_the_edges_of_perfect_matchings),
        cmocka_unit_test(an_augmenting_path_may_pass_through_all_64_vertices),
        cmocka_unit_test(the_sparse_cases_are_refuted_in_any_disguise),
        cmocka_unit_test(too_many_digits_for_their_places_are_refuted_in_any_unit_and_size),
        cmocka_unit_test(as_many_digits_as_places_keep_the_other_digits_out),
        cmocka_unit_test(a_digit_with_fewer_columns_than_rows_is_refuted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
