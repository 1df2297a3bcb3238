/* The strategies that check one grid, beside bare threads and a bitmask loop. */
#include <stdlib.h>
#include <string.h>

#include "benchmarks/floors.h"
#include "generator/fill.h"
#include "harness/base/program.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/check.h"

enum { GRIDS = 1000, CELLS = 81, THREADED_RUNS = 10 };

static const struct sudoku_shape NINE = {9, 3, 3};

struct bench {
    struct team team;
    struct spawner spawner;
    struct check *check;
    struct batch *batch;
    int runs; /* in one round */
    uint8_t cells[GRIDS * CELLS];
};

struct gate {
    pthread_mutex_t lock;
    pthread_cond_t opened;
    bool open;
};

static void *wait_at_gate(void *argument)
{
    struct gate *gate = argument;
    pthread_mutex_lock(&gate->lock);
    while (!gate->open)
        pthread_cond_wait(&gate->opened, &gate->lock);
    pthread_mutex_unlock(&gate->lock);
    return NULL;
}

static void bare_threads(void *context)
{
    struct bench *bench = context;
    for (int run = 0; run < bench->runs; run++) {
        struct gate gate = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
        pthread_t threads[3 * 9];
        int count = bench->check->work.job.tasks;
        for (int i = 0; i < count; i++)
            require(spawner_start(&bench->spawner, i, &threads[i], wait_at_gate, &gate) == 0);
        pthread_mutex_lock(&gate.lock);
        gate.open = true;
        pthread_mutex_unlock(&gate.lock);
        pthread_cond_broadcast(&gate.opened);
        for (int i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
    }
}

__attribute__((noinline)) static bool bitmask_valid(const uint8_t *cells)
{
    unsigned rows[9] = {0}, columns[9] = {0}, boxes[9] = {0};
    for (int row = 0; row < 9; row++) {
        for (int column = 0; column < 9; column++) {
            unsigned value = *cells++;
            if (value - 1 >= 9)
                return false;
            rows[row] |= 1U << value;
            columns[column] |= 1U << value;
            boxes[row / 3 * 3 + column / 3] |= 1U << value;
        }
    }
    for (int i = 0; i < 9; i++)
        if ((rows[i] & columns[i] & boxes[i]) != 0x3fe)
            return false;
    return true;
}

static void bare_bitmask(void *context)
{
    struct bench *bench = context;
    for (int run = 0; run < bench->runs; run++)
        require(bitmask_valid(bench->cells + run * CELLS));
}

static void harness_check(void *context)
{
    struct bench *bench = context;
    struct sudoku_grid grid = {NINE};
    for (int run = 0; run < bench->runs; run++) {
        grid.cells = bench->cells + run * CELLS;
        require(check_run(bench->check, &grid) == 0 && bench->check->valid);
    }
}

static void harness_batch(void *context)
{
    struct bench *bench = context;
    require(batch_run(bench->batch, bench->cells, GRIDS) == 0 &&
            !memchr(bench->batch->valid, 0, GRIDS));
}

static const struct pairing {
    const char *name;
    const struct strategy *strategy;
    enum cancel_policy cancel;
    int runs;
    void (*side[2])(void *); /* the harness, and the floor */
} pairings[] = {
    {"spec, against 11 bare threads",
     &spec_entry.strategy,
     CANCEL_NONE,
     THREADED_RUNS,
     {harness_check, bare_threads}},
    {"unit, against 27 bare threads",
     &unit_entry.strategy,
     CANCEL_NONE,
     THREADED_RUNS,
     {harness_check, bare_threads}},
    {"seq, against a bitmask loop",
     &seq_entry.strategy,
     CANCEL_NONE,
     GRIDS,
     {harness_check, bare_bitmask}},
    {"the same, with --cancel=boxes",
     &seq_entry.strategy,
     CANCEL_BOXES,
     GRIDS,
     {harness_check, bare_bitmask}},
    {"the vector kernel, likewise",
     &seq_entry.strategy,
     CANCEL_NONE,
     GRIDS,
     {harness_batch, bare_bitmask}},
};

static void measure(struct bench *bench, const struct pairing *pairing, struct table *table)
{
    require(team_open(&bench->team, &(struct team_options){pairing->strategy},
                      grid_tasks(NINE, GRIDS)) == 0 &&
            spawner_open(&bench->spawner, &bench->team.setup) == 0);
    bench->check = check_new(&bench->team, NINE, &(struct check_options){pairing->cancel});
    bench->batch = batch_new(&bench->team, NINE, GRIDS, &(struct batch_options){0});
    bench->runs = pairing->runs;
    require(bench->check && bench->batch);

    add_pairing(table, pairing->name, pairing->side[0], pairing->side[1], bench, pairing->runs);
    check_free(bench->check);
    batch_free(bench->batch);
    spawner_close(&bench->spawner);
    team_close(&bench->team);
}

void add_check_floors(struct table *table)
{
    struct bench *bench = must_alloc(1, sizeof *bench);
    struct sudoku_random random = {1};
    for (int i = 0; i < GRIDS; i++)
        generate_grid(NINE, &random, bench->cells + i * CELLS);
    table_section(table, "One valid 9x9 grid");
    for (size_t i = 0; i < sizeof pairings / sizeof *pairings; i++)
        measure(bench, &pairings[i], table);
    free(bench);
}
