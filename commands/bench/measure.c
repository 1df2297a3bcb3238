/* ./bench, and ./bench suite. */
#include <stdlib.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/experiment/request.h"
#include "harness/experiment/serve.h"
#include "harness/experiment/suite.h"
#include "harness/results/overview.h"
#include "harness/results/store.h"
#include "harness/results/summary.h"
#include "support/program.h"
#include "workloads/registry.h"

/* The table is printed even if the files could not be written, so that nothing is lost. */
static int measure_and_report(struct invocation *invocation, const char *kind,
                              bool timeouts_expected)
{
    int status = invocation_begin(invocation, kind);
    if (status || (status = experiment_run(&invocation->experiment)))
        return status;
    status = invocation_save(invocation);
    overview_print(stdout, &invocation->experiment.results, (enum table_style)invocation->style,
                   invocation->wide);
    invocation_tell(invocation);
    return status ? status : experiment_status(&invocation->experiment, timeouts_expected);
}

static int serve_other_build(struct invocation *invocation)
{
    struct mailbox *mailbox = memory_file_map(SERVE_FD, true);
    if (!mailbox || !invocation->out)
        return fail(EXIT_USAGE, "`serve` is only for `compare --against` to run");
    struct experiment *experiment = &invocation->experiment;
    results_summarise(&experiment->results);
    int status = invocation_begin(invocation, "serve");
    status = status ? status : experiment_prepare(experiment);
    status = status ? status : invocation_save(invocation);
    return status ? status : serve(experiment, mailbox);
}

static int measure_or_serve(int argc, char **argv, bool serves)
{
    struct invocation invocation = invocation_new("", DEFAULT_TRIALS, argc, argv);
    invocation.offers_wide = true;
    struct request request = request_new(&bench_schema);
    struct command_line line = {
        .usage = "% [options]\n       % COMMAND [options]    (each command has its own --help)",
        .about =
            "Times ways of threading on Sudoku or on your own loop, verifies every answer, "
            "and writes CSV.\n\n"
            "  list       name the strategies, the workloads and this machine's CPUs\n"
            "  suite      measure the cases behind the figures\n"
            "  plot       draw the figures and the report\n"
            "  program    say what threads gain in your whole program, and where the rest goes\n"
            "  advise     say whether your loop is worth threading, and give the code\n"
            "  breakeven  find from what size of work each strategy pays\n"
            "  explain    say where the time of a run goes, and what to try\n"
            "  verify     test a strategy, or your own loop\n"
            "  compare    tell whether a change made anything slower",
        .examples = "  % --strategy=spec --n 10000\n"
                    "  % --strategy=seq,omp,pool --invalid 0 --batch 10,1000,100000\n"
                    "  % --workload=solve --strategy=seq,pool --input puzzles/16x16-hard.txt\n"
                    "  % --workload=./mine.so --items 100,10000 --param rounds=1,8\n"
                    "  % advise mine.c\n",
    };
    int status = invocation_parse_benchmark(&invocation, &request, &line, argc, argv);
    if (status == OPTIONS_PARSED)
        status = serves ? serve_other_build(&invocation)
                        : measure_and_report(&invocation, "bench", false);
    request_free(&request);
    invocation_free(&invocation);
    return status;
}

int measure_command(int argc, char **argv)
{
    return measure_or_serve(argc, argv, false);
}

int serve_command(int argc, char **argv)
{
    return measure_or_serve(argc, argv, true);
}

int suite_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("suite", 0, argc, argv);
    invocation.offers_wide = true;
    struct command_line line = {
        .usage = "% suite [quick|full] [options]",
        .about =
            "Measures the cases behind the figures. On 2 cores, quick (the default) takes under a "
            "minute,\nwith 9 trials; full takes about ten minutes, with 20.",
        .examples = "  % suite --strategy=course\n  % suite full --out results/mine.csv\n",
    };
    struct suite_choice choice = {.strategies = "all"};
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "only these: names, groups, or paths of plug-ins",
         .text = &choice.strategies},
        {0},
    };
    options_add(&line, table);
    invocation_add_options(&invocation, &line);
    int status = options_parse(&line, &argc, argv);
    if (status == OPTIONS_PARSED) {
        int suite = argc ? find_name(suite_names, argv[0]) : SUITE_QUICK;
        choice.suite = (enum suite)suite;
        if (suite < 0 || argc > 1)
            status = fail_unknown("suite", argv[suite < 0 ? 0 : 1], suite_names);
        else if (!(status = suite_add(&invocation.experiment, &choice))) {
            if (!invocation.experiment.trials)
                invocation.experiment.trials = suite_trials((enum suite)suite);
            status = measure_and_report(&invocation, suite_names[suite], true);
        }
    }
    invocation_free(&invocation);
    return status;
}
