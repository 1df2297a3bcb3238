/* The second step of a repair: workers carry a plan out on one shared grid. */
#ifndef WORKLOADS_SUDOKU_APPLY_H
#define WORKLOADS_SUDOKU_APPLY_H

#include <semaphore.h>

#include "workloads/sudoku/check.h"

/* A cell that must change. */
struct entry {
    int cell, target;
    int64_t was;
    int tasks[3];      /* those of its row, column and box; NOBODY where there is none */
    int64_t holds;     /* this and the rest are guarded by the grid's lock */
    int holds_from;    /* the entry whose old value it holds, or NOBODY after a set */
    int owner;         /* the worker that settled it, or NOBODY */
    int moves;         /* that changed it */
    int refusals;      /* workers that came to it once it was owned */
    int value_went_to; /* the last entry that its old value was swapped into, or NOBODY */
};

enum move_kind { MOVE_SWAP, MOVE_SET };

struct move {
    enum move_kind kind;
    int entry, worker;
    int partner, signalled; /* of a swap: the other entry, and the task that was told */
};

/* A task: one row, column or box that holds a wrong cell. */
struct repair_task {
    int unsettled; /* its wrong cells that are left; guarded by the grid's lock */
    sem_t signals; /* posted by a worker that swapped with one of its cells */
    bool done;     /* written by its own worker */
};

struct apply {
    struct work work;
    struct sudoku_shape shape;
    bool cancels;
    int permits;

    sem_t free_permits;
    atomic_int active, peak_active; /* workers that hold a permit */
    pthread_mutex_t lock;           /* held for every read and write of `grid` and the log */
    struct sudoku_grid grid;
    struct entry *entries; /* in reading order */
    struct move *moves; /* the log; each move settles a cell, so there are no more than entries */
    int entry_count, move_count;
    struct repair_task *tasks; /* one for each task, as is `regions` */
    struct region *regions;
};

struct apply *apply_new(struct team *team, struct sudoku_shape shape, int permits, bool cancels);
void apply_free(struct apply *apply);

/* Turns a copy of `input` into `target`, and leaves it in `grid`. */
int apply_run(struct apply *apply, const struct sudoku_grid *input, const uint8_t *target);

/* The entry in which the old value of `entry` ended, or NOBODY if it was overwritten. */
int apply_resting_place(const struct apply *apply, int entry);

#endif
