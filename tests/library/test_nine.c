/* Tests the 9x9 solver's two kernels against each other, and against plain backtracking. */
#include <string.h>

#include "generator/fill.h"
#include "libsudoku/check.h"
#include "libsudoku/nine/nine.h"
#include "tests/library/disguise.h"
#include "tests/unit.h"

enum { CELLS = 81, UNTOUCHED = 0xee };

static const struct sudoku_shape nine = {9, 3, 3};
static const uint8_t empty[CELLS];

/* Solves with both kernels, which must agree in everything, and checks the solution. The fallback
 * is `propagate`. */
static struct sudoku_outcome solve_stalling(const uint8_t *cells, struct sudoku_search search,
                                            int stall_guesses)
{
    struct sudoku_nine_solver solver = {SUDOKU_KERNEL_VECTOR, stall_guesses, sudoku_solve};
    uint8_t solution[CELLS], twin_solution[CELLS];
    struct sudoku_outcome outcome, twin;
    search.solver = SUDOKU_SOLVER_PROPAGATE;
    memset(solution, UNTOUCHED, CELLS);
    memset(twin_solution, UNTOUCHED, CELLS);
    assert_int_equal(sudoku_nine_solve(solver, cells, &search, solution, &outcome), SUDOKU_OK);
    solver.kernel = SUDOKU_KERNEL_SCALAR;
    assert_int_equal(sudoku_nine_solve(solver, cells, &search, twin_solution, &twin), SUDOKU_OK);

    assert_int_equal(outcome.solutions, twin.solutions);
    assert_int_equal(outcome.guesses, twin.guesses);
    assert_int_equal(outcome.finished, twin.finished);
    assert_memory_equal(solution, twin_solution, CELLS);
    assert_int_equal(sudoku_is_valid(nine, solution, false), outcome.solutions > 0);
    for (int cell = 0; cell < CELLS && outcome.solutions; cell++)
        assert_true(!cells[cell] || cells[cell] == solution[cell]);
    return outcome;
}

static struct sudoku_outcome solve(const uint8_t *cells, struct sudoku_search search)
{
    return solve_stalling(cells, search, SUDOKU_NINE_STALL_GUESSES);
}

static uint64_t count(const uint8_t *cells, uint64_t limit)
{
    struct sudoku_outcome outcome = solve(cells, (struct sudoku_search){.limit = limit});
    assert_true(outcome.finished);
    return outcome.solutions;
}

/* Counts solutions as a reference, by trying each digit in the blank that has the fewest
 * candidates. The clues must not clash. */
static uint64_t backtrack(uint8_t *cells)
{
    unsigned rows[9] = {0}, columns[9] = {0}, boxes[9] = {0}, best_taken = 0;
    int best = -1;
    for (int cell = 0; cell < CELLS; cell++) {
        rows[cell / 9] |= 1U << cells[cell];
        columns[cell % 9] |= 1U << cells[cell];
        boxes[sudoku_box_of(nine, cell)] |= 1U << cells[cell];
    }
    for (int cell = 0; cell < CELLS; cell++) {
        unsigned taken = rows[cell / 9] | columns[cell % 9] | boxes[sudoku_box_of(nine, cell)];
        if (!cells[cell] && __builtin_popcount(taken) > __builtin_popcount(best_taken)) {
            best = cell;
            best_taken = taken;
        }
    }
    if (best < 0)
        return 1;

    uint64_t solutions = 0;
    for (uint8_t digit = 1; digit <= 9; digit++) {
        cells[best] = digit;
        solutions += best_taken >> digit & 1 ? 0 : backtrack(cells);
    }
    cells[best] = SUDOKU_BLANK;
    return solutions;
}

static void random_puzzle(struct sudoku_random *random, int clues, uint8_t *cells)
{
    int order[CELLS];
    generate_grid(nine, random, cells);
    sudoku_random_order(random, order, CELLS);
    for (int i = clues; i < CELLS; i++)
        cells[order[i]] = SUDOKU_BLANK;
}

/* Sets some cell to a digit that clashes with no clue. It may well leave no solution. */
static void add_stray_clue(struct sudoku_random *random, uint8_t *cells)
{
    for (;;) {
        int cell = sudoku_random_below(random, CELLS);
        uint8_t was = cells[cell];
        cells[cell] = (uint8_t)(1 + sudoku_random_below(random, 9));
        if (sudoku_is_valid(nine, cells, true))
            return;
        cells[cell] = was;
    }
}

TEST(counts_agree_with_backtracking)
{
    struct sudoku_random random = {1};
    int puzzles_with[3] = {0}; /* The puzzles with no, one and many solutions. */
    for (int i = 0; i < 600; i++) {
        uint8_t cells[CELLS];
        random_puzzle(&random, 28 + i % 20, cells);
        for (int strays = i % 3; strays > 0; strays--)
            add_stray_clue(&random, cells);
        uint64_t solutions = backtrack(cells);
        assert_int_equal(count(cells, UINT64_MAX), solutions);
        assert_int_equal(count(cells, 2), solutions < 2 ? solutions : 2);
        puzzles_with[solutions < 2 ? solutions : 2]++;
    }
    for (int kind = 0; kind < 3; kind++)
        assert_true(puzzles_with[kind] >= 50);
}

TEST(using_the_fallback_changes_no_count)
{
    struct sudoku_random random = {4};
    int fell_back = 0;
    for (int i = 0; i < 100; i++) {
        uint8_t cells[CELLS];
        random_puzzle(&random, 26 + i % 6, cells);
        if (i % 3 == 0)
            add_stray_clue(&random, cells);
        for (uint64_t limit = 1; limit < 200; limit *= 12) {
            struct sudoku_search search = {.limit = limit};
            struct sudoku_outcome alone = solve(cells, search);
            struct sudoku_outcome helped = solve_stalling(cells, search, 1 + i % 4);
            assert_true(alone.finished && helped.finished);
            assert_int_equal(helped.solutions, alone.solutions);
            fell_back += helped.guesses != alone.guesses;
        }
    }
    assert_true(fell_back >= 75);
}

static enum sudoku_status lack_memory(struct sudoku_shape shape, const uint8_t *cells,
                                      const struct sudoku_search *search, uint8_t *solution,
                                      struct sudoku_outcome *outcome)
{
    (void)shape, (void)cells, (void)search, (void)solution, (void)outcome;
    return SUDOKU_NO_MEMORY;
}

TEST(a_failed_fallback_is_an_error_and_no_refutation)
{
    struct sudoku_nine_solver solver = {.stall_guesses = 1, .fallback = lack_memory};
    struct sudoku_search search = {.limit = 1};
    uint8_t solution[CELLS];
    struct sudoku_outcome outcome;
    assert_int_equal(sudoku_nine_solve(solver, empty, &search, solution, &outcome),
                     SUDOKU_NO_MEMORY);
    assert_false(outcome.finished);
}

TEST(any_number_of_true_clues_is_solved)
{
    struct sudoku_random random = {2};
    for (int i = 0; i < 10 * (CELLS + 1); i++) {
        uint8_t cells[CELLS];
        random_puzzle(&random, i % (CELLS + 1), cells);
        assert_int_equal(count(cells, 1), 1);
    }
}

TEST(the_limit_is_met_exactly_and_the_first_solution_kept)
{
    uint8_t first[CELLS], kept[CELLS];
    struct sudoku_outcome outcome;
    sudoku_solve(nine, empty, &(struct sudoku_search){.limit = 1}, first, &outcome);
    sudoku_solve(nine, empty, &(struct sudoku_search){.limit = 9}, kept, &outcome);
    assert_memory_equal(first, kept, CELLS);
    for (uint64_t limit = 0; limit < 5000; limit = 3 * limit + 1)
        assert_int_equal(count(empty, limit), limit);
}

static void assert_refuted_without_a_guess(const uint8_t *cells)
{
    struct sudoku_outcome outcome = solve(cells, (struct sudoku_search){.limit = 1, .brief = true});
    assert_true(outcome.finished);
    assert_int_equal(outcome.solutions, 0);
    assert_int_equal(outcome.guesses, 0);
}

TEST(every_clash_is_refuted_at_once)
{
    for (int a = 0; a < CELLS; a++) {
        for (int b = 0; b < a; b++) {
            uint8_t cells[CELLS] = {0};
            cells[a] = cells[b] = (uint8_t)(1 + (a + b) % 9);
            if (!sudoku_is_valid(nine, cells, true))
                assert_refuted_without_a_guess(cells);
        }
    }
}

TEST(every_clue_out_of_range_is_refuted_at_once)
{
    for (int byte = 10; byte < 256; byte++) {
        uint8_t cells[CELLS] = {0};
        cells[byte % CELLS] = (uint8_t)byte;
        assert_refuted_without_a_guess(cells);
    }
}

/* In Peter Norvig's puzzle, three digits have only two cells between them, far from the cells at
 * which the solver would guess. */
TEST(a_sparse_contradiction_is_refuted_in_any_disguise)
{
    const char *text = ".....5.8....6.1.43..........1.5........1.6...3......."
                       "553.....61........4.........";
    struct sudoku_random random = {3};
    uint8_t puzzle[CELLS];
    for (int cell = 0; cell < CELLS; cell++)
        puzzle[cell] = text[cell] == '.' ? SUDOKU_BLANK : (uint8_t)(text[cell] - '0');
    for (int i = 0; i < 200; i++) {
        uint8_t cells[CELLS];
        disguise(&random, nine, puzzle, cells);
        assert_refuted_without_a_guess(cells);
    }
}

static bool on_third_call(void *calls)
{
    return ++*(int *)calls % 3 == 0;
}

TEST(a_search_ends_at_the_first_request_to_stop)
{
    int calls = 0;
    struct sudoku_search search = {.limit = UINT64_MAX, .stop = {on_third_call, &calls}};
    struct sudoku_outcome outcome = solve(empty, search);
    assert_false(outcome.finished);
    assert_int_equal(calls, 2 * 3); /* Each of the two kernels asks three times. */
    assert_in_range(outcome.guesses, 3, 3000);
}

TEST(a_brief_search_gives_up_only_on_long_work)
{
    assert_true(solve(empty, (struct sudoku_search){.limit = 1, .brief = true}).finished);
    assert_false(solve(empty, (struct sudoku_search){.limit = 10000, .brief = true}).finished);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_agree_with_backtracking),
        cmocka_unit_test(using_the_fallback_changes_no_count),
        cmocka_unit_test(a_failed_fallback_is_an_error_and_no_refutation),
        cmocka_unit_test(any_number_of_true_clues_is_solved),
        cmocka_unit_test(the_limit_is_met_exactly_and_the_first_solution_kept),
        cmocka_unit_test(every_clash_is_refuted_at_once),
        cmocka_unit_test(every_clue_out_of_range_is_refuted_at_once),
        cmocka_unit_test(a_sparse_contradiction_is_refuted_in_any_disguise),
        cmocka_unit_test(a_search_ends_at_the_first_request_to_stop),
        cmocka_unit_test(a_brief_search_gives_up_only_on_long_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
