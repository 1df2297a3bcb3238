/* The course's other design: one thread for each row, column and box, made for every run. */
#include "strategies/per_task.h"
#include "strategies/registry.h"

const struct strategy unit_strategy = {
    .version = STRATEGY_VERSION,
    .name = "unit",
    .alias = "27",
    .summary = "new threads each run: each row, each column, each box (27 at 9x9)",
    .cut = CUT_UNIT,
    .open = per_task_open,
    .run = per_task_run,
    .cancel = per_task_cancel,
    .close = per_task_close,
};
