#include "harness/experiment/warnings.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "harness/results/context.h"
#include "strategies/registry.h"
#include "support/program.h"

static const double BUSY_SHARE = 0.1;    /* the share of the CPUs that other load may take */
static const double TICK_SLACK = 0.03;   /* seconds that /proc/stat may be off by, for each CPU */
static const double SCATTERED_RATIO = 2; /* the most that the ends of an interval may differ by */

void warn_once(json_t *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_auto_t *warning = json_vsprintf(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), warning))
            return;
    json_array_append(list, warning);
}

static void warn_of_strategy(json_t *list, const struct record *record, int cpus)
{
    const struct strategy_entry *entry = strategy_find(record->asked.strategy);
    const struct strategy_setup setup = {
        .workers = record->workers,
        .cpu_count = cpus,
        .wait = (enum strategy_wait)case_get(&record->asked, &wait_axis)};
    for (int i = 0; entry && entry->warning && i < MOST_STRATEGY_WARNINGS; i++)
        if (entry->warning(&setup, i))
            warn_once(list, "%s", entry->warning(&setup, i));
}

/* Warns if the workers of some cases may run on both fast and slow cores. It advises an option only
 * for the strategies that take it, and only where the option would help. */
static void warn_of_mixed_cores(json_t *list, const struct experiment *experiment)
{
    struct placement spread = {0}, compact = {0};
    if (placement_load(&spread, PIN_SPREAD) == 0 && spread.alike < spread.cpu_count)
        placement_load(&compact, PIN_COMPACT);
    json_auto_t *strategies_by_cure = json_object(); /* each a set of names */
    for (int i = 0; i < experiment->results.count; i++) {
        const struct record *record = &experiment->results.records[i];
        const struct plan *plan = &experiment->plans[i];
        int policy = case_get(&record->asked, &pin_axis);
        const struct placement *placement = policy == PIN_COMPACT ? &compact : &spread;
        if (placement->alike == placement->cpu_count ||
            record->workers <= (policy == PIN_NONE ? 1 : placement->alike))
            continue;
        g_autofree char *cures = NULL;
        if (plan->cut == CUT_SHARED && policy != PIN_NONE && placement->alike > 1)
            text_add_item(&cures, ", or ", "--threads %d", placement->alike);
        if (plan->flags & STRATEGY_SCHEDULES &&
            case_get(&record->asked, &schedule_axis) == SCHEDULE_STATIC)
            text_add_item(&cures, ", or ", "--schedule=dynamic");
        const char *cure = cures ? cures : "taskset to choose cores of one kind";
        g_autofree char *name = text_format("%s", record->asked.strategy);
        json_object_set_new(json_object_in(strategies_by_cure, cure), name, json_true());
    }
    const char *cure;
    json_t *strategies;
    json_object_foreach(strategies_by_cure, cure, strategies)
    {
        g_autofree char *names = NULL;
        for (void *at = json_object_iter(strategies); at;
             at = json_object_iter_next(strategies, at))
            text_add_item(&names, ", ", "%s", json_object_iter_key(at));
        warn_once(list,
                  "This processor has fast and slow cores, and a run may wait "
                  "for a worker on a slow one. For %s, use %s.",
                  names, cure);
    }
}

void warn_of_build(json_t *list, const json_t *context)
{
    if (json_is_true(json_object_get(context, "cpu_scaling_enabled")))
        warn_once(list,
                  "The governor `%s` changes the clock speed under load. For steadier "
                  "times, run `sudo cpupower frequency-set -g performance`.",
                  context_text(context, "governor"));
    if (strcmp(context_text(context, "library_build_type"), "release") != 0)
        warn_once(list, "This build is unoptimised or has a sanitizer, so its times "
                        "mislead. Rebuild with plain `make`.");
}

void warn_beforehand(json_t *list, const struct experiment *experiment)
{
    const struct results *results = &experiment->results;
    int cpus = context_cpus(results->context), crowded = 0;
    for (int i = 0; i < results->count; i++) {
        const struct record *record = &results->records[i];
        const struct plan *plan = &experiment->plans[i];
        if (!plan->of_a_sweep)
            warn_of_strategy(list, record, cpus);
        crowded += record->workers > cpus && plan->cut == CUT_SHARED && !plan->of_a_sweep;
    }
    if (crowded)
        warn_once(list,
                  "In %d case%s, more threads than the %d CPU%s must share them. "
                  "That gains nothing, unless the work waits for a disk or a server.",
                  crowded, plural(crowded), cpus, plural(cpus));
    warn_of_mixed_cores(list, experiment);
    warn_of_build(list, results->context);
}

void warn_of_load(json_t *list, struct load load, const json_t *context)
{
    /* Any system has some load of its own, so a single CPU is allowed as much as two. */
    int cpus = context_cpus(context);
    if (load.others_seconds > BUSY_SHARE * fmax(cpus, 2) * load.seconds + TICK_SLACK * cpus)
        warn_once(list,
                  "The machine was busy: other load took %.0f%% of a CPU. Stop "
                  "it, and measure again.",
                  100 * load.others_seconds / load.seconds);
    if (load.throttled > 0)
        warn_once(list,
                  "Trials were throttled %ld time%s by the quota of %g CPUs. "
                  "Medians hide that, and one trial may have paid for another. "
                  "Lift the quota, or lower --threads.",
                  load.throttled, plural((double)load.throttled), context_quota(context));
}

/* Returns whether only the budget can leave a case short of trials, as in `program` and `advise`.
 */
static bool is_limited_by_budget(const struct experiment *experiment)
{
    const char *kind = context_text(experiment->results.context, "kind");
    return strcmp(kind, "program") == 0 || strcmp(kind, "advise") == 0;
}

/* Warns of times that are too uncertain to use. A sweep always has a few, because it includes
 * puzzles of very different difficulty and runs after idling, and no quieter machine would cure
 * those. So the cases of sweeps count only if over a quarter of them are uncertain. */
static void warn_of_scatter(json_t *list, const struct experiment *experiment)
{
    int scattered = 0, sweep_cases = 0, scattered_in_sweeps = 0;
    for (int i = 0; i < experiment->results.count; i++) {
        const struct estimate time = experiment->results.records[i].summary.median;
        const struct plan *plan = &experiment->plans[i];
        sweep_cases += plan->of_a_sweep;
        if (!(time.high > SCATTERED_RATIO * time.low))
            continue;
        if (plan->of_a_sweep)
            scattered_in_sweeps++;
        else
            scattered++;
    }
    if (4 * scattered_in_sweeps > sweep_cases)
        scattered += scattered_in_sweeps;
    if (scattered)
        warn_once(list,
                  "The time of %d case%s is uncertain by more than a factor of %.0f. "
                  "Close other programs, or raise %s, and measure again.",
                  scattered, plural(scattered), SCATTERED_RATIO,
                  is_limited_by_budget(experiment) ? "--budget" : "--trials");
}

void warn_afterwards(json_t *list, const struct experiment *experiment)
{
    const struct results *results = &experiment->results;
    int unpinned = 0, few = 0, over_quota = 0;
    for (const struct record *each = results->records; each < results->records + results->count;
         each++) {
        unpinned += each->unpinned;
        over_quota += (each->summary.caveats & CAVEAT_OVER_QUOTA) != 0;
        /* A search gives some cases few trials on purpose, and no option would change that. */
        int runs = experiment->plans[each - results->records].effort.runs;
        if (each->status != CASE_OK || MIN(experiment->trials, runs) < FEWEST_TRIALS)
            few += record_has_time(each) && isnan(each->summary.median.low);
    }
    warn_of_load(list, experiment->load, results->context);
    if (over_quota)
        warn_once(list,
                  "%d case%s gained with more threads than the quota of %g CPUs can "
                  "keep busy. A real program might stall there, so the benchmark "
                  "gives no verdict. For a verdict, lift the quota, or use no more "
                  "threads than it has whole CPUs.",
                  over_quota, plural(over_quota), context_quota(results->context));
    if (unpinned)
        warn_once(list,
                  "Pinning did not take in %d case%s: the workers were not held to their "
                  "CPUs. Use --pin=none to measure without pinning. Or remove the cause: "
                  "a plug-in that does not call `setup->pin` in each worker, the "
                  "variable HWLOC_SYNTHETIC or HWLOC_XMLFILE, or a container that "
                  "forbids sched_setaffinity.",
                  unpinned, plural(unpinned));
    if (few)
        warn_once(list,
                  "%d case%s had " TOO_FEW_TRIALS " for an interval or a verdict. "
                  "Raise %s %d or more.",
                  few, plural(few),
                  is_limited_by_budget(experiment) ? "--budget so that there are"
                                                   : "--trials and --n to",
                  FEWEST_TRIALS);
    warn_of_scatter(list, experiment);
}
