/* Tests what check, repair and solve promise under every strategy, on hard cases and on seeded
 * grids. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "strategies/registry.h"
#include "tests/unit.h"
#include "workloads/sudoku/reference.h"

enum { CELLS = 81, UNITS = 27, SEEDS = 12 };

static const struct sudoku_shape nine = {9, 3, 3};

struct example {
    uint8_t cells[CELLS];
    int64_t typed[CELLS];
    struct sudoku_grid grid;
    char line[256]; /* the line that the grid was read from, which ends with a note */
};

static void with_every_strategy(void (*property)(struct team *))
{
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++) {
        struct strategy strategy;
        char why[256];
        if (!strategy_is_built(*each))
            continue;
        assert_true(strategy_load(&strategy, (*each)->strategy.name, why, sizeof why));
        const struct team_options options = {.strategy = &strategy,
                                             .threads = 3,
                                             .placement = placement_for(PIN_SPREAD),
                                             .wait = WAIT_SLEEP,
                                             .stack_size = SOLVER_STACK,
                                             .observed = true};
        struct team team;
        print_message("# %s\n", (*each)->strategy.name);
        assert_int_equal(team_open(&team, &options, grid_tasks(nine, UNITS)), 0);
        property(&team);
        team_close(&team);
    }
}

/* Defines a test whose body runs once for each strategy, with `team` open. */
#define TEAM_TEST(name)                                                                            \
    static void name##_for(struct team *team);                                                     \
    TEST(name)                                                                                     \
    {                                                                                              \
        with_every_strategy(name##_for);                                                           \
    }                                                                                              \
    static void name##_for(struct team *team)

static void generate(struct example *example, int seed, int invalid,
                     const struct error_kinds *kinds)
{
    struct sudoku_random random = {(uint64_t)seed};
    struct injected_error errors[CELLS];
    example->grid = (struct sudoku_grid){nine, example->cells, example->typed};
    generate_grid(nine, &random, example->cells);
    assert_int_equal(inject_errors(&example->grid, invalid, kinds, &random, errors), SUDOKU_OK);
}

/* Reads line number `index` of a file of cases, and returns false if there is no such line. An
 * empty file fails the test. */
static bool read_case(struct example *example, const char *path, int index)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    int lines = 0;
    while (lines <= index && fgets(example->line, sizeof example->line, file))
        lines++;
    fclose(file);
    assert_true(lines > 0);
    example->grid = (struct sudoku_grid){nine, example->cells, example->typed};
    for (int cell = 0; cell < CELLS && lines > index; cell++)
        example->cells[cell] =
            example->line[cell] == '.' ? SUDOKU_BLANK : (uint8_t)(example->line[cell] - '0');
    return lines > index;
}

static long number_in_note(const struct example *example)
{
    return strtol(strpbrk(example->line + CELLS, "0123456789"), NULL, 10);
}

static void assert_no_fault(const char *fault)
{
    assert_string_equal(fault ? fault : "", "");
}

TEAM_TEST(hard_checks_find_every_invalid_unit)
{
    for (enum cancel_policy cancel = CANCEL_NONE; cancel <= CANCEL_ALL; cancel++) {
        struct check *check = check_new(team, nine, &(struct check_options){.cancel = cancel});
        struct example example;
        for (int i = 0; read_case(&example, "tests/cases/check.txt", i); i++) {
            assert_int_equal(check_run(check, &example.grid), 0);
            assert_no_fault(reference_judge_check(check));
            long invalid = 0, all = number_in_note(&example);
            for (int unit = 0; unit < UNITS; unit++)
                invalid += check->units[unit].found > 0;
            assert_in_range(invalid, cancel == CANCEL_ALL ? 1 : all, all);
        }
        check_free(check);
    }
}

TEAM_TEST(only_the_boxes_that_hold_a_bad_cell_of_a_line_are_cancelled)
{
    struct check *check = check_new(team, nine, &(struct check_options){.cancel = CANCEL_BOXES});
    struct example example;
    for (int seed = 0; seed < SEEDS; seed++) {
        generate(&example, seed, 3, &default_error_kinds);
        assert_int_equal(check_run(check, &example.grid), 0);
        bool suspect[9] = {0};
        for (int unit = 0; unit < SUDOKU_BOX * 9; unit++) {
            const struct sudoku_finding *finding = check_findings(check, unit);
            for (int f = 0; f < check->units[unit].found; f++, finding++)
                for (int i = 0; i < finding->count; i++)
                    suspect[sudoku_box_of(nine, check_finding_cells(check, unit, finding)[i])] = 1;
        }
        for (int task = 0; task < check->work.job.tasks; task++) {
            struct cancellation cancellation;
            bool cancelled = work_cancellation(&check->work, task, &cancellation);
            bool may = task >= check->first_box && suspect[task - check->first_box];
            assert_true(may || !cancelled);
            /* A strategy with a `cancel` hook holds the boxes' workers at a start gate. None of
             * them can have begun, so every suspect box must be cancelled. */
            assert_true(!team->strategy->cancel || cancelled == may);
        }
    }
    check_free(check);
}

static void assert_repairs(struct repair *repair, const struct example *example, int most_changes)
{
    assert_int_equal(repair_run(repair, &example->grid), 0);
    assert_no_fault(reference_judge_repair(repair, most_changes));
    assert_true(repair->plan.minimal);
}

/* These repairs are slow to plan, so each plan is made once and then applied by every strategy. */
TEAM_TEST(hard_repairs_take_the_fewest_changes)
{
    static uint8_t targets[16][CELLS];
    struct repair *repair = repair_new(
        team, nine, &(struct repair_options){.check.cancel = CANCEL_BOXES, .permits = 2});
    struct example example;
    for (int i = 0; i < 16 && read_case(&example, "tests/cases/repair.txt", i); i++) {
        int fewest = (int)number_in_note(&example);
        if (!targets[i][0]) {
            assert_repairs(repair, &example, fewest);
            memcpy(targets[i], repair->target, CELLS);
        }
        memcpy(repair->target, targets[i], CELLS);
        repair->input = &example.grid;
        repair->plan = (struct sudoku_plan){fewest, true};
        assert_int_equal(apply_run(repair->apply, &example.grid, repair->target), 0);
        assert_no_fault(reference_judge_repair(repair, fewest));
    }
    repair_free(repair);
}

TEAM_TEST(two_swapped_cells_take_one_swap)
{
    struct repair *repair = repair_new(
        team, nine, &(struct repair_options){.check.cancel = CANCEL_BOXES, .permits = 2});
    struct example example;
    for (int seed = 0; seed < SEEDS; seed++) {
        generate(&example, seed, 2, &default_error_kinds);
        assert_repairs(repair, &example, 2);
        assert_int_equal(repair->apply->move_count, 1);
        assert_int_equal(repair->apply->moves[0].kind, MOVE_SWAP);
        assert_int_equal(apply_resting_place(repair->apply, 0), 1);
        assert_int_equal(apply_resting_place(repair->apply, 1), 0);
    }
    repair_free(repair);
}

TEAM_TEST(a_repair_is_the_plan_whatever_the_permits_and_gives_them_all_back)
{
    for (int permits = 1; permits <= 3; permits++) {
        const struct repair_options options = {.check.cancel = (enum cancel_policy)(permits % 3),
                                               .permits = permits};
        struct repair *repair = repair_new(team, nine, &options);
        struct example example;
        for (int seed = 0; seed < SEEDS; seed++) {
            generate(&example, seed, 1 + seed, &default_error_kinds);
            assert_repairs(repair, &example, 1 + seed);
            uint8_t planned[CELLS];
            struct sudoku_plan plan;
            sudoku_nearest(nine, example.cells, 0, (struct sudoku_stop){0}, planned, &plan);
            assert_memory_equal(repair->apply->grid.cells, planned, CELLS);

            int left = 0;
            sem_getvalue(&repair->apply->free_permits, &left);
            assert_int_equal(left, permits);
            assert_in_range(repair->apply->peak_active, 1, permits);
            if (options.check.cancel == CANCEL_NONE)
                assert_int_equal(work_count_cancellations(&repair->apply->work), 0);
        }
        repair_free(repair);
    }
}

TEAM_TEST(a_valid_grid_comes_back_untouched_with_no_repair_workers)
{
    struct repair *repair = repair_new(
        team, nine, &(struct repair_options){.check.cancel = CANCEL_BOXES, .permits = 2});
    struct example example;
    for (int invalid = 3; invalid >= 0; invalid -= 3) {
        generate(&example, 1, invalid, &default_error_kinds);
        assert_repairs(repair, &example, invalid);
    }
    assert_memory_equal(repair->apply->grid.cells, example.cells, CELLS);
    assert_int_equal(repair->apply->move_count, 0);
    assert_int_equal(repair->apply->work.worker_count, 0);
    repair_free(repair);
}

TEAM_TEST(hard_puzzles_are_solved_or_refuted)
{
    struct solve *solve =
        solve_new(team, nine, 1, &(struct solve_options){.solver = SUDOKU_SOLVER_AUTO, .limit = 1});
    struct example example;
    for (int i = 0; read_case(&example, "tests/cases/solve.txt", i); i++) {
        assert_int_equal(solve_run(solve, example.cells, 1), 0);
        bool solvable = !strstr(example.line, "unsolvable");
        assert_int_equal(solve->answers->status, solvable ? SOLVE_SOLVED : SOLVE_UNSOLVABLE);
        if (solvable)
            assert_no_fault(reference_judge_solution(nine, example.cells, solve->solutions));
    }
    solve_free(solve);
}

TEAM_TEST(every_solver_counts_the_288_grids_of_size_4_and_stops_at_a_limit)
{
    static const uint8_t empty[16];
    for (enum sudoku_solver solver = 0; solver_names[solver]; solver++) {
        for (uint64_t limit = 100; limit <= 300 && sudoku_solver_available(solver); limit += 200) {
            struct solve *solve =
                solve_new(team, (struct sudoku_shape){4, 2, 2}, 1,
                          &(struct solve_options){.solver = solver, .limit = limit});
            assert_int_equal(solve_run(solve, empty, 1), 0);
            assert_int_equal(solve->answers->solutions, limit < 288 ? limit : 288);
            solve_free(solve);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hard_checks_find_every_invalid_unit),
        cmocka_unit_test(only_the_boxes_that_hold_a_bad_cell_of_a_line_are_cancelled),
        cmocka_unit_test(hard_repairs_take_the_fewest_changes),
        cmocka_unit_test(two_swapped_cells_take_one_swap),
        cmocka_unit_test(a_repair_is_the_plan_whatever_the_permits_and_gives_them_all_back),
        cmocka_unit_test(a_valid_grid_comes_back_untouched_with_no_repair_workers),
        cmocka_unit_test(hard_puzzles_are_solved_or_refuted),
        cmocka_unit_test(every_solver_counts_the_288_grids_of_size_4_and_stops_at_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
