/* What a trial is told of its case, and how the runners cut their work. */
#include "tests/unit.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/sudoku/grid_cases.h"
#include "workloads/tally.h"

TEST(a_trial_gets_the_default_of_an_unset_axis_and_0_for_one_that_does_not_apply)
{
    struct bench_case asked = case_new(&solve_workload, "solve");
    case_set(&asked, &batch_axis, 7);
    case_set(&asked, &grain_axis, 100); /* The workload lacks this axis. */
    struct trial_case seen = case_for_trial(&asked);
    assert_int_equal(seen.values[AXIS_BATCH], 7);
    assert_int_equal(seen.values[AXIS_GRAIN], 0);
    assert_false(case_has(&asked, &grain_axis));
    assert_int_equal(seen.values[AXIS_SCHEDULE], SCHEDULE_DYNAMIC);
    case_set(&asked, &schedule_axis, NOT_APPLICABLE);
    assert_int_equal(case_for_trial(&asked).values[AXIS_SCHEDULE], SCHEDULE_STATIC);
}

/* The hooks of a strategy take no context of the test's. */
static int tasks_seen;

static int run_in_turn(void *state, struct job *job)
{
    (void)state;
    tasks_seen = job->tasks;
    for (int task = 0; task < job->tasks; task++)
        job->run(job, task, task % 2);
    return 0;
}

static int run_item_by_item(void *state, const struct strategy_loop *loop)
{
    (void)state;
    for (size_t item = 0; item < loop->items; item++)
        loop->run(loop->context, item, item + 1, 0);
    return 0;
}

/* If its items were dealt out one by one, --sync=local would measure an atomic counter. */
TEST(the_tally_keeps_its_long_ranges_under_a_strategy_that_divides_loops)
{
    const struct strategy strategy = {.run = run_in_turn, .run_loop = run_item_by_item};
    const struct trial_case asked = {.runner = RUNNER_TALLY, .values[AXIS_ITEMS] = 1000};
    struct team team;
    struct trial_setup setup = {.asked = &asked, .team = &team};
    const struct team_options options = {.strategy = &strategy, .threads = 2};
    assert_int_equal(team_open(&team, &options, item_tasks(1000)), 0);
    void *instance;
    assert_int_equal(tally_runner.open(&setup, &instance), 0);
    tally_runner.load(instance, 0);
    assert_int_equal(tally_runner.run(instance), 0);
    assert_null(tally_runner.verify(instance, &(struct sample){0}));
    assert_int_equal(tasks_seen, team_even_ranges(&team, 1000));
    tally_runner.close(instance);
    team_close(&team);
}

TEST(only_the_racy_tally_may_fall_short_and_it_says_by_how_much)
{
    for (enum sync sync = SYNC_LOCAL; sync <= SYNC_NONE; sync++) {
        const struct trial_case asked = {.values[AXIS_SYNC] = (int)sync};
        const struct trial_setup setup = {.asked = &asked,
                                          .team = &(struct team){.arena.shared = false}};
        struct loop_state loop = {.setup = {.items = 100, .workers = 2},
                                  .code = tally_code(&setup)};
        assert_int_equal(loop_state_open(&loop), 0);
        loop.code.hooks.run(loop.user, 0, 75, 1);
        assert_int_equal(loop_state_verify(&loop) == NULL, sync == SYNC_NONE);
        struct sample sample = sample_new(1);
        tally_fill_sample(loop.user, &sample);
        assert_int_equal(sample.metrics[TALLY_LOST] == 0.25, sync == SYNC_NONE);
        loop_state_close(&loop);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_trial_gets_the_default_of_an_unset_axis_and_0_for_one_that_does_not_apply),
        cmocka_unit_test(the_tally_keeps_its_long_ranges_under_a_strategy_that_divides_loops),
        cmocka_unit_test(only_the_racy_tally_may_fall_short_and_it_says_by_how_much),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
