/* A user's loop under seq, with the clock read as for each sample, beside a direct call of it. */
#include <stdlib.h>

#include "benchmarks/floors.h"
#include "harness/base/clock.h"
#include "strategies/registry.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/user_loop.h"

enum { ITEMS = 150, RUNS = 100 }; /* about 2 microseconds a run */

struct pairing {
    struct bench_loop_setup setup;
    struct arena arena;
    struct bench_loop loop;
    void *state, *instance;
};

static void *alloc(const struct bench_loop_setup *setup, size_t bytes)
{
    return arena_alloc(&((struct pairing *)setup)->arena, bytes, 1);
}

/* Of the two readings round a sample, about one falls inside it. */
static void run_harness(void *context)
{
    const struct pairing *it = context;
    for (int run = 0; run < RUNS; run++)
        require(now_ns() > 0 && loop_workload.run(it->instance) == 0);
}

static void run_directly(void *context)
{
    const struct pairing *it = context;
    for (int run = 0; run < RUNS; run++)
        it->loop.run(it->state, 0, ITEMS, 0);
}

void add_loop_floor(struct table *table, const char *path)
{
    struct pairing it = {
        .setup = {.items = ITEMS, .workers = 1, .params = (const long[]){16}, .alloc = alloc}};
    struct bench_case asked = case_new(&loop_workload, path);
    case_set(&asked, &items_axis, ITEMS);
    snprintf(asked.params, sizeof asked.params, "rounds=16");
    struct team team;
    struct trial_setup setup = {.asked = &asked, .team = &team};
    require(team_open(&team, &(struct team_options){.strategy = &seq_entry.strategy},
                      item_tasks(ITEMS)) == 0 &&
            loop_workload.open(&setup, &it.instance) == 0 &&
            loop_load(&it.loop, path, setup.why, sizeof setup.why) &&
            it.loop.open(&it.setup, &it.state) == 0);
    table_section(table, "examples/loop.c");
    add_comparison(table, "seq, against a direct call", run_harness, run_directly, &it, RUNS);
    loop_workload.close(it.instance);
    team_close(&team);
    arena_free(it.arena);
}
