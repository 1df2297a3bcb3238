/* Carries out the plan of a repair. Workers change one shared grid, by swapping and setting cells,
 * until it equals the planned grid.
 *
 * A cell is "settled" once it holds its planned digit. The worker that settled it is its
 * "owner". */
#ifndef WORKLOADS_SUDOKU_APPLY_H
#define WORKLOADS_SUDOKU_APPLY_H

#include <semaphore.h>

#include "workloads/sudoku/check.h"

/* An entry is a cell that must change. The fields from `holds` onward are guarded by the grid's
 * lock; the others do not change during a run. */
struct entry {
    /* The cell's number, and the digit that it is to get. */
    int cell, target;
    /* The value that it had in the input. */
    int64_t was;
    int tasks[3];      /* the tasks of its row, column and box, or NOBODY where there is no task */
    int64_t holds;     /* the value that it holds now */
    int holds_from;    /* the entry whose old value it holds, or NOBODY if its value was set */
    int owner;         /* the worker that settled it, or NOBODY */
    int moves;         /* how many moves have changed it */
    int refusals;      /* how many other workers came to it after it was settled */
    int value_went_to; /* the last entry that its old value was swapped into, or NOBODY */
};

enum move_kind { MOVE_SWAP, MOVE_SET };

struct move {
    enum move_kind kind;
    int entry, worker;
    int partner, signalled; /* for a swap, the other entry and the task that got the signal */
};

/* A task repairs one row, column or box that holds a wrong cell. */
struct repair_task {
    int unsettled; /* how many of its cells are still wrong; guarded by the grid's lock */
    sem_t signals; /* posted by a worker that swapped with one of its cells */
    bool done;     /* set by the task as it ends, which reveals a task that was lost */
};

struct apply {
    struct work work;
    struct sudoku_shape shape;
    bool cancels;
    int permits;

    sem_t free_permits;
    /* How many workers hold a permit now, and the most that did at once. */
    atomic_int active, peak_active;
    pthread_mutex_t lock; /* the grid's lock, which guards `grid`, `entries` and `moves` */
    struct sudoku_grid grid;
    struct entry *entries; /* the cells that must change, in reading order */
    /* The log of moves. Each settles a cell, so they never outnumber the entries. */
    struct move *moves;
    int entry_count, move_count;
    struct repair_task *tasks; /* this array and `regions` each have an element for every task */
    struct region *regions;
};

/* At most `permits` workers act at once. If `cancels` is true, a task is cancelled when other
 * workers have settled all its cells. Returns NULL when memory runs out. apply_free accepts
 * NULL. */
struct apply *apply_new(struct team *team, struct sudoku_shape shape, int permits, bool cancels);
void apply_free(struct apply *apply);

/* Copies `input` to the struct's `grid`, and has the workers turn that into `target`. Returns 0 or
 * an errno value. */
int apply_run(struct apply *apply, const struct sudoku_grid *input, const uint8_t *target);

/* Returns the entry in which the old value of `entry` ended up, or NOBODY if it was overwritten. */
int apply_resting_place(const struct apply *apply, int entry);

#endif
