/* Phase 1 of the course project: one grid, checked region by region. */
#ifndef WORKLOADS_SUDOKU_CHECK_H
#define WORKLOADS_SUDOKU_CHECK_H

#include "harness/runtime/work.h"
#include "libsudoku/check.h"
#include "workloads/sudoku/tasks.h"

enum cancel_policy { CANCEL_NONE, CANCEL_BOXES, CANCEL_ALL };

/* The policies' names, ended by NULL. */
extern const char *const cancel_policy_names[];

/* What main hands each worker: one unit, or all the rows, or all the columns. */
struct region {
    enum sudoku_unit_kind kind;
    int index;       /* of its first unit, among those of its kind */
    int row, column; /* where it starts; all three count from 0 */
    int units;       /* how many it covers from there */
};

enum { SLOT_INVALID = 0, SLOT_VALID = 1, SLOT_UNCHECKED = 2, SLOT_EMPTY = 3 };
enum { UNIT_UNCHECKED = -1 };

/* Written by the one worker that checks the unit, or by main if none did. */
struct unit_result {
    int found;  /* findings, or UNIT_UNCHECKED */
    int worker; /* who found them */
};

struct check_options {
    enum cancel_policy cancel;
    bool partial;
    int64_t grain_steps; /* for each unit */
};

struct check {
    struct work work;
    struct check_options options;
    struct sudoku_shape shape;
    const struct sudoku_grid *grid;
    struct region *regions; /* one for each task */
    uint16_t *unit_cells;   /* from sudoku_list_units */
    uint8_t *box_of_cell;   /* sudoku_box_of for each cell, which saves three divisions */
    int first_box;          /* the task of box 0; the other boxes follow it */

    bool locked;               /* the course's rules: a worker writes its slot under `lock` */
    uint8_t *slots;            /* the result array; task i writes slot i and no other */
    struct unit_result *units; /* and, with room for N for each unit: */
    struct sudoku_finding *findings;
    uint16_t *finding_cells;
    pthread_mutex_t lock;

    bool valid, complete; /* the verdict, and whether every unit was checked */
};

struct check *check_new(struct team *team, struct sudoku_shape shape,
                        const struct check_options *options);
void check_free(struct check *check);

/* The results last until the next run, and refer to `grid`. */
int check_run(struct check *check, const struct sudoku_grid *grid);

static inline const struct sudoku_finding *check_findings(const struct check *check, int unit)
{
    return check->findings + unit * check->shape.size;
}

static inline const uint16_t *check_finding_cells(const struct check *check, int unit,
                                                  const struct sudoku_finding *finding)
{
    return check->finding_cells + unit * check->shape.size + finding->first;
}

/* Sets `conflicting` for the cells of all findings and clears it elsewhere. Returns how many. */
int check_mark_conflicts(const struct check *check, bool *conflicting);

/* The region that covers `units` units from `unit`. */
struct region region_of(struct sudoku_shape shape, int unit, int units);

#endif
