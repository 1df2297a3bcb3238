/* The parts that the reports of check, repair and solve share: findings, workers and cancellations,
 * as text and as JSON. */
#ifndef COMMANDS_SUDOKU_REPORT_H
#define COMMANDS_SUDOKU_REPORT_H

#include "support/text.h"
#include "workloads/sudoku/check.h"

/* These name a region, a cell and a worker, as the examples show. */
struct phrase region_phrase(const struct region *region);         /* "box 3", "all rows" */
struct phrase cell_phrase(struct sudoku_shape shape, int cell);   /* "(2,7)" */
struct phrase worker_phrase(const struct work *work, int worker); /* "worker 2 (thread 4711)" */

/* Returns "row", "column" or "box" for a unit of a grid of this size. */
const char *unit_kind_name(int size, int unit);

/* Prints a sentence for one finding, such as "Row 1 repeats 6, in columns 1 and 2". */
void finding_print(struct sudoku_shape shape, int unit, const struct sudoku_finding *finding,
                   const uint16_t *cells);

/* Returns whether `worker` ran `task`, or was created to run it. */
bool worker_was_given(const struct work *work, int worker, int task);

/* These print the table of workers, and the list of cancellations, of a finished run whose team was
 * observed. `regions` has the region of each task. */
void workers_print(const struct work *work, const struct region *regions);
void cancellations_print(const struct work *work, const struct region *regions);

/* These print the same as the keys `workers` and `cancellations` of a JSON line. For the first,
 * `regions` may be NULL. */
void json_line_add_workers(const struct work *work, const struct region *regions);
void json_line_add_cancellations(const struct work *work, const struct region *regions);

#endif
