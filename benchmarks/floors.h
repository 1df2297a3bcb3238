/* Sets the harness beside the barest code that does the same job, in paired rounds. A ratio near 1
 * shows that ./bench measures the threading, and not its own overhead. Run it with `make floors`.
 */
#ifndef BENCHMARKS_FLOORS_H
#define BENCHMARKS_FLOORS_H

#include <stdbool.h>

#include "harness/base/table.h"

/* Times the harness's side and the floor in turn, each doing `runs` runs a call, and adds a row. */
void add_comparison(struct table *table, const char *name, void (*harness)(void *),
                    void (*floor)(void *), void *context, int runs);

/* Ends the program unless it holds. */
void require(bool condition);

void add_check_floors(struct table *table);
void add_tally_floors(struct table *table);

/* `path` is that of examples/loop.c, built. */
void add_loop_floor(struct table *table, const char *path);

#endif
