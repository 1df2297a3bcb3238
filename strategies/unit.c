/* The strategy `unit` is the course's other design: one thread for each row, column and box, made
 * for every run. */
#include "strategies/per_task.h"
#include "strategies/registry.h"

const struct strategy_entry unit_entry = {
    .strategy.name = "unit",
    .strategy.alias = "27",
    .strategy.summary = "new threads each run: each row, each column, each box (27 at 9x9)",
    .strategy.cut = CUT_UNIT,
    .strategy.open = per_task_open,
    .strategy.run = per_task_run,
    .strategy.cancel = per_task_cancel,
    .strategy.close = per_task_close,
    .groups = GROUP_COURSE,
    .colour = 0xe69f00,
    .key = "27 threads",
};
