/* The counter and the pool. Where a test waits for something, a fault shows as the end of its
 * patience; nothing here depends on how fast the machine is. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/clock.h"
#include "harness/runtime/team.h"
#include "strategies/counter.h"
#include "strategies/registry.h"
#include "tests/unit.h"

enum { PATIENCE_SECONDS = 60, RALLIES = 300, TASKS = 64 };

static bool wait_a_little(int64_t deadline)
{
    usleep(200);
    return now_ns() < deadline;
}

struct rally {
    struct counter serve, back;
    unsigned first;
    int64_t spin_ns;
    int ball; /* plain, so ThreadSanitizer checks that the counters hand it over */
};

static void *return_serves(void *argument)
{
    struct rally *rally = argument;
    for (unsigned i = 1; i <= RALLIES; i++) {
        counter_await(&rally->serve, rally->first + i, rally->spin_ns);
        rally->ball++;
        counter_advance(&rally->back, rally->first + i);
    }
    return NULL;
}

TEST(a_counter_loses_no_wake_up_even_as_it_wraps)
{
    static const int64_t spins[] = {0, 1, 20000};
    for (size_t s = 0; s < sizeof spins / sizeof *spins; s++) {
        unsigned first = UINT_MAX - RALLIES / 2;
        struct rally rally = {{first}, {first}, first, spins[s]};
        pthread_t partner;
        assert_int_equal(pthread_create(&partner, NULL, return_serves, &rally), 0);
        int dropped = 0;
        for (unsigned i = 1; i <= RALLIES; i++) {
            counter_advance(&rally.serve, first + i);
            counter_await(&rally.back, first + i, rally.spin_ns);
            dropped += rally.ball != (int)i;
        }
        pthread_join(partner, NULL);
        assert_int_equal(dropped, 0);
        assert_int_equal(rally.serve.sleepers + rally.back.sleepers, 0);
    }
}

struct roll {
    struct job job;
    int worker_of[TASKS], tid_of[TASKS];
    atomic_int done;
};

static int sign(struct job *job, int task, int worker)
{
    struct roll *roll = (struct roll *)job;
    roll->worker_of[task] = worker;
    roll->tid_of[task] = thread_id();
    roll->done++;
    return 1;
}

/* Stands for a task that outlasts all the others together. */
static int sign_first_task_last(struct job *job, int task, int worker)
{
    struct roll *roll = (struct roll *)job;
    int64_t deadline = deadline_after(PATIENCE_SECONDS);
    while (task == 0 && roll->done < TASKS - 1 && wait_a_little(deadline))
        continue;
    return sign(job, task, worker);
}

static void open_pool(struct team *team, int threads, enum strategy_schedule schedule)
{
    const struct team_options options = {&pool_entry.strategy, threads, .schedule = schedule};
    assert_int_equal(team_open(team, &options, (struct task_counts){.most = TASKS}), 0);
}

static void run(struct team *team, struct roll *roll, int (*task)(struct job *, int, int))
{
    *roll = (struct roll){.job = {TASKS, task}};
    assert_int_equal(pool_entry.strategy.run(team->state, &roll->job), 0);
    assert_int_equal(roll->done, TASKS);
}

TEST(the_same_threads_serve_every_run_and_the_caller_is_the_first)
{
    struct team team;
    struct roll first, second;
    open_pool(&team, 4, SCHEDULE_STATIC);
    run(&team, &first, sign);
    run(&team, &second, sign);
    team_close(&team);
    assert_memory_equal(first.tid_of, second.tid_of, sizeof first.tid_of);
    for (int task = 0; task < TASKS; task++) {
        assert_int_equal(first.worker_of[task], task / (TASKS / 4));
        assert_int_equal(first.tid_of[task] == thread_id(), first.worker_of[task] == 0);
    }
}

TEST(the_tasks_behind_a_long_one_are_stolen)
{
    struct team team;
    struct roll roll;
    open_pool(&team, 2, SCHEDULE_DYNAMIC);
    run(&team, &roll, sign_first_task_last);
    team_close(&team);
    for (int task = 1; task < TASKS / 2; task++)
        assert_int_not_equal(roll.worker_of[task], roll.worker_of[0]);
}

/* A thread that spins is in state R, even while it is off its CPU. */
static bool is_asleep(int tid)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", tid);
    FILE *file = fopen(text, "r");
    assert_non_null(file);
    assert_non_null(fgets(text, sizeof text, file));
    fclose(file);
    return strstr(text, ") S ") != NULL;
}

TEST(an_idle_pool_falls_asleep_and_wakes_for_the_next_run)
{
    struct team team;
    struct roll roll;
    open_pool(&team, 2, SCHEDULE_STATIC);
    for (int i = 0; i < 2; i++) {
        run(&team, &roll, sign);
        int64_t deadline = deadline_after(PATIENCE_SECONDS);
        while (!is_asleep(roll.tid_of[TASKS - 1]))
            assert_true(wait_a_little(deadline));
    }
    team_close(&team);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_loses_no_wake_up_even_as_it_wraps),
        cmocka_unit_test(the_same_threads_serve_every_run_and_the_caller_is_the_first),
        cmocka_unit_test(the_tasks_behind_a_long_one_are_stolen),
        cmocka_unit_test(an_idle_pool_falls_asleep_and_wakes_for_the_next_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
