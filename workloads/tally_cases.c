/* Describes the `tally` workload, which runs in tally.c. */
#include "workloads/axes.h"
#include "workloads/registry.h"
#include "workloads/tally.h"

static const struct metric lost_metric = {
    .column = "lost", .reduction = REDUCE_MEAN, .in_runs = true, .in_summary = true};

const struct axis sync_axis = {
    .id = AXIS_SYNC,
    .option = "sync",
    .column = "sync",
    .help = "how the workers of tally share its counter (default local; none is a race)",
    .choices = (const char *const[]){[SYNC_LOCAL] = "local",
                                     [SYNC_PADDED] = "padded",
                                     [SYNC_PACKED] = "packed",
                                     [SYNC_ATOMIC] = "atomic",
                                     [SYNC_SPIN] = "spin",
                                     [SYNC_MUTEX] = "mutex",
                                     [SYNC_SEM] = "sem",
                                     [SYNC_NONE] = "none",
                                     NULL},
    .fallback = SYNC_LOCAL,
    .of_workers = true,
};

static int add_cases(struct expansion *expansion, struct bench_case *draft)
{
    if (!case_has(draft, &items_axis))
        case_set(draft, &items_axis, DEFAULT_TALLY_ITEMS);
    /* Every way of sharing is compared with seq under --sync=local, which is what a program without
     * threads would do. */
    struct bench_case baseline = *draft;
    case_set(&baseline, &sync_axis, SYNC_LOCAL);
    int status =
        expansion->add(expansion, (struct new_case){.asked = &baseline, .is_baseline = true});
    return status ? status : expansion->add(expansion, (struct new_case){.asked = draft});
}

static struct needs needs(const struct bench_case *asked)
{
    int items = case_get(asked, &items_axis);
    return (struct needs){.tasks = item_tasks(items),
                          .added_ns = (double)items * case_get(asked, &grain_axis),
                          .time_limits = 1,
                          .racy = case_get(asked, &sync_axis) == SYNC_NONE};
}

static struct phrase note(const struct summary *summary)
{
    double lost = summary->of_runs[TALLY_LOST];
    return isnan(lost) ? (struct phrase){""}
                       : phrase("%.*f%% of updates lost in the race",
                                lost > 0 && lost < 0.01 ? 2 : 0, 100 * lost);
}

const struct workload tally_workload = {
    .name = "tally",
    .axes = {&items_axis, &grain_axis, &sync_axis},
    .items = &items_axis,
    .metrics = {[TALLY_LOST] = &lost_metric},
    .can_probe = true,
    .runner = RUNNER_TALLY,
    .add_cases = add_cases,
    .needs = needs,
    .note = note,
};
