/* Compares the harness with "floors". A floor is the barest code that does the same job. A ratio
 * near 1 shows that ./bench measures the threading, and not its own overhead. Run the comparisons
 * with `make floors`. */
#ifndef BENCHMARKS_FLOORS_H
#define BENCHMARKS_FLOORS_H

#include <stdbool.h>
#include <stdlib.h>

#include "support/program.h"
#include "support/table.h"

/* Times `harness` and `floor` in alternating rounds, and adds a row with their times and the median
 * ratio. Each call of either function must do `runs` runs. */
void add_comparison(struct table *table, const char *name, void (*harness)(void *),
                    void (*floor)(void *), void *context, int runs);

/* Ends the program with a message unless `condition` is true. */
static inline void require(bool condition)
{
    if (!condition)
        exit(fail(EXIT_UNFINISHED, "a run failed, or gave a wrong answer"));
}

void add_check_floors(struct table *table);
void add_tally_floors(struct table *table);

/* `path` names the plug-in that is built from examples/loop.c. */
void add_loop_floor(struct table *table, const char *path);

#endif
