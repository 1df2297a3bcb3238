/* Checks one grid with a team of workers, each task taking one region. This is phase 1 of the
 * course project. */
#ifndef WORKLOADS_SUDOKU_CHECK_H
#define WORKLOADS_SUDOKU_CHECK_H

#include "harness/runtime/work.h"
#include "libsudoku/check.h"
#include "workloads/sudoku/tasks.h"

/* Which tasks a worker cancels when it finds an error: none, those of the boxes that hold a wrong
 * cell (which it then checks itself), or all that remain. */
enum cancel_policy { CANCEL_NONE, CANCEL_BOXES, CANCEL_ALL };

/* The names of the policies, in a list that ends with NULL. */
extern const char *const cancel_policy_names[];

/* A region is what the main thread hands to a task: one unit, all the rows, or all the columns. Its
 * index, row and column count from 0. */
struct region {
    enum sudoku_unit_kind kind;
    int index;       /* the index of its first unit among the units of that kind */
    int row, column; /* the cell at which it starts */
    int units;       /* how many consecutive units it covers */
};

/* The values of a slot in the result array. A slot is empty until it is written, and unchecked if
 * the run ended before its task could finish. */
enum { SLOT_INVALID = 0, SLOT_VALID = 1, SLOT_UNCHECKED = 2, SLOT_EMPTY = 3 };
enum { UNIT_UNCHECKED = -1 };

/* The result for one unit. The worker that checks the unit writes it. The main thread clears it
 * before a run, and writes it afterwards if no worker checked the unit. */
struct unit_result {
    int found;  /* the number of findings, or UNIT_UNCHECKED */
    int worker; /* the worker that found them, if there are any */
};

struct check_options {
    enum cancel_policy cancel;
    /* If this is true, a blank is not an error. */
    bool partial;
    int64_t grain_steps; /* the work that is added to each unit */
};

struct check {
    struct work work;
    struct check_options options;
    struct sudoku_shape shape;
    const struct sudoku_grid *grid;
    struct region *regions; /* the region of each task */
    uint16_t *unit_cells;   /* the cells of each unit, from sudoku_list_units */
    uint8_t *box_of_cell;   /* sudoku_box_of for each cell, which saves three divisions */
    int first_box;          /* the task of box 0; the other boxes follow it */

    bool locked;    /* whether a worker holds `lock` to write its slot, as the course requires */
    uint8_t *slots; /* the result array; task i writes slot i and no other */
    struct unit_result *units; /* the result for each unit */
    /* These two arrays have N places for each unit. Read them with check_findings and
     * check_finding_cells. */
    struct sudoku_finding *findings;
    uint16_t *finding_cells;
    pthread_mutex_t lock;

    bool valid, complete; /* the verdict, and whether every unit was checked */
};

/* Prepares checks of grids of this shape. Returns NULL when memory runs out. check_free accepts
 * NULL. */
struct check *check_new(struct team *team, struct sudoku_shape shape,
                        const struct check_options *options);
void check_free(struct check *check);

/* Checks `grid`, and returns 0 or an errno value. The results are left in `check`. They last until
 * the next run, and refer to `grid`, which must live as long. */
int check_run(struct check *check, const struct sudoku_grid *grid);

/* Returns the findings of a unit. There are `units[unit].found` of them. */
static inline const struct sudoku_finding *check_findings(const struct check *check, int unit)
{
    return check->findings + unit * check->shape.size;
}

/* Returns the cells of one of those findings. There are `finding->count` of them. */
static inline const uint16_t *check_finding_cells(const struct check *check, int unit,
                                                  const struct sudoku_finding *finding)
{
    return check->finding_cells + unit * check->shape.size + finding->first;
}

/* Returns the region that covers `units` consecutive units, starting with `unit`. */
struct region region_of(struct sudoku_shape shape, int unit, int units);

#endif
