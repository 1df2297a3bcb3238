#include <limits.h>
#include <stdlib.h>

#include "commands/bench/bench.h"
#include "harness/base/child.h"
#include "harness/base/program.h"
#include "harness/measure/strategy_list.h"
#include "libsudoku/write.h"
#include "strategies/registry.h"
#include "workloads/sudoku/conformance.h"

/* In shared memory. */
struct verification {
    const char *strategy;
    int threads, rounds;
    uint64_t seed;
    bool passed;
    struct conformance record;
};

static int run_suite(void *argument)
{
    struct verification *verification = argument;
    struct conformance *record = &verification->record;
    struct strategy strategy;
    verification->passed =
        strategy_load(&strategy, verification->strategy, record->fault, sizeof record->fault) &&
        conformance_run(record, &strategy, verification->threads, verification->rounds,
                        verification->seed);
    return EXIT_GOOD;
}

static void print_last_grid(const struct conformance *record)
{
    struct sudoku_grid grid = {0};
    if (!record->cell_count || sudoku_grid_blank(&grid, record->shape) != SUDOKU_OK)
        return;
    for (int cell = 0; cell < record->cell_count; cell++)
        sudoku_grid_set(&grid, cell, record->values[cell]);
    puts("The grid on which it went wrong:");
    sudoku_write_rows(stdout, &grid);
    sudoku_grid_free(&grid);
}

static int report(const struct verification *verification, struct child_result result)
{
    const struct conformance *record = &verification->record;
    char name[4096];
    escape_text(name, sizeof name, verification->strategy);
    bool ended_well = result.end == CHILD_EXITED && result.status == EXIT_GOOD;
    if (verification->passed && ended_well) {
        printf("%s: passed, in %ld runs\n", name, (long)record->runs);
        return EXIT_GOOD;
    }
    printf("%s: FAILED in run %ld, %s: %s%s\n", name, (long)record->runs, record->stage,
           *record->fault ? "" : "it ", *record->fault ? record->fault : result.what.text);
    print_last_grid(record);
    return record->wrong ? EXIT_BAD_ANSWER : EXIT_UNFINISHED;
}

int verify_command(int argc, char **argv)
{
    struct verification settings = {.strategy = "all", .rounds = 1, .seed = 1};
    double timeout = 10;
    struct command_line line = {
        .usage = "% verify [options]",
        .about =
            "Runs the conformance suite: check, repair, batches and solve at several sizes, with "
            "every\nanswer judged by a plain reference. Each strategy runs in a process of its "
            "own.",
        .examples = "  % verify --strategy=./mine.so\n  % verify --strategy=pool --rounds 100\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "names, paths of plug-ins, or all (the default)",
         .text = &settings.strategy},
        {"threads", "T", "only this many (default: several numbers)", .integer = &settings.threads,
         .least = 1, .most = MAX_THREADS},
        {"rounds", "R", "run R times as many grids (default 1)", .integer = &settings.rounds,
         .least = 1, .most = 1000000},
        {"seed", "S", "for the grids (default 1)", .large = &settings.seed},
        {"timeout", "SECONDS", "a run that takes longer has hung (default 10; 0 for none)",
         .real = &timeout, .most = MAX_SECONDS},
        {0},
    };
    options_add(&line, table);
    int status = options_parse_all(&line, argc, argv);
    if (status != OPTIONS_GO_ON)
        return status;
    struct strategy_list strategies;
    if ((status = strategy_list_parse(&strategies, settings.strategy)))
        return status;

    struct verification *verification = shared_alloc(sizeof *verification);
    struct child_result result = {CHILD_EXITED};
    for (int i = 0; i < strategies.count && result.end != CHILD_INTERRUPTED; i++) {
        *verification = settings;
        verification->strategy = strategies.of[i].name;
        result = child_run(
            &(struct child){run_suite, verification, &verification->record.runs, timeout});
        status = worse_status(status, report(verification, result));
    }
    shared_free(verification, sizeof *verification);
    return status;
}
