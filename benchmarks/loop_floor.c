/* Compares a user's loop under seq, including the cost of reading the clock, with a direct call of
 * the loop. */
#include <stdlib.h>

#include "benchmarks/floors.h"
#include "strategies/registry.h"
#include "support/clock.h"
#include "workloads/axes.h"
#include "workloads/loop_state.h"

enum { ITEMS = 150, RUNS = 100 }; /* A run takes about 2 microseconds. */

struct fixture {
    struct loop_state state;
    void *instance;
};

/* ./bench reads the clock before and after a sample, and about one reading's cost falls inside the
 * time that it measures. So each run here reads the clock once. */
static void run_harness(void *context)
{
    const struct fixture *fixture = context;
    for (int run = 0; run < RUNS; run++)
        require(now_ns() > 0 && loop_runner.run(fixture->instance) == 0);
}

static void run_directly(void *context)
{
    const struct fixture *fixture = context;
    for (int run = 0; run < RUNS; run++)
        fixture->state.code.hooks.run(fixture->state.user, 0, ITEMS, 0);
}

void add_loop_floor(struct table *table, const char *path)
{
    struct fixture fixture = {.state.setup = {.items = ITEMS, .workers = 1}};
    struct trial_case asked = {
        .runner = RUNNER_LOOP, .values[AXIS_ITEMS] = ITEMS, .params = "rounds=16"};
    snprintf(asked.workload_name, sizeof asked.workload_name, "%s", path);
    struct team team;
    struct trial_setup setup = {.asked = &asked, .team = &team};
    require(team_open(&team,
                      &(struct team_options){.strategy = &seq_entry.strategy,
                                             .placement = placement_for(PIN_SPREAD)},
                      item_tasks(ITEMS)) == 0 &&
            loop_runner.open(&setup, &fixture.instance) == 0 &&
            loop_code_of_trial(&fixture.state.code, &setup) &&
            loop_state_open(&fixture.state) == 0);
    table_section(table, "examples/loop.c");
    add_comparison(table, "seq, against a direct call", run_harness, run_directly, &fixture, RUNS);
    loop_runner.close(fixture.instance);
    team_close(&team);
    loop_state_close(&fixture.state);
}
