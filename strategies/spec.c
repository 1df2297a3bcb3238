/* The strategy `spec` is the operating-systems course's design: one thread for all rows, one for
 * all columns and one for each box, made for every run. The threads are made in per_task.c. What
 * they do with a grid is in workloads/sudoku/check.c. */
#include "strategies/per_task.h"
#include "strategies/registry.h"

const struct strategy_entry spec_entry = {
    .strategy.name = "spec",
    .strategy.alias = "11",
    .strategy.summary = "new threads each run: all rows, all columns, each box (11 at 9x9)",
    .strategy.cut = CUT_COURSE,
    .strategy.open = per_task_open,
    .strategy.run = per_task_run,
    .strategy.cancel = per_task_cancel,
    .strategy.close = per_task_close,
    .groups = GROUP_COURSE,
    .colour = 0xd55e00,
    .key = "11 threads",
};
