/* `bench breakeven` finds what each strategy costs, and from what size of work it beats seq. */
#include <glib.h>

#include "commands/bench/bench.h"
#include "commands/bench/invocation.h"
#include "harness/analyse/answers.h"
#include "harness/analyse/ladder.h"
#include "harness/results/overview.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/user_loop.h"

/* The default of --trials. It is lower than usual, because the search measures many cases. */
enum { TRIALS = 9 };

static void write_csv(FILE *out, const void *findings)
{
    findings_write_csv(out, findings, &bench_schema);
}

static int report(struct invocation *invocation, const struct finding *findings)
{
    int status = invocation_save(invocation);
    enum table_style style = (enum table_style)invocation->style;
    findings_print(stdout, findings, style);
    fputs(style == TABLE_TEXT ? "\nAdvice\n" : "\n**Advice**\n\n", stdout);
    advice_print(stdout, &invocation->experiment.results, findings, style);
    put_round_trip(stdout, &invocation->experiment.results, style);
    invocation_tell(invocation);
    status = status ? status
                    : invocation_write(invocation, FILE_BREAKEVEN, "Points: ", write_csv, findings);
    return status ? status : experiment_status(&invocation->experiment, false);
}

static int search(struct invocation *invocation, struct request *request)
{
    if (invocation->experiment.trials < FEWEST_TRIALS)
        return fail(EXIT_USAGE, "breakeven needs intervals, so at least --trials %d",
                    FEWEST_TRIALS);
    int status = ladder_begin(&invocation->experiment, request);
    if (status || (status = invocation_begin(invocation, "breakeven")))
        return status;
    g_autofree struct finding *findings = NULL;
    status = ladder_search(&invocation->experiment, experiment_run, &findings);
    if (invocation->experiment.measured)
        status = worse_status(status, report(invocation, findings));
    return status;
}

int breakeven_command(int argc, char **argv)
{
    struct invocation invocation = invocation_new("breakeven", TRIALS, argc, argv);
    struct request request = request_new(&bench_schema);
    struct command_line line = {
        .usage = "% breakeven [options]",
        .about =
            "Finds, by measuring, what each strategy costs and from what size of work it beats "
            "seq.\nIt takes about 45 seconds on 2 cores.",
        .examples = "  % breakeven\n  % breakeven --strategy=omp,pool\n"
                    "  % breakeven --workload=./mine.so --param rounds=1,8\n"
                    "  % breakeven --workload=tally --strategy=pool --sync=atomic,mutex\n",
    };
    const struct option table[] = {
        {.help = "Options:"},
        {"strategy", "LIST", "to set against seq (default all)", .text = &request.strategies},
        {"workload", "LIST", "check (the default), tally, or paths of your own loops",
         .text = &request.workloads},
        {"timeout", "SECONDS", "a run that takes longer has hung (default 10; 0 for none)",
         .real = &request.effort.timeout, .most = MAX_SECONDS, .given = &request.timeout_given},
        {"budget", "SECONDS", "end any one case early, and mark it (default: no limit)",
         .real = &request.effort.budget, .most = MAX_SECONDS, .given = &request.budget_given},
        {0},
    };
    options_add(&line, table);
    request_add_axis_option(&request, &line, &sync_axis);
    request_add_workload_options(&request, &line, &loop_options);
    invocation_add_options(&invocation, &line);
    options_add_heading(&line, "Conditions (each takes a comma list):");
    for (const struct axis *const *axis = breakeven_conditions; *axis; axis++)
        request_add_axis_option(&request, &line, *axis);
    int status = options_parse_all(&line, argc, argv);
    if (status == OPTIONS_PARSED)
        status = search(&invocation, &request);
    request_free(&request);
    invocation_free(&invocation);
    return status;
}
