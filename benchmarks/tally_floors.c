/* Each --sync of the tally workload, beside a loop that has only that one way in it. Both run on
 * two workers of pool. */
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
#include "workloads/registry.h"
#include "workloads/tally.h"

enum { ITEMS = 10000, WORKERS = 2, RUNS = 2, UNITS = 27 };

struct pairing {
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

static void add_plainly(atomic_long *slot, long valid)
{
    atomic_store_explicit(slot, atomic_load_explicit(slot, memory_order_relaxed) + valid,
                          memory_order_relaxed);
}

/* Defines a task that does the statement for each of its items, which gives `valid`. */
#define BARE_LOOP(name, statement)                                                                 \
    static int name(struct job *job, int task, int worker)                                         \
    {                                                                                              \
        struct pairing *it = (struct pairing *)job;                                                \
        const struct sudoku_grid grid = {.shape = {9, 3, 3}, .cells = it->cells};                  \
        long local = 0;                                                                            \
        for (int item = 0, unit = task; item < ITEMS / WORKERS;                                    \
             item++, unit = unit + 1 < UNITS ? unit + 1 : 0) {                                     \
            long valid = sudoku_unit_is_plainly_valid(&grid, it->unit_cells + unit * 9);           \
            statement;                                                                             \
        }                                                                                          \
        it->slots[0] += local;                                                                     \
        return worker;                                                                             \
    }

BARE_LOOP(bare_local, local += valid)
BARE_LOOP(bare_padded, add_plainly(&it->slots[(size_t)worker * LINE_PAIR / sizeof(long)], valid))
BARE_LOOP(bare_packed, add_plainly(&it->slots[worker], valid))
BARE_LOOP(bare_atomic, atomic_fetch_add_explicit(it->slots, valid, memory_order_relaxed))
BARE_LOOP(bare_spin, pthread_spin_lock(&it->spin); it->guarded += valid;
          pthread_spin_unlock(&it->spin))
BARE_LOOP(bare_mutex, pthread_mutex_lock(&it->mutex); it->guarded += valid;
          pthread_mutex_unlock(&it->mutex))
BARE_LOOP(bare_sem, sem_wait(&it->semaphore); it->guarded += valid; sem_post(&it->semaphore))
BARE_LOOP(bare_none, add_plainly(it->slots, valid))

static void run_harness(void *context)
{
    struct pairing *it = context;
    for (int run = 0; run < RUNS; run++)
        require(tally_workload.run(it->tally) == 0 &&
                !tally_workload.verify(it->tally, &(struct sample){0}));
}

static void run_bare(void *context)
{
    struct pairing *it = context;
    for (int run = 0; run < RUNS; run++)
        require(it->team.strategy->run(it->team.state, &it->job) == 0);
}

void add_tally_floors(struct table *table)
{
    static int (*const loops[])(struct job *, int, int) = {
        [SYNC_LOCAL] = bare_local,   [SYNC_PADDED] = bare_padded, [SYNC_PACKED] = bare_packed,
        [SYNC_ATOMIC] = bare_atomic, [SYNC_SPIN] = bare_spin,     [SYNC_MUTEX] = bare_mutex,
        [SYNC_SEM] = bare_sem,       [SYNC_NONE] = bare_none};
    struct pairing it = {.job.tasks = WORKERS, .mutex = PTHREAD_MUTEX_INITIALIZER};
    const struct team_options options = {.strategy = &pool_entry.strategy, .threads = WORKERS};
    require(team_open(&it.team, &options, item_tasks(ITEMS)) == 0 &&
            pthread_spin_init(&it.spin, PTHREAD_PROCESS_PRIVATE) == 0 &&
            sem_init(&it.semaphore, 0, 1) == 0);
    generate_grid((struct sudoku_shape){9, 3, 3}, &(struct sudoku_random){1}, it.cells);
    sudoku_list_units((struct sudoku_shape){9, 3, 3}, it.unit_cells);
    table_section(table, "A tally of 10,000 items on two workers, against a bare loop");
    for (int sync = 0; sync_axis.choices[sync]; sync++) {
        struct bench_case asked = case_new(&tally_workload, "tally");
        case_set(&asked, &items_axis, ITEMS);
        case_set(&asked, &sync_axis, sync);
        struct trial_setup setup = {.asked = &asked, .team = &it.team, .seed = 1, .timeout = 10};
        require(tally_workload.open(&setup, &it.tally) == 0);
        it.job.run = loops[sync];
        add_comparison(table, axis_phrase(&sync_axis, sync).text, run_harness, run_bare, &it, RUNS);
        tally_workload.close(it.tally);
    }
    team_close(&it.team);
}
