#include "workloads/sudoku/conformance.h"

#include <errno.h>
#include <string.h>

#include "generator/fill.h"
#include "generator/inject.h"
#include "harness/runtime/guard.h"
#include "support/program.h"
#include "support/text.h"
#include "workloads/empty.h"
#include "workloads/sudoku/batch.h"
#include "workloads/sudoku/reference.h"

enum {
    MOST_CELLS = CONFORMANCE_LARGEST * CONFORMANCE_LARGEST,
    BATCH_GRIDS = 37,
    LARGEST_SEARCH = 9
};

struct tester {
    struct conformance *suite;
    struct team team;
    struct sudoku_random random;
    int grids; /* how many grids to test in the current configuration */
    struct sudoku_grid grid;
};

/* Records what is about to run, so that it can be reported even if the run hangs or crashes. */
static void note_stage(struct tester *tester, const char *what, const char *detail, bool has_grid)
{
    struct conformance *suite = tester->suite;
    const struct strategy_setup *setup = &tester->team.setup;
    suite->shape = tester->grid.shape;
    suite->cell_count = has_grid ? sudoku_cell_count(suite->shape) : 0;
    for (int cell = 0; cell < suite->cell_count; cell++)
        suite->values[cell] = sudoku_grid_get(&tester->grid, cell);
    snprintf(suite->stage, sizeof suite->stage, "%s%s at size %d, with %s", what, detail,
             suite->shape.size,
             tester->team.strategy->cut != CUT_SHARED
                 ? "a worker for each task"
                 : phrase("%d worker%s", setup->workers, plural(setup->workers)).text);
    suite->runs++;
}

/* Returns true if a run had neither an error nor a fault in its answer. Otherwise it records what
 * went wrong. */
static bool passes(struct tester *tester, int error, const char *fault)
{
    struct conformance *suite = tester->suite;
    suite->wrong = error ? error == EPROTO : fault != NULL;
    fault = error ? team_error_text(error) : fault;
    if (fault)
        snprintf(suite->fault, sizeof suite->fault, "%s", fault);
    return !fault;
}

static void make_grid(struct tester *tester, int invalid, const struct error_kinds *kinds)
{
    struct injected_error errors[MOST_CELLS];
    generate_grid(tester->grid.shape, &tester->random, tester->grid.cells);
    if (inject_errors(&tester->grid, invalid, kinds, &tester->random, errors) != SUDOKU_OK)
        out_of_memory();
}

/* Makes the grid with this `index` in a series, and returns its number of invalid entries. Of every
 * four grids, the first is valid, the second has one error, and the others have up to `most`. */
static int make_faulty_grid(struct tester *tester, int index, int most)
{
    static const struct error_kinds kinds = {4,
                                             {ERROR_DIGIT, ERROR_SWAP, ERROR_RANGE, ERROR_BLANK}};
    int invalid = index % 4 < 2 ? index % 4 : 1 + sudoku_random_below(&tester->random, most);
    make_grid(tester, invalid, &kinds);
    return invalid;
}

static bool test_check(struct tester *tester, enum cancel_policy cancel)
{
    struct sudoku_shape shape = tester->grid.shape;
    struct check *check =
        check_new(&tester->team, shape, &(struct check_options){.cancel = cancel});
    bool good = passes(tester, check ? 0 : ENOMEM, NULL);
    for (int index = 0; check && good && index < tester->grids; index++) {
        make_faulty_grid(tester, index, index % 8 == 7 ? sudoku_cell_count(shape) : shape.size);
        note_stage(tester, "check --cancel=", cancel_policy_names[cancel], true);
        int error = check_run(check, &tester->grid);
        good = passes(tester, error, error ? NULL : reference_judge_check(check));
    }
    check_free(check);
    return good;
}

static bool test_repair(struct tester *tester, enum cancel_policy cancel, int permits)
{
    const struct repair_options options = {
        .check.cancel = cancel, .permits = permits, .timeout = DEFAULT_REPAIR_SECONDS};
    struct repair *repair = repair_new(&tester->team, tester->grid.shape, &options);
    bool good = passes(tester, repair ? 0 : ENOMEM, NULL);
    for (int index = 0; repair && good && index < tester->grids / 2; index++) {
        int invalid = make_faulty_grid(tester, index, tester->grid.shape.size);
        note_stage(tester, "repair --cancel=", cancel_policy_names[cancel], true);
        int error = repair_run(repair, &tester->grid);
        good = passes(tester, error, error ? NULL : reference_judge_repair(repair, invalid));
    }
    repair_free(repair);
    return good;
}

static bool test_batch(struct tester *tester)
{
    struct sudoku_shape shape = tester->grid.shape;
    size_t cells = (size_t)sudoku_cell_count(shape);
    uint8_t grids[BATCH_GRIDS * MOST_CELLS], expected[BATCH_GRIDS];
    for (size_t i = 0; i < BATCH_GRIDS; i++) {
        make_grid(tester, sudoku_random_below(&tester->random, 2), &default_error_kinds);
        memcpy(grids + i * cells, tester->grid.cells, cells);
        expected[i] = reference_is_valid(shape, tester->grid.cells);
    }
    struct batch *batch = batch_new(&tester->team, shape, BATCH_GRIDS, &(struct batch_options){0});
    bool good = passes(tester, batch ? 0 : ENOMEM, NULL);
    for (int count = 1; batch && good && count <= BATCH_GRIDS; count += 12) {
        note_stage(tester, "a batch of ", phrase("%d", count).text, false);
        memset(batch->valid, -1, BATCH_GRIDS);
        int error = batch_run(batch, grids, count);
        bool right = memcmp(batch->valid, expected, (size_t)count) == 0;
        good = passes(tester, error, right ? NULL : "a verdict is wrong");
    }
    work_free(batch);
    return good;
}

/* Runs tasks that take a little time, in order to catch a strategy whose `run` returns before its
 * tasks have finished. */
static bool test_empty(struct tester *tester, int tasks)
{
    struct empty *empty = empty_new(&tester->team, tasks, 20000 / tasks);
    note_stage(tester, phrase("%d", tasks).text, " empty tasks", false);
    int error = empty ? empty_run(empty) : ENOMEM;
    const char *fault = error ? NULL : empty_fault(empty);
    work_free(empty);
    return passes(tester, error, fault);
}

/* Solves puzzles in which two thirds of the cells are blank, so that most have several solutions.
 * The team must find as many as one thread does. */
static bool test_solve(struct tester *tester, uint64_t limit)
{
    struct sudoku_shape shape = tester->grid.shape;
    const struct solve_options options = {.solver = SUDOKU_SOLVER_PROPAGATE, .limit = limit};
    struct solve *solve = solve_new(&tester->team, shape, 1, &options);
    bool good = passes(tester, solve ? 0 : ENOMEM, NULL);
    for (int index = 0; solve && good && index < tester->grids / 4; index++) {
        make_grid(tester, sudoku_cell_count(shape) * 2 / 3,
                  &(struct error_kinds){1, {ERROR_BLANK}});
        const uint8_t *puzzle = tester->grid.cells;
        uint8_t solution[MOST_CELLS];
        uint64_t expected = solve_alone(shape, puzzle, &options, solution).solutions;
        note_stage(tester, "solve", limit > 1 ? " --count" : "", true);
        int error = solve_run(solve, puzzle, 1);
        good =
            passes(tester, error,
                   solve->answers->status != SOLVE_SOLVED || solve->answers->solutions != expected
                       ? "the number of solutions is wrong"
                       : reference_judge_solution(shape, puzzle, solve->solutions));
    }
    solve_free(solve);
    return good;
}

static bool test_all(struct tester *tester)
{
    return test_check(tester, CANCEL_NONE) && test_check(tester, CANCEL_BOXES) &&
           test_check(tester, CANCEL_ALL) && test_repair(tester, CANCEL_BOXES, 1) &&
           test_repair(tester, CANCEL_NONE, DEFAULT_PERMITS) && test_batch(tester) &&
           test_empty(tester, 1) && test_empty(tester, 5) && test_empty(tester, 1000) &&
           (tester->grid.shape.size > LARGEST_SEARCH ||
            (test_solve(tester, 1) && test_solve(tester, UINT64_MAX)));
}

bool conformance_run(struct conformance *suite, const struct strategy *strategy, int threads,
                     int rounds, uint64_t seed)
{
    /* Together, these cover several numbers of threads, both schedules, and each way of waiting and
     * of pinning. */
    static const struct {
        int size, grids;
        struct team_options options;
        enum pin_policy pin;
    } configurations[] = {
        {9, 24, {.observed = true}},
        {9, 16, {.threads = 3, .schedule = SCHEDULE_DYNAMIC}},
        {4, 16, {.threads = 1, .observed = true}, PIN_COMPACT},
        {6, 16, {.threads = 7, .wait = WAIT_SLEEP, .observed = true}, PIN_NONE},
        {16, 8, {.threads = 2, .schedule = SCHEDULE_DYNAMIC, .wait = WAIT_SPIN}},
        {CONFORMANCE_LARGEST, 4, {0}},
    };
    struct tester tester = {.suite = suite, .random = {seed}};
    bool good = true;
    for (size_t i = 0; good && i < sizeof configurations / sizeof *configurations; i++) {
        struct team_options options = configurations[i].options;
        options.strategy = strategy;
        options.threads = threads ? threads : options.threads;
        options.placement = placement_for(configurations[i].pin);
        options.stack_size = SOLVER_STACK;
        struct sudoku_shape shape;
        if (!sudoku_shape_for_size(configurations[i].size, &shape) ||
            sudoku_grid_blank(&tester.grid, shape))
            out_of_memory();
        tester.grids = configurations[i].grids * rounds;
        suite->cell_count = 0;
        snprintf(suite->stage, sizeof suite->stage, "its `open` hook");
        good = passes(&tester,
                      guarded_team_open(&tester.team, &options, grid_tasks(shape, MAX_THREADS)),
                      NULL) &&
               test_all(&tester);
        /* After a fault the workers may be in any state, and closing could hang or crash, which
         * would hide the fault. */
        if (good) {
            note_stage(&tester, "its `close` hook", "", false);
            team_close(&tester.team);
        }
    }
    sudoku_grid_free(&tester.grid);
    return good;
}
