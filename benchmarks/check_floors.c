/* Compares the strategies that check one grid with bare threads, and with two plain checkers. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "benchmarks/floors.h"
#include "generator/fill.h"
#include "generator/inject.h"
#include "strategies/registry.h"
#include "strategies/spawner.h"
#include "support/program.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/check.h"

/* ./bench goes through as many 9x9 grids, so that the processor cannot learn their branches. */
enum { GRIDS = 1024 };
enum { SIZE = 9, CELLS = SIZE * SIZE, UNITS = 3 * SIZE, ALL_DIGITS = 0x3fe, THREADED_RUNS = 10 };

static const struct sudoku_shape NINE = {SIZE, 3, 3};

/* One wrong value in one unit, as the plain checker reports it. */
struct plain_finding {
    int64_t value;
    enum sudoku_reason reason;
    int unit, cell_count;
    uint16_t cells[SIZE];
};

struct fixture {
    struct team team;
    struct spawner spawner;
    struct check *check;
    struct batch *batch;
    int runs;   /* how many runs each side does in one round */
    bool valid; /* whether the grids are valid */
    uint8_t cells[GRIDS * CELLS];
    int64_t typed[GRIDS * CELLS];
    uint16_t unit_cells[UNITS * SIZE];
    struct plain_finding findings[UNITS * SIZE];
};

static struct sudoku_grid grid_at(struct fixture *fixture, int index)
{
    return (struct sudoku_grid){.shape = NINE,
                                .cells = fixture->cells + index * CELLS,
                                .typed = fixture->typed + index * CELLS};
}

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

/* Creates as many threads as the check has tasks, lets them all go at once, and joins them. */
static void run_bare_threads(void *context)
{
    struct fixture *fixture = context;
    for (int run = 0; run < fixture->runs; run++) {
        struct gate gate = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, false};
        pthread_t threads[UNITS];
        int count = fixture->check->work.job.tasks;
        for (int i = 0; i < count; i++)
            require(spawner_start(&fixture->spawner, i, &threads[i], wait_at_gate, &gate) == 0);
        pthread_mutex_lock(&gate.lock);
        gate.open = true;
        pthread_mutex_unlock(&gate.lock);
        pthread_cond_broadcast(&gate.opened);
        for (int i = 0; i < count; i++)
            pthread_join(threads[i], NULL);
    }
}

/* The usual one-pass validator, which gives only a verdict. */
__attribute__((noinline)) static bool bitmask_valid(const uint8_t *cells)
{
    unsigned rows[SIZE] = {0}, columns[SIZE] = {0}, boxes[SIZE] = {0};
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            unsigned value = *cells++;
            if (value - 1 >= SIZE)
                return false;
            rows[row] |= 1U << value;
            columns[column] |= 1U << value;
            boxes[row / 3 * 3 + column / 3] |= 1U << value;
        }
    }
    for (int i = 0; i < SIZE; i++)
        if ((rows[i] & columns[i] & boxes[i]) != ALL_DIGITS)
            return false;
    return true;
}

static void run_bitmask_loop(void *context)
{
    struct fixture *fixture = context;
    for (int run = 0; run < fixture->runs; run++)
        require(bitmask_valid(fixture->cells + run * CELLS));
}

/* Stores the findings of a unit that is known to be invalid, and returns how many there are. A cell
 * that holds no digit counts as the digit 0, which is always wrong. */
static int plain_findings(const struct sudoku_grid *grid, int unit, const uint16_t *cells,
                          struct plain_finding *findings)
{
    unsigned bits[SIZE], seen = 0, wrong = 1;
    for (int i = 0; i < SIZE; i++) {
        unsigned value = grid->cells[cells[i]];
        bits[i] = value <= SIZE ? 1U << value : 1;
        wrong |= seen & bits[i];
        seen |= bits[i];
    }
    int count = 0;
    for (int i = 0; i < SIZE; i++) {
        if (!(wrong & bits[i]))
            continue;
        int64_t value = sudoku_grid_get(grid, cells[i]);
        struct plain_finding *finding = findings;
        while (finding < findings + count && finding->value != value)
            finding++;
        if (finding == findings + count) {
            finding->value = value;
            finding->reason = bits[i] != 1 ? SUDOKU_REASON_REPEAT
                              : value      ? SUDOKU_REASON_RANGE
                                           : SUDOKU_REASON_BLANK;
            finding->unit = unit;
            finding->cell_count = 0;
            count++;
        }
        finding->cells[finding->cell_count++] = cells[i];
    }
    return count;
}

/* A sequential 9x9 checker that reports what ./bench's does: every wrong value of every unit, with
 * its reason and its cells. It passes over valid units with a bitmask. Returns the number of
 * findings. */
__attribute__((noinline)) static int plain_check(const struct sudoku_grid *grid,
                                                 const uint16_t *unit_cells,
                                                 struct plain_finding *findings)
{
    int count = 0;
    for (int unit = 0; unit < UNITS; unit++) {
        const uint16_t *cells = unit_cells + unit * SIZE;
        unsigned seen = 0;
#pragma GCC unroll 9
        for (int i = 0; i < SIZE; i++)
            seen |= 1U << (grid->cells[cells[i]] & 31);
        if (seen != ALL_DIGITS)
            count += plain_findings(grid, unit, cells, findings + count);
    }
    return count;
}

static void run_plain_checker(void *context)
{
    struct fixture *fixture = context;
    for (int run = 0; run < fixture->runs; run++) {
        const struct sudoku_grid grid = grid_at(fixture, run);
        require((plain_check(&grid, fixture->unit_cells, fixture->findings) == 0) ==
                fixture->valid);
    }
}

static void run_harness_check(void *context)
{
    struct fixture *fixture = context;
    for (int run = 0; run < fixture->runs; run++) {
        const struct sudoku_grid grid = grid_at(fixture, run);
        require(check_run(fixture->check, &grid) == 0 && fixture->check->valid == fixture->valid);
    }
}

static void run_harness_batch(void *context)
{
    struct fixture *fixture = context;
    require(batch_run(fixture->batch, fixture->cells, GRIDS) == 0 &&
            !memchr(fixture->batch->valid, 0, GRIDS));
}

/* The comparison is fair only if both checkers do the same work, so this ends the program unless
 * they store the same findings for every grid. */
static void require_same_findings(struct fixture *fixture)
{
    struct check *check = fixture->check;
    for (int run = 0; run < fixture->runs; run++) {
        const struct sudoku_grid grid = grid_at(fixture, run);
        const struct plain_finding *plain = fixture->findings;
        const struct plain_finding *end =
            plain + plain_check(&grid, fixture->unit_cells, fixture->findings);
        require(check_run(check, &grid) == 0);
        for (int unit = 0; unit < UNITS; unit++) {
            const struct sudoku_finding *finding = check_findings(check, unit);
            for (int left = check->units[unit].found; left > 0; left--, finding++, plain++)
                require(plain < end && plain->unit == unit && plain->value == finding->value &&
                        plain->reason == finding->reason && plain->cell_count == finding->count &&
                        memcmp(plain->cells, check_finding_cells(check, unit, finding),
                               finding->count * sizeof *plain->cells) == 0);
        }
        require(plain == end);
    }
}

struct comparison {
    const char *name;
    const struct strategy_entry *entry;
    enum cancel_policy cancel;
    void (*harness)(void *fixture), (*floor)(void *fixture);
};

static const struct comparison on_valid_grids[] = {
    {"spec, against 11 bare threads", &spec_entry, CANCEL_NONE, run_harness_check,
     run_bare_threads},
    {"unit, against 27 bare threads", &unit_entry, CANCEL_NONE, run_harness_check,
     run_bare_threads},
    {"seq, against a bitmask loop", &seq_entry, CANCEL_NONE, run_harness_check, run_bitmask_loop},
    {"the same, with --cancel=boxes", &seq_entry, CANCEL_BOXES, run_harness_check,
     run_bitmask_loop},
    {"the vector kernel, against that loop", &seq_entry, CANCEL_NONE, run_harness_batch,
     run_bitmask_loop},
    {0},
};

static const struct comparison on_invalid_grids[] = {
    {"seq, against a plain checker", &seq_entry, CANCEL_NONE, run_harness_check, run_plain_checker},
    {"the same, with --cancel=boxes (the default)", &seq_entry, CANCEL_BOXES, run_harness_check,
     run_plain_checker},
    {0},
};

static void measure(struct fixture *fixture, const struct comparison *comparison,
                    struct table *table)
{
    const struct team_options options = {.strategy = &comparison->entry->strategy,
                                         .placement = placement_for(PIN_SPREAD)};
    struct team *team = &fixture->team;
    require(team_open(team, &options, grid_tasks(NINE, GRIDS)) == 0 &&
            spawner_open(&fixture->spawner, &team->setup) == 0);
    fixture->check = check_new(team, NINE, &(struct check_options){.cancel = comparison->cancel});
    fixture->batch = batch_new(team, NINE, GRIDS, &(struct batch_options){0});
    fixture->runs = comparison->floor == run_bare_threads ? THREADED_RUNS : GRIDS;
    require(fixture->check && fixture->batch);
    require_same_findings(fixture);

    add_comparison(table, comparison->name, comparison->harness, comparison->floor, fixture,
                   fixture->runs);
    check_free(fixture->check);
    work_free(fixture->batch);
    spawner_close(&fixture->spawner);
    team_close(team);
}

/* Measures each of the comparisons on grids that have `invalid` invalid entries. */
static void add_section(struct table *table, const char *title, int invalid,
                        const struct comparison *comparisons)
{
    g_autofree struct fixture *fixture = g_new0(struct fixture, 1);
    struct sudoku_random random = {1};
    for (int i = 0; i < GRIDS; i++) {
        struct sudoku_grid grid = grid_at(fixture, i);
        struct injected_error errors[CELLS];
        generate_grid(NINE, &random, grid.cells);
        require(inject_errors(&grid, invalid, &default_error_kinds, &random, errors) == SUDOKU_OK);
    }
    fixture->valid = invalid == 0;
    sudoku_list_units(NINE, fixture->unit_cells);
    table_section(table, title);
    for (; comparisons->name; comparisons++)
        measure(fixture, comparisons, table);
}

void add_check_floors(struct table *table)
{
    add_section(table, "One valid 9x9 grid", 0, on_valid_grids);
    add_section(table, "One 9x9 grid with 3 invalid entries, with every finding stored", 3,
                on_invalid_grids);
}
