#include "harness/measure/suite.h"

#include "strategies/quota.h"
#include "strategies/registry.h"

const char *const suite_names[] = {[SUITE_QUICK] = "quick", [SUITE_FULL] = "full", NULL};

int suite_trials(enum suite suite)
{
    return suite == SUITE_QUICK ? FEWEST_TRIALS : DEFAULT_TRIALS;
}

static void append(struct int_list *list, int value)
{
    list->values[list->count++] = value;
}

static struct int_list values_in(const struct varied *varied, enum suite suite)
{
    const struct axis *axis = varied->axis;
    const int *values = varied->values[varied->values[suite] ? suite : SUITE_QUICK];
    struct int_list list = {0};
    if (values) {
        for (; *values != UNSET; values++)
            append(&list, *values);
    } else if (axis->choices) {
        for (int choice = 0; axis->choices[choice]; choice++)
            if (!axis->missing || !axis->missing(choice))
                append(&list, choice);
    } else {
        for (int threads = 1; threads < usable_cpus(); threads *= 2)
            append(&list, threads);
        append(&list, UNSET);
    }
    return list;
}

void sweep_set_lists(const struct sweep *sweep, enum suite suite, struct request *request)
{
    request->of_a_sweep = true;
    for (int i = 0; i < MOST_FIXED && sweep->fixed[i].axis; i++)
        *request_list(request, sweep->fixed[i].axis) =
            (struct int_list){.count = 1, .values = {sweep->fixed[i].value}};
    if (sweep->along.axis && !sweep->by_hand)
        *request_list(request, sweep->along.axis) = values_in(&sweep->along, suite);
}

static int add_sweep(struct experiment *experiment, const struct sweep *sweep, enum suite suite)
{
    /* A trial ends by the clock, so that slow and fast cases cost alike. */
    static const struct effort usual[] = {[SUITE_QUICK] = {.runs = 1200, .slice = 0.004},
                                          [SUITE_FULL] = {.runs = 2000, .slice = 0.012}};
    struct request request = request_new(experiment->results.schema);
    request.workloads = sweep->workload->name;
    request.strategies = sweep->baseline_only ? BASELINE_STRATEGY : "all";
    request.effort =
        sweep->runs[suite] ? (struct effort){.runs = sweep->runs[suite]} : usual[suite];
    request.effort.timeout = sweep->timeout[suite];
    request.timeout_given = sweep->timeout[suite] > 0;
    request.runs_given = true;
    sweep_set_lists(sweep, suite, &request);
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++)
        *request_list(&request, sweep->across[i].axis) = values_in(&sweep->across[i], suite);
    int status = request_add_cases(&request, experiment);
    request_free(&request);
    return status;
}

int suite_add(struct experiment *experiment, enum suite suite)
{
    int status = 0;
    const struct sweep *sweep = NULL;
    while (!status && (sweep = sweep_next(experiment->results.schema, sweep)))
        if (!sweep->by_hand)
            status = add_sweep(experiment, sweep, suite);
    return status;
}
