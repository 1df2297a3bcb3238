/* The order of trials and turns. This file stands in for launch.c: its trials run nothing, and only
 * keep a log. */
#include "harness/experiment/rounds.h"
#include "tests/unit.h"

enum { MOST_CASES = 80, MOST_TURNS = 256 };

struct script {
    int cases, rounds;
    int wanted_turns[MOST_CASES]; /* 0 stands for 2 */
    struct trial_size size;       /* of each trial */
    int threads[MOST_CASES];      /* if not 0, this takes the place of size.threads */
    struct headroom limits;       /* 0 stands for no limit */
    int interrupted_turn;         /* if not 0, this turn of all is interrupted */

    int alive, most_alive, alive_threads, most_threads, all_turns, collected;
    int starts[MOST_CASES], first_starts[MOST_CASES], first_turns[MOST_CASES];
    bool had_turn[MOST_CASES][MOST_TURNS];
    double done[MOST_CASES]; /* the fraction of its runs that each trial has had */
};

static struct script *running;

static int threads_of(const struct script *script, int index)
{
    return script->threads[index] ? script->threads[index] : script->size.threads;
}

void trial_start(struct live_trial *trial)
{
    struct script *script = running;
    int index = trial->index;
    assert_int_equal(script->starts[index]++, trial->round);
    script->first_starts[index] += script->alive == 0;
    script->done[index] = 0;
    if (++script->alive > script->most_alive)
        script->most_alive = script->alive;
    script->alive_threads += threads_of(script, index);
    if (script->alive_threads > script->most_threads)
        script->most_threads = script->alive_threads;
    trial->state = TRIAL_PAUSED;
    trial->size.memory_kb = script->size.memory_kb;
    trial->wanted_turns = script->wanted_turns[index] ? script->wanted_turns[index] : 2;
}

void trial_take_turn(struct live_trial *trial, struct trial_turn turn)
{
    struct script *script = running;
    int index = trial->index;
    double done = (double)turn.done / (double)turn.total;
    assert_true(done > script->done[index] && done <= 1);
    script->first_turns[index] += script->all_turns % script->cases == 0;
    script->done[index] = done;
    script->had_turn[index][turn.number] = true;
    script->alive -= done == 1;
    script->alive_threads -= done == 1 ? threads_of(script, index) : 0;
    trial->state = ++script->all_turns == script->interrupted_turn ? TRIAL_INTERRUPTED
                   : done == 1                                     ? TRIAL_ENDED
                                                                   : TRIAL_PAUSED;
}

/* Runs the rounds of one group, and returns whether they were finished. As in a benchmark, a case's
 * memory is known only once it has had a trial. */
static bool run(struct script *script)
{
    static struct live_trial trials[MOST_CASES];
    struct headroom limits = script->limits;
    struct scheduler scheduler = {
        .random = {1},
        .limits = {.threads = limits.threads > 0 ? limits.threads : INFINITY,
                   .memory_kb = limits.memory_kb > 0 ? limits.memory_kb : INFINITY}};
    running = script;
    for (int round = 0; round < script->rounds && !scheduler.interrupted; round++) {
        for (int i = 0; i < script->cases; i++)
            trials[i] = (struct live_trial){
                .index = i,
                .round = round,
                .size = {threads_of(script, i), round ? script->size.memory_kb : 0}};
        script->collected += round_run(&scheduler, trials, script->cases);
        for (int i = 0; i < script->cases && !scheduler.interrupted; i++)
            assert_true(script->done[i] == 1);
    }
    running = NULL;
    return !scheduler.interrupted;
}

static int shared_turns(const struct script *script, int a, int b)
{
    int count = 0;
    for (int turn = 0; turn < MOST_TURNS; turn++)
        count += script->had_turn[a][turn] && script->had_turn[b][turn];
    return count;
}

TEST(all_trials_get_as_many_turns_as_any_wants)
{
    struct script script = {.cases = 3, .rounds = 4, .wanted_turns = {1, 7, 3}};
    assert_true(run(&script));
    assert_int_equal(script.all_turns, 3 * 4 * 7);
    assert_int_equal(shared_turns(&script, 0, 2), 7);
    assert_int_equal(script.collected, 3 * 4);
}

TEST(neither_of_two_trials_always_goes_first)
{
    struct script script = {.cases = 2, .rounds = 100};
    run(&script);
    assert_in_range(script.first_starts[0], 30, 70);
    assert_in_range(script.first_turns[0], 70, 130);
}

TEST(in_a_large_group_every_case_takes_turns_with_the_baseline)
{
    struct script script = {.cases = 40, .rounds = 1};
    run(&script);
    assert_int_equal(script.most_alive, 16);
    assert_int_equal(script.starts[0], 1);
    for (int i = 1; i < 40; i++) {
        assert_int_equal(shared_turns(&script, 0, i), 2);
        int partners = 0; /* Only those that were alive beside it share its turn numbers. */
        for (int other = 0; other < 40; other++)
            partners += shared_turns(&script, i, other) > 0;
        assert_true(partners == 16 || partners == 10);
    }
}

TEST(large_trials_are_alive_only_two_at_a_time)
{
    struct script script = {.cases = 5, .rounds = 1, .size.memory_kb = 180 << 10};
    run(&script);
    assert_true(script.most_alive <= 2);
    script = (struct script){.cases = 5, .rounds = 1, .size.threads = 600};
    run(&script);
    assert_int_equal(script.most_alive, 2);
    assert_int_equal(shared_turns(&script, 0, 4), 2);
}

TEST(trials_that_cannot_be_alive_together_share_no_turn)
{
    struct script script = {.cases = 3, .rounds = 1, .size.memory_kb = 1e15};
    run(&script);
    assert_int_equal(script.most_alive, 1);
    assert_int_equal(shared_turns(&script, 0, 1) + shared_turns(&script, 1, 2), 0);
    assert_int_equal(script.collected, 3);
}

TEST(nothing_runs_after_an_interruption_but_all_is_collected)
{
    struct script script = {.cases = 3, .rounds = 5, .interrupted_turn = 8};
    assert_false(run(&script));
    assert_int_equal(script.all_turns, 8);
    assert_int_equal(script.collected, 6);
}

TEST(a_case_too_large_to_share_a_limit_runs_alone_and_costs_no_other_its_baseline)
{
    struct script script = {
        .cases = 6, .rounds = 5, .threads = {1, 28, 9, 9, 9, 9}, .limits.threads = 29};
    assert_true(run(&script));
    assert_int_equal(script.most_threads, 28);
    assert_int_equal(script.most_alive, 3);
    script =
        (struct script){.cases = 4, .rounds = 1, .threads = {1, 28, 28, 9}, .limits.threads = 29};
    run(&script);
    assert_int_equal(shared_turns(&script, 0, 3), 2);
    assert_int_equal(script.collected, 4);
}

TEST(a_limit_on_memory_keeps_fewer_trials_alive)
{
    struct script script = {.cases = 5, .rounds = 2, .size.memory_kb = 30, .limits.memory_kb = 100};
    run(&script);
    assert_int_equal(script.most_alive, 2);
    /* Eight workers may need eight times the memory of one, until a trial shows otherwise. */
    script = (struct script){.cases = 3,
                             .rounds = 1,
                             .threads = {1, 8, 8},
                             .size.memory_kb = 30,
                             .limits.memory_kb = 100};
    run(&script);
    assert_int_equal(shared_turns(&script, 0, 1) + shared_turns(&script, 0, 2), 0);
}

/* These are the cases of a sweep along threads on 256 CPUs: seven pools, of 1 to 1,024 threads. */
TEST(on_256_cpus_every_part_of_a_sweep_has_the_baseline)
{
    struct script script = {.cases = 1 + 7 * 11, .rounds = 1, .threads = {1}};
    for (int i = 1; i < script.cases; i++)
        script.threads[i] = 1 << i % 11;
    run(&script);
    for (int i = 1; i < script.cases; i++)
        assert_int_equal(shared_turns(&script, 0, i), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_trials_get_as_many_turns_as_any_wants),
        cmocka_unit_test(neither_of_two_trials_always_goes_first),
        cmocka_unit_test(in_a_large_group_every_case_takes_turns_with_the_baseline),
        cmocka_unit_test(large_trials_are_alive_only_two_at_a_time),
        cmocka_unit_test(trials_that_cannot_be_alive_together_share_no_turn),
        cmocka_unit_test(nothing_runs_after_an_interruption_but_all_is_collected),
        cmocka_unit_test(
            a_case_too_large_to_share_a_limit_runs_alone_and_costs_no_other_its_baseline),
        cmocka_unit_test(a_limit_on_memory_keeps_fewer_trials_alive),
        cmocka_unit_test(on_256_cpus_every_part_of_a_sweep_has_the_baseline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
