#include "workloads/axes.h"

#include <math.h>

const struct axis grain_axis = {
    .option = "grain",
    .column = "grain_ns",
    .value = "NS",
    .help = "CPU work added to each region, task or item (default 0)",
    .most = 1000000000,
    .unit_ns = 1,
    .label = "grain (work added to each task)",
};

static struct phrase items_phrase(int items)
{
    return phrase("%d item%s", items, plural(items));
}

const struct axis items_axis = {
    .option = "items",
    .column = "items",
    .value = "N",
    .help = "items in one run of tally (default 10000), or of a loop (default: its own)",
    .least = 1,
    .most = 2000000000,
    .label = "items in a run",
    .fallback = 1000,
    .always_in_title = true,
    .word = items_phrase,
};

const struct metric cancelled_metric = {.column = "cancelled", .in_runs = true};

int64_t grain_steps(const struct trial_setup *setup)
{
    return (int64_t)ceil(case_get(setup->asked, &grain_axis) * setup->steps_per_ns);
}

struct task_counts item_tasks(int items)
{
    return (struct task_counts){.most = items, .course = 11, .unit = 27};
}
