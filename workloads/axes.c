#include "workloads/axes.h"

#include "workloads/loop_state.h"

const struct axis grain_axis = {
    .id = AXIS_GRAIN,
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
    .id = AXIS_ITEMS,
    .option = "items",
    .column = "items",
    .value = "N",
    .help = "items in one run of tally (default 10000), or of a loop (default: its own)",
    .least = 1,
    .most = MOST_ITEMS,
    .label = "items in a run",
    .fallback = 1000,
    .always_in_title = true,
    .word = items_phrase,
};

const struct metric cancelled_metric = {.column = "cancelled", .in_runs = true};

struct task_counts item_tasks(int items)
{
    return (struct task_counts){.most = items, .course = 11, .unit = 27};
}
