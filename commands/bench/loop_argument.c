#include "commands/bench/loop_argument.h"

#include "harness/analyse/wording.h"
#include "strategies/registry.h"
#include "support/program.h"
#include "workloads/axes.h"
#include "workloads/loop_source.h"

bool is_loop_file(const char *path)
{
    return g_str_has_suffix(path, ".so") || loop_is_source(path);
}

int request_set_loop(struct request *request, const char *path)
{
    /* A workload is taken for a file only if its name has a slash. */
    request->workloads = intern(g_strconcat(strchr(path, '/') ? "" : "./", path, NULL));
    return strchr(path, ',') ? fail(EXIT_USAGE, "the path of a loop must have no comma") : 0;
}

int options_parse_with_loop(const struct command_line *line, int argc, char **argv,
                            struct request *request)
{
    const char *workloads = request->workloads;
    int status = options_parse(line, &argc, argv);
    if (status != OPTIONS_PARSED || argc == 0)
        return status;
    if (argc > 1 || !is_loop_file(argv[0]) || request->workloads != workloads)
        return fail(EXIT_USAGE, "unexpected argument '%.80s'; see --help", argv[argc - 1]);
    return request_set_loop(request, argv[0]) ? EXIT_USAGE : OPTIONS_PARSED;
}

int time_an_item(struct request request, double long_enough_ns, struct item_time *time)
{
    const double factor = 4;
    struct experiment experiment = {.trials = 1, .results.schema = request.schema};
    const struct results *results = &experiment.results;
    request.strategies = BASELINE_STRATEGY;
    request.effort.runs = 1;
    request.quiet = true;
    int status = request_add_cases(&request, &experiment), loops = results->count;
    *time = (struct item_time){.items = 0.5};
    for (int i = 0; i < loops; i++)
        time->own_items = fmax(time->own_items, case_get(&results->records[i].asked, &items_axis));
    experiment.measured = loops; /* Those cases only serve as patterns. */
    while (!status && time->items < time->own_items &&
           time->item_ns * time->items < long_enough_ns) {
        time->items = fmin(time->items * factor, time->own_items);
        for (int i = 0; i < loops; i++)
            experiment_add_like(&experiment, i, &items_axis, (int)time->items);
        if (!(status = experiment_run(&experiment)) && experiment.interrupted)
            status = fail(EXIT_UNFINISHED, "interrupted");
        time->item_ns = 0;
        for (const struct record *each = results->records + results->count - loops;
             each < results->records + results->count; each++)
            time->item_ns = fmax(time->item_ns, each->summary.median.value / time->items);
        if (time->item_ns == 0)
            break;
    }
    experiment_free(&experiment);
    return status;
}
