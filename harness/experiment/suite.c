#include "harness/experiment/suite.h"

#include <stdlib.h>
#include <string.h>

#include "strategies/cpus.h"
#include "strategies/registry.h"
#include "support/program.h"

enum {
    QUICK_TRIALS = 9, /* from nine on, an interval does not rest on the best and the worst trial */
    TABLE_TRIAL_FACTOR = 12,
    MOST_IN_A_FIGURE = 6, /* strategies */
};

const char *const suite_names[] = {[SUITE_QUICK] = "quick", [SUITE_FULL] = "full", NULL};

int suite_trials(enum suite suite)
{
    return suite == SUITE_QUICK ? QUICK_TRIALS : DEFAULT_TRIALS;
}

static void append(struct int_list *list, int value)
{
    list->values[list->count++] = value;
}

/* Returns the values that a sweep gives an axis in this suite; see struct varied. */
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
        int cpus = usable_cpus();
        for (int threads = 1; threads < cpus; threads *= 2)
            append(&list, threads);
        append(&list, UNSET);
        for (int threads = 2 * cpus; threads <= 4 * cpus && threads <= axis->most; threads *= 2)
            append(&list, threads);
    }
    return list;
}

void sweep_set_lists(const struct sweep *sweep, enum suite suite, struct request *request)
{
    request->of_a_sweep = true;
    for (int i = 0; i < MOST_FIXED && sweep->fixed[i].axis; i++)
        *request_list(request, sweep->fixed[i].axis) =
            (struct int_list){.count = 1, .values = {sweep->fixed[i].value}};
    if (sweep->along.axis && sweep->subset != SUBSET_NO_SUITE)
        *request_list(request, sweep->along.axis) = values_in(&sweep->along, suite);
}

/* Ranks a strategy for the sweeps that use only one pool; higher is better. Some of those sweeps
 * compare schedules, so it matters most that the strategy has them. */
static int fitness_as_pool(const struct listed_strategy *listed)
{
    const struct strategy_entry *entry = strategy_find(listed->name);
    if (listed->flags & STRATEGY_SERIAL)
        return 0;
    return 1 + 4 * !!(listed->flags & STRATEGY_SCHEDULES) +
           2 * (!entry || entry->groups & GROUP_POOLS) + (entry && entry->featured);
}

static bool takes_part(const struct sweep *sweep, enum suite suite,
                       const struct strategy_list *chosen, const struct listed_strategy *listed)
{
    const struct strategy_entry *entry = strategy_find(listed->name);
    const struct listed_strategy *pool = chosen->of;
    for (const struct listed_strategy *each = chosen->of; each < chosen->of + chosen->count; each++)
        pool = fitness_as_pool(each) > fitness_as_pool(pool) ? each : pool;
    bool baseline = strcmp(listed->name, BASELINE_STRATEGY) == 0;
    switch (sweep->subset) {
    case SUBSET_FEW:
        return suite == SUITE_FULL || chosen->count <= MOST_IN_A_FIGURE || listed->named ||
               entry->featured || entry->groups & GROUP_COURSE;
    case SUBSET_ONE_POOL:
        return listed == pool && !baseline;
    case SUBSET_BASELINE:
        return baseline;
    default:
        return sweep->subset == SUBSET_ALL;
    }
}

static int add_sweep(struct experiment *experiment, const struct sweep *sweep, enum suite suite,
                     const char *strategies)
{
    /* Trials end by the clock, so that slow and fast cases take equally long to measure. */
    static const struct effort usual[] = {[SUITE_QUICK] = {.runs = 900, .slice = 0.003},
                                          [SUITE_FULL] = {.runs = 2000, .slice = 0.012}};
    struct request request = request_new(experiment->results.schema);
    request.workloads = sweep->workload->name;
    request.strategies = strategies;
    request.effort =
        sweep->runs[suite] ? (struct effort){.runs = sweep->runs[suite]} : usual[suite];
    request.effort.timeout = sweep->timeout[suite];
    if (sweep->has_table) {
        request.effort.trial_factor = TABLE_TRIAL_FACTOR;
        request.effort.runs *= TABLE_TRIAL_FACTOR;
    }
    request.timeout_given = sweep->timeout[suite] > 0;
    request.runs_given = true;
    request.explained = sweep->explained;
    request.adds_baseline = sweep->subset == SUBSET_ONE_POOL;
    sweep_set_lists(sweep, suite, &request);
    for (int i = 0; i < MOST_ACROSS && sweep->across[i].axis; i++)
        *request_list(&request, sweep->across[i].axis) = values_in(&sweep->across[i], suite);
    int status = request_add_cases(&request, experiment);
    request_free(&request);
    return status;
}

static int add_if_missing(struct experiment *experiment, const struct sweep *sweep,
                          const struct suite_choice *choice, const char *strategies)
{
    struct experiment scratch = {.results.schema = experiment->results.schema};
    int status = choice->is_measured ? add_sweep(&scratch, sweep, choice->suite, strategies) : 0;
    if (!status && !(choice->is_measured && choice->is_measured(choice->context, &scratch.results)))
        status = add_sweep(experiment, sweep, choice->suite, strategies);
    experiment_free(&scratch);
    return status;
}

int suite_add(struct experiment *experiment, const struct suite_choice *choice)
{
    struct strategy_list chosen = {0};
    int status = strategy_list_parse(&chosen, choice->strategies);
    bool has_baseline = strategy_list_has(&chosen, BASELINE_STRATEGY);
    if (!status && !has_baseline)
        tell("without seq among the strategies, there are no speed-ups or break-even points to "
             "draw");
    for (const struct sweep *sweep = experiment->results.schema->sweeps; !status && sweep->name;
         sweep++) {
        g_autofree char *names = NULL;
        for (int i = 0; i < chosen.count; i++)
            if (takes_part(sweep, choice->suite, &chosen, &chosen.of[i]))
                text_add_item(&names, ",", "%s", chosen.of[i].name);
        if (names && (has_baseline || !(sweep->explained || sweep->subset == SUBSET_ONE_POOL)))
            status = add_if_missing(experiment, sweep, choice, names);
    }
    return status;
}

int trace_strategy(const struct schema *schema, const struct sweep *sweep, const char *strategy,
                   struct live_trial *trial)
{
    enum { TRACED_RUNS = 41 };
    struct experiment experiment = {.trials = 1, .seed = 1, .results.schema = schema};
    struct request request = request_new(schema);
    request.workloads = sweep->workload->name;
    request.strategies = strategy;
    sweep_set_lists(sweep, SUITE_QUICK, &request);
    request.effort.runs = TRACED_RUNS;
    int status = request_add_cases(&request, &experiment);
    if (!status && !(status = experiment_prepare(&experiment))) {
        *trial = experiment_trial(&experiment, 0, 0);
        trial->request.traced = true;
        trial->request.gathers_facts = false;
        trial_start(trial);
        if (trial->state == TRIAL_INTERRUPTED)
            status = fail(EXIT_UNFINISHED, "interrupted");
    }
    request_free(&request);
    experiment_free(&experiment);
    return status;
}
