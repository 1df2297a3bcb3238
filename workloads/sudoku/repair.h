/* Repairs a grid in four steps: it checks the grid, plans the fewest changes that make it valid,
 * has the workers apply them, and checks the result. This is phase 2 of the course project. */
#ifndef WORKLOADS_SUDOKU_REPAIR_H
#define WORKLOADS_SUDOKU_REPAIR_H

#include "libsudoku/nearest.h"
#include "workloads/sudoku/apply.h"

enum { DEFAULT_PERMITS = 2, DEFAULT_REPAIR_SECONDS = 10 };

struct repair_options {
    struct check_options check;
    /* How many workers may apply changes at once. */
    int permits;
    double timeout; /* the seconds that planning may take; 0 for no limit */
};

struct repair {
    struct check *check; /* after a run that changed the grid, this holds the second check */
    struct apply *apply; /* its `grid` is the repaired grid */
    double timeout;
    const struct sudoku_grid *input;
    struct sudoku_plan plan;
    int64_t plan_ns, apply_ns;
    /* The cells of the valid grid that the plan chose. */
    uint8_t target[];
};

/* Prepares repairs of grids of this shape, which must be small enough to search. Returns NULL when
 * memory runs out. repair_free accepts NULL. */
struct repair *repair_new(struct team *team, struct sudoku_shape shape,
                          const struct repair_options *options);
void repair_free(struct repair *repair);

/* Repairs a copy of `input`, and returns 0 or an errno value. The results are left in `repair`.
 * They last until the next run, and refer to `input`, which must live as long. */
int repair_run(struct repair *repair, const struct sudoku_grid *input);

/* The second step alone, which any thread may take: it fills `target` and `plan` for a grid whose
 * verdict is `valid`. Returns 0 or an errno value. */
int repair_plan(struct sudoku_shape shape, const uint8_t *cells, bool valid, double timeout,
                uint8_t *target, struct sudoku_plan *plan);

#endif
