/* Compares each --sync of the tally workload with a bare loop that contains only that way of
 * sharing. Both run on two workers of pool. */
#include <pthread.h>
#include <semaphore.h>
#include <stdalign.h>
#include <stdlib.h>

#include "benchmarks/floors.h"
#include "generator/fill.h"
#include "libsudoku/check.h"
#include "strategies/job.h"
#include "strategies/registry.h"
#include "workloads/axes.h"
#include "workloads/tally.h"

enum { ITEMS = 10000, WORKERS = 2, RUNS = 2, UNITS = 27 };

struct fixture {
    struct job job;
    struct team team;
    void *tally;
    uint8_t cells[81];
    uint16_t unit_cells[UNITS * 9];
    alignas(LINE_PAIR) atomic_long slots[WORKERS * LINE_PAIR / sizeof(long)];
    alignas(LINE_PAIR) long guarded;
    pthread_spinlock_t spin;
    pthread_mutex_t mutex;
    sem_t semaphore;
};

static void add_unguarded(atomic_long *slot, long valid)
{
    atomic_store_explicit(slot, atomic_load_explicit(slot, memory_order_relaxed) + valid,
                          memory_order_relaxed);
}

/* Defines a task function that checks one unit for each of its items, and then executes
 * `statement`, which can read the result in `valid`. */
#define BARE_LOOP(name, statement)                                                                 \
    static int name(struct job *job, int task, int worker)                                         \
    {                                                                                              \
        struct fixture *fixture = (struct fixture *)job;                                           \
        const struct sudoku_grid grid = {.shape = {9, 3, 3}, .cells = fixture->cells};             \
        long local = 0;                                                                            \
        for (int item = 0, unit = task; item < ITEMS / WORKERS;                                    \
             item++, unit = unit + 1 < UNITS ? unit + 1 : 0) {                                     \
            long valid = sudoku_unit_is_plainly_valid(&grid, fixture->unit_cells + unit * 9);      \
            statement;                                                                             \
        }                                                                                          \
        fixture->slots[0] += local;                                                                \
        return worker;                                                                             \
    }

BARE_LOOP(bare_local, local += valid)
BARE_LOOP(bare_padded,
          add_unguarded(&fixture->slots[(size_t)worker * LINE_PAIR / sizeof(long)], valid))
BARE_LOOP(bare_packed, add_unguarded(&fixture->slots[worker], valid))
BARE_LOOP(bare_atomic, atomic_fetch_add_explicit(fixture->slots, valid, memory_order_relaxed))
BARE_LOOP(bare_spin, pthread_spin_lock(&fixture->spin); fixture->guarded += valid;
          pthread_spin_unlock(&fixture->spin))
BARE_LOOP(bare_mutex, pthread_mutex_lock(&fixture->mutex); fixture->guarded += valid;
          pthread_mutex_unlock(&fixture->mutex))
BARE_LOOP(bare_sem, sem_wait(&fixture->semaphore); fixture->guarded += valid;
          sem_post(&fixture->semaphore))
BARE_LOOP(bare_none, add_unguarded(fixture->slots, valid))

static void run_harness(void *context)
{
    struct fixture *fixture = context;
    for (int run = 0; run < RUNS; run++) {
        tally_runner.load(fixture->tally, 0);
        require(tally_runner.run(fixture->tally) == 0 &&
                !tally_runner.verify(fixture->tally, &(struct sample){0}));
    }
}

static void run_bare(void *context)
{
    struct fixture *fixture = context;
    for (int run = 0; run < RUNS; run++)
        require(fixture->team.strategy->run(fixture->team.state, &fixture->job) == 0);
}

void add_tally_floors(struct table *table)
{
    static int (*const loops[])(struct job *, int, int) = {
        [SYNC_LOCAL] = bare_local,   [SYNC_PADDED] = bare_padded, [SYNC_PACKED] = bare_packed,
        [SYNC_ATOMIC] = bare_atomic, [SYNC_SPIN] = bare_spin,     [SYNC_MUTEX] = bare_mutex,
        [SYNC_SEM] = bare_sem,       [SYNC_NONE] = bare_none};
    struct fixture fixture = {.job.tasks = WORKERS, .mutex = PTHREAD_MUTEX_INITIALIZER};
    const struct team_options options = {.strategy = &pool_entry.strategy,
                                         .threads = WORKERS,
                                         .placement = placement_for(PIN_SPREAD)};
    require(team_open(&fixture.team, &options, item_tasks(ITEMS)) == 0 &&
            pthread_spin_init(&fixture.spin, PTHREAD_PROCESS_PRIVATE) == 0 &&
            sem_init(&fixture.semaphore, 0, 1) == 0);
    generate_grid((struct sudoku_shape){9, 3, 3}, &(struct sudoku_random){1}, fixture.cells);
    sudoku_list_units((struct sudoku_shape){9, 3, 3}, fixture.unit_cells);
    table_section(table, "A tally of 10,000 items on two workers, against a bare loop");
    for (int sync = 0; sync_axis.choices[sync]; sync++) {
        const struct trial_case asked = {.runner = RUNNER_TALLY,
                                         .values = {[AXIS_ITEMS] = ITEMS, [AXIS_SYNC] = sync}};
        struct trial_setup setup = {
            .asked = &asked, .team = &fixture.team, .seed = 1, .timeout = 10};
        require(tally_runner.open(&setup, &fixture.tally) == 0);
        fixture.job.run = loops[sync];
        add_comparison(table, axis_phrase(&sync_axis, sync).text, run_harness, run_bare, &fixture,
                       RUNS);
        tally_runner.close(fixture.tally);
    }
    team_close(&fixture.team);
}
