/* Tests the solvers against each other and against known counts, and the cut into subtrees. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "generator/puzzle.h"
#include "libsudoku/check.h"
#include "libsudoku/nine/nine.h"
#include "libsudoku/solve.h"
#include "tests/library/disguise.h"
#include "tests/unit.h"

enum { MAX_CELLS = SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE };

struct puzzle {
    struct sudoku_shape shape;
    uint8_t cells[MAX_CELLS];
};

static enum sudoku_solver last_solver(void)
{
    return sudoku_solver_available(SUDOKU_SOLVER_SAT) ? SUDOKU_SOLVER_SAT : SUDOKU_SOLVER_PROPAGATE;
}

static struct puzzle empty_puzzle(int height, int width)
{
    struct puzzle puzzle = {0};
    assert_true(sudoku_shape_for_box(height, width, &puzzle.shape));
    return puzzle;
}

/* Returns a random grid with only `percent` of its cells kept, so it has at least one solution. */
static struct puzzle random_puzzle(int height, int width, int percent, uint64_t seed)
{
    struct puzzle puzzle = empty_puzzle(height, width);
    struct sudoku_random random = {seed};
    int count = sudoku_cell_count(puzzle.shape), order[MAX_CELLS];
    generate_grid(puzzle.shape, &random, puzzle.cells);
    sudoku_random_order(&random, order, count);
    for (int i = count * percent / 100; i < count; i++)
        puzzle.cells[order[i]] = SUDOKU_BLANK;
    return puzzle;
}

/* Solves the puzzle, and checks any solution against the rules and the clues. */
static struct sudoku_outcome solve(const struct puzzle *puzzle, struct sudoku_search search,
                                   uint8_t *solution)
{
    struct sudoku_outcome outcome;
    memset(solution, SUDOKU_BLANK, (size_t)sudoku_cell_count(puzzle->shape));
    assert_int_equal(sudoku_solve(puzzle->shape, puzzle->cells, &search, solution, &outcome),
                     SUDOKU_OK);
    if (outcome.solutions > 0) {
        assert_true(sudoku_is_valid(puzzle->shape, solution, false));
        for (int cell = 0; cell < sudoku_cell_count(puzzle->shape); cell++)
            assert_true(!puzzle->cells[cell] || puzzle->cells[cell] == solution[cell]);
    }
    return outcome;
}

static uint64_t count(const struct puzzle *puzzle, enum sudoku_solver solver, uint64_t limit)
{
    uint8_t solution[MAX_CELLS];
    struct sudoku_outcome outcome =
        solve(puzzle, (struct sudoku_search){.solver = solver, .limit = limit}, solution);
    assert_true(outcome.finished);
    return outcome.solutions;
}

TEST(the_empty_4x4_grid_has_288_solutions)
{
    struct puzzle puzzle = empty_puzzle(2, 2);
    for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
        assert_int_equal(count(&puzzle, solver, UINT64_MAX), 288);
        assert_int_equal(count(&puzzle, solver, 289), 288);
        assert_int_equal(count(&puzzle, solver, 287), 287);
        assert_int_equal(count(&puzzle, solver, 0), 0);
    }
}

TEST(a_full_grid_is_its_own_solution)
{
    struct puzzle puzzle = random_puzzle(8, 8, 100, 1);
    for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++)
        assert_int_equal(count(&puzzle, solver, 2), 1);
}

TEST(bad_clues_give_no_solution)
{
    static const uint8_t second_clue[] = {1, 17, SUDOKU_OUT_OF_RANGE};
    for (size_t i = 0; i < sizeof second_clue; i++) {
        struct puzzle puzzle = empty_puzzle(4, 4);
        puzzle.cells[0] = 1;
        puzzle.cells[17] = second_clue[i];
        for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
            uint8_t subtree[256];
            size_t subtrees = 1;
            assert_int_equal(count(&puzzle, solver, 1), 0);
            assert_int_equal(sudoku_split(puzzle.shape, puzzle.cells,
                                          &(struct sudoku_search){.solver = solver}, 1, subtree,
                                          &subtrees),
                             SUDOKU_OK);
            assert_int_equal(subtrees, 0);
        }
    }
}

TEST(what_cannot_be_searched_is_unsupported)
{
    struct sudoku_shape large, small;
    assert_true(sudoku_shape_for_size(66, &large));
    assert_true(sudoku_shape_for_size(4, &small));
    uint8_t cells[66 * 66] = {0}, solution[66 * 66];
    struct sudoku_search search = {.solver = SUDOKU_SOLVER_AUTO, .limit = 1};
    struct sudoku_outcome outcome;
    size_t subtrees;
    assert_int_equal(sudoku_solve(large, cells, &search, solution, &outcome), SUDOKU_UNSUPPORTED);
    assert_int_equal(sudoku_split(large, cells, &search, 1, solution, &subtrees),
                     SUDOKU_UNSUPPORTED);
    search.solver = SUDOKU_SOLVER_SAT;
    assert_int_equal(sudoku_solve(small, cells, &search, solution, &outcome),
                     sudoku_solver_available(search.solver) ? SUDOKU_OK : SUDOKU_UNSUPPORTED);
}

static struct puzzle puzzle_of_line(const char *line)
{
    struct puzzle puzzle = empty_puzzle(3, 3);
    for (int cell = 0; cell < 81; cell++)
        puzzle.cells[cell] = line[cell] == '.' ? SUDOKU_BLANK : (uint8_t)(line[cell] - '0');
    return puzzle;
}

TEST(hard_cases_get_their_stated_answers)
{
    FILE *file = fopen("tests/cases/solve.txt", "r");
    assert_non_null(file);
    int cases = 0;
    for (char line[256]; fgets(line, sizeof line, file); cases++) {
        struct puzzle puzzle = puzzle_of_line(line);
        for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
            if (solver == SUDOKU_SOLVER_BRUTE && strstr(line, "slow"))
                continue;
            uint8_t solution[81];
            struct sudoku_outcome outcome =
                solve(&puzzle, (struct sudoku_search){.solver = solver, .limit = 2}, solution);
            assert_int_equal(outcome.solutions, strstr(line, "unsolvable") ? 0 : 2);
            assert_true(outcome.finished);
            assert_true(solver == SUDOKU_SOLVER_BRUTE || outcome.guesses < 10000);
        }
    }
    fclose(file);
    assert_true(cases > 0);
}

/* Each entry is a box's height and width, and a percentage of clues that leaves up to some hundreds
 * of solutions. */
static const int kinds[][3] = {{2, 2, 20}, {2, 3, 25}, {3, 2, 25}, {2, 4, 36}, {3, 3, 37},
                               {2, 5, 42}, {4, 3, 46}, {4, 4, 52}, {2, 32, 85}};

TEST(solvers_agree_on_counts)
{
    enum { LIMIT = 300 };
    int with_none = 0, with_several = 0;
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        for (uint64_t seed = 0; seed < 6; seed++) {
            struct puzzle puzzle =
                random_puzzle(kinds[kind][0], kinds[kind][1], kinds[kind][2], seed);
            /* One more clue, the lowest that clashes with none, often leaves no solution. */
            uint8_t *blank = memchr(puzzle.cells, SUDOKU_BLANK, sizeof puzzle.cells);
            for (bool clashes = seed % 2; clashes;) {
                ++*blank;
                clashes = !sudoku_is_valid(puzzle.shape, puzzle.cells, true);
            }
            uint64_t expected = count(&puzzle, SUDOKU_SOLVER_DLX, LIMIT);
            with_none += expected == 0;
            with_several += expected > 1 && expected < LIMIT;
            for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++)
                if (solver != SUDOKU_SOLVER_BRUTE || puzzle.shape.size <= 12)
                    assert_int_equal(count(&puzzle, solver, LIMIT), expected);
        }
    }
    assert_true(with_none >= 5 && with_several >= 20);
}

/* These puzzles have too many solutions, and too many dead ends between them, for auto's short
 * search. */
TEST(clause_learning_counts_exactly_in_any_order)
{
    for (unsigned seed = 0; seed < 3; seed++) {
        struct puzzle puzzle = empty_puzzle(4, 4);
        struct sudoku_random random = {seed};
        uint8_t solution[MAX_CELLS];
        assert_int_equal(
            generate_puzzle(puzzle.shape, DIFFICULTY_HARD, &random, puzzle.cells, solution),
            SUDOKU_OK);
        int first_clue = 0;
        while (puzzle.cells[first_clue] == SUDOKU_BLANK)
            first_clue++;
        puzzle.cells[first_clue] = SUDOKU_BLANK;
        struct sudoku_search search = {SUDOKU_SOLVER_AUTO, UINT64_MAX, .order = seed};
        struct sudoku_outcome outcome = solve(&puzzle, search, solution);
        /* Depth-first search alone makes a guess for each solution but one. */
        assert_true(outcome.finished && outcome.solutions > outcome.guesses + 1);
        assert_int_equal(outcome.solutions, count(&puzzle, SUDOKU_SOLVER_PROPAGATE, UINT64_MAX));
    }
}

TEST(large_puzzles_are_solved)
{
    static const int large[][3] = {{8, 8, 0}, {7, 7, 2}, {6, 10, 10}, {2, 31, 0}, {5, 5, 45}};
    for (size_t i = 0; i < sizeof large / sizeof *large; i++) {
        struct puzzle puzzle = random_puzzle(large[i][0], large[i][1], large[i][2], i);
        assert_int_equal(count(&puzzle, SUDOKU_SOLVER_AUTO, 2), 2);
    }
    /* This puzzle is large enough to have groups that `sat` does not encode pair by pair. */
    struct puzzle puzzle = random_puzzle(4, 5, 10, 1);
    if (sudoku_solver_available(SUDOKU_SOLVER_SAT))
        assert_int_equal(count(&puzzle, SUDOKU_SOLVER_SAT, 2), 2);
}

TEST(racing_orders_search_differently)
{
    struct puzzle puzzle = random_puzzle(5, 5, 35, 1);
    int racers = 0;
    for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
        struct sudoku_search search = {.solver = solver, .limit = 1};
        if (!sudoku_search_races(puzzle.shape, &search))
            continue;
        uint8_t first[MAX_CELLS], second[MAX_CELLS];
        assert_int_equal(solve(&puzzle, search, first).solutions, 1);
        search.order = 1;
        assert_int_equal(solve(&puzzle, search, second).solutions, 1);
        assert_memory_not_equal(first, second, 25 * 25);
        racers++;
    }
    assert_int_equal(racers, 1 + sudoku_solver_available(SUDOKU_SOLVER_SAT));
}

/* Cuts a puzzle, and returns how many solutions the subtrees have in all. It sets `largest` to the
 * most that one subtree has. */
static uint64_t count_by_subtree(const struct puzzle *puzzle, enum sudoku_solver solver,
                                 size_t most, uint64_t *largest)
{
    size_t size = (size_t)sudoku_cell_count(puzzle->shape), made;
    uint8_t *subtrees = malloc(most * size);
    assert_non_null(subtrees);
    assert_int_equal(sudoku_split(puzzle->shape, puzzle->cells,
                                  &(struct sudoku_search){.solver = solver}, most, subtrees, &made),
                     SUDOKU_OK);
    assert_in_range(made, 1, most);
    uint64_t total = 0;
    *largest = 0;
    for (size_t i = 0; i < made; i++) {
        struct puzzle part = {.shape = puzzle->shape};
        memcpy(part.cells, subtrees + i * size, size);
        /* Subtrees come in reading order, lowest digit first. */
        if (solver == SUDOKU_SOLVER_BRUTE && i > 0)
            assert_true(memcmp(subtrees + (i - 1) * size, part.cells, size) < 0);
        uint64_t solutions = count(&part, SUDOKU_SOLVER_DLX, UINT64_MAX);
        total += solutions;
        *largest = solutions > *largest ? solutions : *largest;
    }
    free(subtrees);
    return total;
}

TEST(subtrees_add_up_exactly)
{
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds - 1; kind++) {
        struct puzzle puzzle = random_puzzle(kinds[kind][0], kinds[kind][1], kinds[kind][2], 0);
        uint64_t expected = count(&puzzle, SUDOKU_SOLVER_DLX, UINT64_MAX), largest;
        for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++)
            for (size_t most = 1; most < 200; most = 3 * most - 1)
                assert_int_equal(count_by_subtree(&puzzle, solver, most, &largest), expected);
    }
}

TEST(no_subtree_holds_much_of_the_work)
{
    struct puzzle puzzle = random_puzzle(3, 3, 27, 1);
    uint64_t largest, total = count_by_subtree(&puzzle, SUDOKU_SOLVER_PROPAGATE, 64, &largest);
    assert_true(total > 1000 && largest < total / 8);
}

static bool count_down(void *polls_left)
{
    return --*(int *)polls_left <= 0;
}

/* Returns the guesses of a search for one solution, which is stopped after some thousands. */
static uint64_t bounded_guesses(const struct puzzle *puzzle, enum sudoku_solver solver)
{
    uint8_t solution[81];
    int polls = 30;
    struct sudoku_search search = {.solver = solver, .limit = 1, .stop = {count_down, &polls}};
    return solve(puzzle, search, solution).guesses;
}

/* The most guesses that guesses_after_cut spends on the cut itself. */
enum { MAX_CUT_GUESSES = 50 };

/* Cuts a 9x9 puzzle, and returns the sum of bounded_guesses over its subtrees. */
static uint64_t guesses_after_cut(const struct puzzle *puzzle, enum sudoku_solver solver)
{
    enum { SUBTREES = 4 };
    uint8_t subtrees[SUBTREES][81];
    struct sudoku_search search = {.solver = solver};
    size_t made;
    assert_int_equal(
        sudoku_split(puzzle->shape, puzzle->cells, &search, SUBTREES, *subtrees, &made), SUDOKU_OK);
    uint64_t guesses = 0;
    for (size_t i = 0; i < made; i++) {
        struct puzzle part = {.shape = puzzle->shape};
        memcpy(part.cells, subtrees[i], sizeof subtrees[i]);
        guesses += bounded_guesses(&part, solver);
    }
    return guesses;
}

/* In these puzzles, the choice of branch changes the guesses a thousandfold. The cut may save the
 * few that it makes itself, and no more. */
TEST(the_cut_takes_no_shortcut_that_the_solver_lacks)
{
    static const enum sudoku_solver solvers[] = {SUDOKU_SOLVER_AUTO, SUDOKU_SOLVER_DLX,
                                                 SUDOKU_SOLVER_PROPAGATE};
    enum { LONG_SEARCH = 100 };
    FILE *file = fopen("tests/cases/sparse.txt", "r");
    assert_non_null(file);
    struct sudoku_random random = {1};
    int long_searches = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        struct puzzle original = puzzle_of_line(line), puzzle = original;
        for (size_t i = 0; i < 150; i++) {
            enum sudoku_solver solver = solvers[i % 3];
            disguise(&random, puzzle.shape, original.cells, puzzle.cells);
            uint64_t alone = bounded_guesses(&puzzle, solver);
            /* A search that uses the fallback is never cut, because the brief search before the cut
             * finishes it. */
            if (solver == SUDOKU_SOLVER_AUTO && alone >= SUDOKU_NINE_STALL_GUESSES)
                continue;
            assert_true(alone <= 2 * guesses_after_cut(&puzzle, solver) + MAX_CUT_GUESSES);
            long_searches += alone >= LONG_SEARCH;
        }
    }
    fclose(file);
    assert_true(long_searches >= 20);
}

/* The cut makes some of the guesses of the same tree, so it leaves the subtrees slightly fewer.
 * In Peter Norvig's puzzle, the tree depends much on how ties between units are broken. */
TEST(the_subtrees_of_dlx_are_parts_of_its_own_tree)
{
    struct puzzle original = puzzle_of_line(".....5.8....6.1.43..........1.5........1.6...3......."
                                            "553.....61........4.........");
    struct puzzle puzzle = original;
    struct sudoku_random random = {2};
    for (int i = 0; i < 100; i++) {
        disguise(&random, puzzle.shape, original.cells, puzzle.cells);
        uint64_t whole = bounded_guesses(&puzzle, SUDOKU_SOLVER_DLX);
        if (whole < 1000) /* A search with fewer guesses than this was not stopped. */
            assert_in_range(whole - guesses_after_cut(&puzzle, SUDOKU_SOLVER_DLX), 1,
                            MAX_CUT_GUESSES);
    }
}

TEST(the_cut_refutes_by_matching_only_for_auto)
{
    /* The digits 1 to 5 have only the last row of the first box, which has four cells. */
    struct puzzle puzzle = empty_puzzle(3, 4);
    for (int digit = 0; digit < 5; digit++) {
        puzzle.cells[4 + digit] = (uint8_t)(1 + digit);
        puzzle.cells[12 + 4 + (4 + digit) % 8] = (uint8_t)(1 + digit);
    }
    for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
        uint8_t subtree[12 * 12];
        size_t made;
        struct sudoku_search search = {.solver = solver};
        assert_int_equal(sudoku_split(puzzle.shape, puzzle.cells, &search, 1, subtree, &made),
                         SUDOKU_OK);
        assert_int_equal(made, solver != SUDOKU_SOLVER_AUTO);
    }
}

TEST(a_search_returns_at_the_first_request_to_stop)
{
    /* The stop request comes while the largest grid is being set up, and during the search of the
     * others. */
    static const int boxes[][2] = {{2, 4}, {4, 4}, {8, 8}};
    for (size_t i = 0; i < sizeof boxes / sizeof *boxes; i++) {
        struct puzzle puzzle = empty_puzzle(boxes[i][0], boxes[i][1]);
        for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
            for (int polls = 1; polls < 200; polls *= 12) {
                uint8_t solution[MAX_CELLS];
                int left = polls;
                struct sudoku_search search = {solver, UINT64_MAX, .stop = {count_down, &left}};
                assert_false(solve(&puzzle, search, solution).finished);
                assert_int_equal(left, 0);
            }
        }
    }
}

TEST(a_stopped_cut_is_coarser)
{
    const struct sudoku_shape shape = {9, 3, 3};
    const uint8_t empty[81] = {0};
    uint8_t subtrees[100][81];
    size_t whole, stopped;
    int left = 2;
    struct sudoku_search search = {SUDOKU_SOLVER_PROPAGATE, 1};
    assert_int_equal(sudoku_split(shape, empty, &search, 100, *subtrees, &whole), SUDOKU_OK);
    search.stop = (struct sudoku_stop){count_down, &left};
    assert_int_equal(sudoku_split(shape, empty, &search, 100, *subtrees, &stopped), SUDOKU_OK);
    assert_in_range(stopped, 2, whole / 2);
}

TEST(a_brief_search_finishes_only_what_is_easy)
{
    struct puzzle easy = random_puzzle(3, 4, 90, 1), endless = empty_puzzle(3, 4);
    for (enum sudoku_solver solver = 0; solver <= last_solver(); solver++) {
        uint8_t solution[MAX_CELLS];
        struct sudoku_search search = {solver, UINT64_MAX, .brief = true};
        assert_true(solve(&easy, search, solution).finished);
        assert_false(solve(&endless, search, solution).finished);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_empty_4x4_grid_has_288_solutions),
        cmocka_unit_test(a_full_grid_is_its_own_solution),
        cmocka_unit_test(bad_clues_give_no_solution),
        cmocka_unit_test(what_cannot_be_searched_is_unsupported),
        cmocka_unit_test(hard_cases_get_their_stated_answers),
        cmocka_unit_test(solvers_agree_on_counts),
        cmocka_unit_test(clause_learning_counts_exactly_in_any_order),
        cmocka_unit_test(large_puzzles_are_solved),
        cmocka_unit_test(racing_orders_search_differently),
        cmocka_unit_test(subtrees_add_up_exactly),
        cmocka_unit_test(no_subtree_holds_much_of_the_work),
        cmocka_unit_test(the_cut_takes_no_shortcut_that_the_solver_lacks),
        cmocka_unit_test(the_subtrees_of_dlx_are_parts_of_its_own_tree),
        cmocka_unit_test(the_cut_refutes_by_matching_only_for_auto),
        cmocka_unit_test(a_search_returns_at_the_first_request_to_stop),
        cmocka_unit_test(a_stopped_cut_is_coarser),
        cmocka_unit_test(a_brief_search_finishes_only_what_is_easy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
