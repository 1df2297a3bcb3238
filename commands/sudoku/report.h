/* The workers and cancellations of an observed run, as text and as JSON. */
#ifndef COMMANDS_SUDOKU_REPORT_H
#define COMMANDS_SUDOKU_REPORT_H

#include <jansson.h>

#include "harness/base/text.h"
#include "workloads/sudoku/check.h"

/* A run, and the region of each of its tasks. */
struct crew_view {
    const struct work *work;
    const struct region *regions;
};

struct phrase region_phrase(const struct region *region);         /* "box 3", "all rows" */
struct phrase cell_phrase(struct sudoku_shape shape, int cell);   /* "(2,7)" */
struct phrase worker_phrase(const struct work *work, int worker); /* "worker 2 (thread 4711)" */

/* A sentence for one finding, such as "Row 1 repeats 6, in columns 1 and 2". */
void finding_print(FILE *out, struct sudoku_shape shape, int unit,
                   const struct sudoku_finding *finding, const uint16_t *cells);

/* Whether `worker` had `task`: it ran it, or was made for it. */
bool worker_was_given(const struct work *work, int worker, int task);

void workers_print(FILE *out, struct crew_view view);
void cancellations_print(FILE *out, struct crew_view view);

/* `regions` may be NULL for these. */
json_t *json_of_workers(struct crew_view view);
json_t *json_of_cancellations(struct crew_view view);

#endif
