/* Tests that the reference notices wrong answers. Each test spoils a right answer in one way at a
 * time. */
#include <string.h>

#include "strategies/registry.h"
#include "tests/unit.h"
#include "workloads/sudoku/reference.h"

static const struct sudoku_shape four = {4, 2, 2};
static const uint8_t valid[16] = {1, 2, 3, 4, 3, 4, 1, 2, 2, 1, 4, 3, 4, 3, 2, 1};
static const uint8_t latin[16] = {1, 2, 3, 4, 2, 3, 4, 1, 3, 4, 1, 2, 4, 1, 2, 3};

/* Holds a finished check and a finished repair of a grid in which two cells are swapped. */
struct fixture {
    struct team team;
    struct sudoku_grid grid;
    struct check *check;
    struct repair *repair;
};

static int set_up(void **state)
{
    static struct fixture fixture;
    assert_int_equal(team_open(&fixture.team,
                               &(struct team_options){.strategy = &seq_entry.strategy},
                               grid_tasks(four, 12)),
                     0);
    assert_int_equal(sudoku_grid_blank(&fixture.grid, four), SUDOKU_OK);
    memcpy(fixture.grid.cells, valid, sizeof valid);
    fixture.grid.cells[0] = valid[14];
    fixture.grid.cells[14] = valid[0];
    fixture.check = check_new(&fixture.team, four, &(struct check_options){.cancel = CANCEL_BOXES});
    fixture.repair = repair_new(&fixture.team, four, &(struct repair_options){.permits = 1});
    *state = &fixture;
    return check_run(fixture.check, &fixture.grid) || repair_run(fixture.repair, &fixture.grid);
}

static int tear_down(void **state)
{
    struct fixture *fixture = *state;
    check_free(fixture->check);
    repair_free(fixture->repair);
    sudoku_grid_free(&fixture->grid);
    team_close(&fixture->team);
    return 0;
}

/* Asserts that `judge` accepts the answer as it is, and that its complaint contains `fault` while
 * `field` is set to `wrong`. */
#define assert_noticed(judge, field, wrong, fault)                                                 \
    do {                                                                                           \
        __typeof__(field) right = (field);                                                         \
        assert_null(judge);                                                                        \
        (field) = (wrong);                                                                         \
        const char *said = (judge);                                                                \
        (field) = right;                                                                           \
        assert_true(said != NULL && strstr(said, fault));                                          \
    } while (0)

static void a_spoilt_check_is_noticed(void **state)
{
    struct check *check = ((struct fixture *)*state)->check;
    struct sudoku_finding *first = check->findings;
    assert_noticed(reference_judge_check(check), check->valid, true, "verdict");
    assert_noticed(reference_judge_check(check), check->units[0].found, 0, "missing");
    assert_noticed(reference_judge_check(check), check->units[1].found, 1, "false");
    assert_noticed(reference_judge_check(check), first->value, 3, "false");
    assert_noticed(reference_judge_check(check), first->count, 1, "false");
    assert_noticed(reference_judge_check(check), first->reason, SUDOKU_REASON_RANGE, "false");
    assert_noticed(reference_judge_check(check), check->finding_cells[1], 2, "false");
    first[1] = first[0];
    assert_noticed(reference_judge_check(check), check->units[0].found, 2, "doubled");
    assert_noticed(reference_judge_check(check), check->units[1].found, UNIT_UNCHECKED, "left");
    assert_noticed(reference_judge_check(check), check->options.cancel, CANCEL_NONE, "cancelled");
}

static void a_spoilt_repair_is_noticed(void **state)
{
    struct repair *repair = ((struct fixture *)*state)->repair;
    struct apply *apply = repair->apply;
    int most = 2;
    assert_noticed(reference_judge_repair(repair, most), most, 1, "too many");
    assert_noticed(reference_judge_repair(repair, most), apply->grid.cells[5], 1, "invalid");
    assert_noticed(reference_judge_repair(repair, most), repair->target[5], 1, "planned");
    assert_noticed(reference_judge_repair(repair, most), repair->plan.changes, 1, "too many");
    assert_noticed(reference_judge_repair(repair, most), apply->move_count, 0, "log");
    assert_noticed(reference_judge_repair(repair, most), apply->moves->kind, MOVE_SET, "log");
    assert_noticed(reference_judge_repair(repair, most), apply->permits, 0, "permits");
}

TEST(a_solution_must_keep_the_clues_and_the_rules)
{
    uint8_t puzzle[16] = {1}, solution[16];
    memcpy(solution, valid, sizeof valid);
    assert_noticed(reference_judge_solution(four, puzzle, solution), puzzle[15], 2, "clue");
    assert_noticed(reference_judge_solution(four, puzzle, solution), solution[15], 0, "rules");
    assert_non_null(reference_judge_solution(four, puzzle, latin));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spoilt_check_is_noticed),
        cmocka_unit_test(a_spoilt_repair_is_noticed),
        cmocka_unit_test(a_solution_must_keep_the_clues_and_the_rules),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
