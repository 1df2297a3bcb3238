/* The operating-systems course's design: one thread for all rows, one for all columns and one for
 * each box, made for every run. per_task.c holds the threads, workloads/sudoku/check.c their work.
 */
#include "strategies/per_task.h"
#include "strategies/registry.h"

const struct strategy spec_strategy = {
    .version = STRATEGY_VERSION,
    .name = "spec",
    .alias = "11",
    .summary = "new threads each run: all rows, all columns, each box (11 at 9x9)",
    .cut = CUT_COURSE,
    .open = per_task_open,
    .run = per_task_run,
    .cancel = per_task_cancel,
    .close = per_task_close,
};
