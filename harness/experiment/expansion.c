/* From a request's lists to cases. */
#include <stdlib.h>
#include <string.h>

#include "harness/base/program.h"
#include "harness/experiment/request.h"
#include "strategies/registry.h"

enum { DEFAULT_TIMEOUT_SECONDS = 10, DEFAULT_BUDGET_SECONDS = 60, MOST_CASES = 4096 };
static const double SLOW_SLICE_FACTOR = 8;
enum { UNNAMED_SLOT = -1 }; /* of a baseline that a workload adds */

static struct effort effort_for(const struct expansion *expansion, const struct bench_case *asked)
{
    const struct request *request = expansion->request;
    const struct workload *workload = asked->workload;
    struct effort effort = request->effort;
    if (!request->timeout_given)
        effort.timeout =
            workload->timeout > 0 ? workload->timeout : (double)DEFAULT_TIMEOUT_SECONDS;
    if (!request->budget_given && (!request->runs_given || expansion->experiment->precision > 0))
        effort.budget = DEFAULT_BUDGET_SECONDS;
    /* A sweep's slice would hold no second gap, and not one of a busy process's time slices. */
    if (request->of_a_sweep && (case_get(asked, &gap_axis) || case_get(asked, &busy_axis)))
        effort.slice *= SLOW_SLICE_FACTOR;
    return effort;
}

/* Takes out what the strategy ignores, so that it makes no second case. */
static struct bench_case case_under(const struct bench_case *draft,
                                    const struct listed_strategy *strategy)
{
    struct bench_case asked = *draft;
    memcpy(asked.strategy, strategy->name, sizeof asked.strategy);
    if (!(strategy->flags & STRATEGY_SCHEDULES))
        case_set(&asked, &schedule_axis, NOT_APPLICABLE);
    if (!(strategy->flags & STRATEGY_WAITS))
        case_set(&asked, &wait_axis, NOT_APPLICABLE);
    int threads = case_get(&asked, &threads_axis), most = asked.workload->needs(&asked).tasks.most;
    bool heeded = threads && strategy->cut == CUT_SHARED && !(strategy->flags & STRATEGY_SERIAL);
    case_set(&asked, &threads_axis, !heeded ? NOT_APPLICABLE : threads < most ? threads : most);
    return asked;
}

/* The index of a case that makes this one needless, or -1. */
static int find_added(const struct expansion *expansion, const struct bench_case *asked, int slot)
{
    const struct results *results = &expansion->experiment->results;
    for (int i = 0; i < results->count; i++)
        if ((i < expansion->first_record || results->records[i].slot == slot ||
             results->records[i].slot == UNNAMED_SLOT) &&
            case_equal(&results->records[i].asked, asked))
            return i;
    return -1;
}

static int add_under(struct expansion *expansion, const struct bench_case *draft,
                     struct input_file *input, const struct listed_strategy *strategy, int slot)
{
    struct experiment *experiment = expansion->experiment;
    struct bench_case whole = *draft;
    const struct axis *axis;
    for (int i = 0; (axis = case_axis(&whole, i)); i++) {
        if (whole.values[i] == UNSET)
            whole.values[i] = case_get(&whole, axis);
        const char *why =
            axis->missing && whole.values[i] >= 0 ? axis->missing(whole.values[i]) : NULL;
        if (why)
            return fail(EXIT_USAGE, "--%s is missing from this build: %s",
                        axis_phrase(axis, whole.values[i]).text, why);
    }
    const struct bench_case asked = case_under(&whole, strategy);
    int added = find_added(expansion, &asked, slot);
    if (added >= 0) {
        experiment->plans[added].explained |= expansion->request->explained;
        return 0;
    }
    if (experiment->results.count == MOST_CASES)
        return fail(EXIT_USAGE, "the lists make more than %d cases", MOST_CASES);
    const struct plan plan = {.effort = effort_for(expansion, &asked),
                              .input = input,
                              .cut = strategy->cut,
                              .flags = strategy->flags,
                              .of_a_sweep = expansion->request->of_a_sweep,
                              .explained = expansion->request->explained};
    experiment_add(experiment, &asked, slot, &plan);
    return 0;
}

int expansion_add(struct expansion *expansion, const struct bench_case *draft,
                  struct input_file *input)
{
    int status = 0;
    for (int slot = 0; slot < expansion->strategies.count && !status; slot++)
        if (!expansion->strategies.of[slot].left_out)
            status = add_under(expansion, draft, input, &expansion->strategies.of[slot], slot);
    return status;
}

int expansion_add_baseline(struct expansion *expansion, const struct bench_case *draft,
                           struct input_file *input)
{
    static const struct listed_strategy baseline = {.name = BASELINE_STRATEGY,
                                                    .flags = STRATEGY_SERIAL};
    return add_under(expansion, draft, input, &baseline, UNNAMED_SLOT);
}

/* Goes through every combination of values on the axes from `index` onward. */
static int expand_axes(struct expansion *expansion, struct bench_case *draft, int index)
{
    const struct workload *workload = draft->workload;
    const struct axis *axis = case_axis(draft, index);
    if (!axis) {
        struct bench_case copy = *draft;
        return !workload->accepts || workload->accepts(draft)
                   ? workload->add_cases(expansion, &copy)
                   : 0;
    }
    const struct int_list *list = request_list(expansion->request, axis);
    int status = 0;
    for (int i = 0; i < (list->count ? list->count : 1) && !status; i++) {
        draft->values[index] = list->count ? list->values[i] : UNSET;
        status = expand_axes(expansion, draft, index + 1);
    }
    return status;
}

static int expand_workload(struct expansion *expansion, const char *name)
{
    const struct workload *const *workloads = expansion->request->schema->workloads;
    const char *known[MAX_LIST] = {NULL};
    int status = 0, count = 0;
    bool found = false;
    if (strlen(name) >= MAX_NAME)
        return fail(EXIT_USAGE, "--workload names too long a path");
    for (const struct workload *const *each = workloads; *each && !status; each++) {
        const char *shown = (*each)->name ? (*each)->name : "a loop's path such as ./mine.so";
        if (find_name(known, shown) < 0)
            known[count++] = shown;
        if (!workload_has_name(*each, name))
            continue;
        found = true;
        struct bench_case draft = case_new(*each, name);
        status = expand_axes(expansion, &draft, 0);
    }
    for (int i = 0; i < expansion->strategies.count; i++)
        expansion->strategies.of[i].left_out = false;
    return found ? status : fail_unknown("--workload", name, known);
}

static bool named_workload_has(const struct request *request, const struct axis *axis)
{
    for (const struct workload *const *each = request->schema->workloads; *each; each++) {
        const struct bench_case blank = case_new(*each, "");
        for (int i = 0; case_axis(&blank, i); i++)
            if (case_axis(&blank, i) == axis && request_names(request, *each))
                return true;
    }
    return false;
}

static void tell_ignored_axes(const struct request *request)
{
    for (const struct axis_values *it = request->axes; it < request->axes + request->axis_count;
         it++)
        if (it->list.count && !named_workload_has(request, it->axis))
            tell("--%s is ignored, since --workload=%.80s has no use for it", it->axis->option,
                 request->workloads);
}

int request_add_cases(struct request *request, struct experiment *experiment)
{
    struct expansion *expansion = must_alloc(1, sizeof *expansion);
    expansion->request = request;
    expansion->experiment = experiment;
    expansion->first_record = experiment->results.count;
    int status = strategy_list_parse(&expansion->strategies, request->strategies);
    if (!status && request->adds_baseline)
        status = strategy_list_put_baseline_first(&expansion->strategies);
    char *names = must_format("%s", request->workloads);
    for (char *rest = names; rest && !status;)
        status = expand_workload(expansion, strsep(&rest, ","));
    for (int i = 0; i < request->set_count && !status; i++)
        if (request->sets[i].kind->check)
            status = request->sets[i].kind->check(request->sets[i].values);
    if (!status && !request->of_a_sweep)
        tell_ignored_axes(request);
    free(names);
    free(expansion);
    return status;
}
