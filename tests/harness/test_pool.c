/* Tests the counter and the pools; test_steal.c tests libsteal itself. Where a test waits for
 * something, a fault shows as a timeout after HANG_TIMEOUT_S. Nothing here depends on how fast the
 * machine is. */
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "harness/runtime/team.h"
#include "strategies/counter.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "tests/unit.h"

enum { HANG_TIMEOUT_S = 60, EXCHANGES = 300, TASKS = 64 };

static bool wait_a_little(int64_t deadline)
{
    usleep(200);
    return now_ns() < deadline;
}

struct exchange {
    struct counter request, reply;
    unsigned first;
    int64_t spin_ns;
    int answered; /* This is not atomic, so ThreadSanitizer checks that the counters publish it. */
};

static void *answer_requests(void *argument)
{
    struct exchange *exchange = argument;
    for (unsigned i = 1; i <= EXCHANGES; i++) {
        counter_await(&exchange->request, exchange->first + i, exchange->spin_ns);
        exchange->answered++;
        counter_advance(&exchange->reply, exchange->first + i);
    }
    return NULL;
}

TEST(a_counter_loses_no_wake_up_even_as_it_wraps)
{
    static const int64_t spins[] = {0, 1, 20000};
    for (size_t s = 0; s < sizeof spins / sizeof *spins; s++) {
        unsigned first = UINT_MAX - EXCHANGES / 2;
        struct exchange exchange = {{first}, {first}, first, spins[s]};
        pthread_t partner;
        assert_int_equal(pthread_create(&partner, NULL, answer_requests, &exchange), 0);
        int dropped = 0;
        for (unsigned i = 1; i <= EXCHANGES; i++) {
            counter_advance(&exchange.request, first + i);
            counter_await(&exchange.reply, first + i, exchange.spin_ns);
            dropped += exchange.answered != (int)i;
        }
        pthread_join(partner, NULL);
        assert_int_equal(dropped, 0);
        assert_int_equal(exchange.request.sleepers + exchange.reply.sleepers, 0);
    }
}

struct run_log {
    struct job job;
    int worker_of[TASKS], tid_of[TASKS];
    atomic_int done;
};

static int log_task(struct job *job, int task, int worker)
{
    struct run_log *seen = (struct run_log *)job;
    seen->worker_of[task] = worker;
    seen->tid_of[task] = gettid();
    seen->done++;
    return 1;
}

/* Logs a task, but makes the caller's first task outlast all the others together. That need not be
 * task 0, which a helper may reach first. */
static int log_first_task_last(struct job *job, int task, int worker)
{
    struct run_log *seen = (struct run_log *)job;
    int64_t deadline = deadline_after(HANG_TIMEOUT_S);
    while (worker == 0 && seen->done < TASKS - 1 && wait_a_little(deadline))
        continue;
    return log_task(job, task, worker);
}

static void assert_the_helpers_did_the_rest(const struct run_log *seen)
{
    int callers = 0;
    for (int task = 0; task < TASKS; task++)
        callers += seen->worker_of[task] == 0;
    assert_int_equal(seen->done, TASKS);
    assert_true(callers <= 1);
}

static void open_team(struct team *team, const struct strategy_entry *entry, int threads,
                      enum strategy_schedule schedule)
{
    const struct team_options options = {
        &entry->strategy, threads, .placement = placement_for(PIN_SPREAD), .schedule = schedule};
    assert_int_equal(team_open(team, &options, (struct task_counts){.most = TASKS}), 0);
}

static void run(struct team *team, struct run_log *seen, int (*task)(struct job *, int, int))
{
    *seen = (struct run_log){.job = {TASKS, task}};
    assert_int_equal(team->strategy->run(team->state, &seen->job), 0);
    assert_int_equal(seen->done, TASKS);
}

TEST(the_same_threads_serve_every_run_and_the_caller_is_the_first)
{
    struct team team;
    struct run_log first, second;
    open_team(&team, &pool_entry, 4, SCHEDULE_STATIC);
    run(&team, &first, log_task);
    run(&team, &second, log_task);
    team_close(&team);
    assert_memory_equal(first.tid_of, second.tid_of, sizeof first.tid_of);
    for (int task = 0; task < TASKS; task++) {
        assert_int_equal(first.worker_of[task], task / (TASKS / 4));
        assert_int_equal(first.tid_of[task] == gettid(), first.worker_of[task] == 0);
    }
}

TEST(the_tasks_behind_a_long_one_are_stolen)
{
    struct team team;
    struct run_log seen;
    open_team(&team, &pool_entry, 2, SCHEDULE_DYNAMIC);
    run(&team, &seen, log_first_task_last);
    team_close(&team);
    assert_the_helpers_did_the_rest(&seen);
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
    struct run_log seen;
    open_team(&team, &pool_entry, 2, SCHEDULE_STATIC);
    for (int i = 0; i < 2; i++) {
        run(&team, &seen, log_task);
        int64_t deadline = deadline_after(HANG_TIMEOUT_S);
        while (!is_asleep(seen.tid_of[TASKS - 1]))
            assert_true(wait_a_little(deadline));
    }
    team_close(&team);
}

TEST(steal_shares_the_tasks_behind_a_long_one)
{
    struct team team;
    struct run_log seen;
    open_team(&team, &steal_entry, 3, SCHEDULE_STATIC);
    run(&team, &seen, log_first_task_last);
    team_close(&team);
    assert_the_helpers_did_the_rest(&seen);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_counter_loses_no_wake_up_even_as_it_wraps),
        cmocka_unit_test(the_same_threads_serve_every_run_and_the_caller_is_the_first),
        cmocka_unit_test(the_tasks_behind_a_long_one_are_stolen),
        cmocka_unit_test(an_idle_pool_falls_asleep_and_wakes_for_the_next_run),
        cmocka_unit_test(steal_shares_the_tasks_behind_a_long_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
