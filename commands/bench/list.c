/* `bench list` prints what this build can run, and the machine that it runs on. */
#include <glib.h>
#include <stdlib.h>

#include "commands/bench/bench.h"
#include "harness/results/case.h"
#include "harness/results/context.h"
#include "libsudoku/verdict.h"
#include "strategies/cpus.h"
#include "strategies/registry.h"
#include "support/program.h"
#include "support/table.h"
#include "workloads/registry.h"
#include "workloads/sudoku/shape.h"
#include "workloads/sudoku/solve.h"

/* Prints the table of strategies, and then the members of each group. */
static void print_strategies(void)
{
    static const char *const headers[] = {"strategy", "also", "workers", NULL};
    struct table table = {.headers = headers};
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++) {
        const struct strategy *strategy = &(*each)->strategy;
        g_autofree char *summary =
            strategy_is_built(*each)
                ? text_format("%s", strategy->summary)
                : text_format("missing: %s was not found; run `make setup`", (*each)->package);
        table_row(&table, (const char *const[]){strategy->name,
                                                strategy->alias ? strategy->alias : "", summary});
    }
    table_row(&table, (const char *const[]){"./FILE.so", "", "a plug-in of your own"});
    table_print(stdout, &table, TABLE_TEXT);
    fputs("\nGroups:    all", stdout);
    for (int group = 0; strategy_group_names[group]; group++) {
        printf("; %s:", strategy_group_names[group]);
        for (const struct strategy_entry *const *each = strategy_registry; *each; each++)
            if ((*each)->groups & 1U << group && strategy_is_built(*each))
                printf(" %s", (*each)->strategy.name);
    }
    putchar('\n');
}

/* Prints the workloads, the solvers and the kernels. Workloads that share a name stand next to each
 * other in the schema, and are listed once. */
static void print_workloads(void)
{
    const struct workload *const *workloads = bench_schema.workloads;
    fputs("Workloads: ", stdout);
    for (int i = 0; workloads[i]; i++)
        if (workloads[i]->is_user_loop)
            fputs(", ./FILE.so (a loop of your own)", stdout);
        else if (!workloads[i]->is_user_program &&
                 (i == 0 || !workload_has_name(workloads[i - 1], workloads[i]->name)))
            printf("%s%s", i ? ", " : "", workloads[i]->name);
    fputs("\nSolvers:   ", stdout);
    for (int solver = 0; solver_names[solver]; solver++)
        printf("%s%s%s", solver ? ", " : "", solver_names[solver],
               solver_missing(solver) ? phrase(" (missing: %s)", solver_missing(solver)).text : "");
    printf("\nKernels:   vector (%s), scalar\n",
           sudoku_vector_available() ? "AVX2" : "no AVX2 here, so the same as scalar");
}

/* Prints the order in which `policy` gives CPUs to workers. Before the first policy, PIN_SPREAD, it
 * also prints the topology. */
static void print_placement(enum pin_policy policy)
{
    const struct placement *placement = placement_for(policy);
    if (placement->cpu_count == 0)
        return;
    if (policy == PIN_SPREAD)
        printf("Topology:  %d package%s, %d NUMA node%s, %d core%s, %d CPU%s%s\n",
               placement->packages, plural(placement->packages), placement->numa_nodes,
               plural(placement->numa_nodes), placement->cores, plural(placement->cores),
               placement->cpu_count, plural(placement->cpu_count),
               placement->real ? "" : " (synthetic: pinning is not real)");
    printf("           --pin=%s deals workers to CPUs", pin_policy_names[policy]);
    for (int i = 0; i < placement->cpu_count; i++)
        printf("%s %d", i == placement->alike ? ", then to slower cores:" : "", placement->cpus[i]);
    putchar('\n');
}

int list_command(int argc, char **argv)
{
    const struct command_line line = {
        .usage = "% list",
        .about =
            "Lists the strategies, workloads and solvers of this build, and the CPUs it may use.",
        .examples = "  taskset -c 0 % list\n",
    };
    int status = options_parse_all(&line, argc, argv);
    if (status != OPTIONS_PARSED)
        return status;
    print_strategies();
    print_workloads();
    json_auto_t *context = context_capture(&bench_schema);
    g_autofree char *machine = context_line(context);
    printf("Machine:   %s\n", machine);
    print_placement(PIN_SPREAD);
    print_placement(PIN_COMPACT);
    return EXIT_GOOD;
}
