/* Declarations that the parts of the repair planner share. They all count the clues that a grid
 * keeps, since the nearest grid is the one that keeps the most. nearest.c describes the method. */
#ifndef SUDOKU_NEAREST_PLANNER_H
#define SUDOKU_NEAREST_PLANNER_H

#include "board.h"
#include "libsudoku/random.h"
#include "libsudoku/stop.h"

/* A branch point of the search. The cell is first restricted to `digits`, and then to its other
 * candidates. */
struct branch {
    struct cell *cell;
    uint64_t digits;
    struct board_mark mark;
};

/* The linear relaxation, in which a cell may take fractions of several digits, called shares. Its
 * numbers are in fixed point, with FULL_SHARE as 1. Each node of the search starts from the values
 * that the last one left. */
struct relaxation {
    int32_t *share; /* share[cell * N + digit] is how much of the digit the cell takes. */
    int32_t *price; /* The price of each constraint. */
    /* Each price, plus the amount by which the constraint's shares add up to more than
     * FULL_SHARE. */
    int32_t *penalised;
};

enum { FULL_SHARE = 1 << 16 };

struct planner {
    struct board board;
    /* The path of the search. A cell is on it at most twice, so it has room for 2 N^2 branches. */
    struct branch *branches;
    /* Its arrays are allocated only if the first, short searches do not finish the plan. */
    struct relaxation relaxation;
    struct sudoku_random random;
    /* For each constraint, the number of contradictions that it was part of. */
    uint32_t *conflicts;

    uint8_t *best;   /* The best valid grid so far. There is none while `kept` is negative. */
    int kept;        /* The number of clues that `best` keeps. */
    int upper_bound; /* It is proven that no valid grid keeps more clues. */

    uint64_t steps, effort; /* The steps taken so far, and the most that are allowed. */
    uint64_t turn_end;      /* The step at which the running method must return. */
    uint64_t next_poll;
    struct sudoku_stop stop;
};

/* The result of applying a bound to the board, for a goal of keeping so many clues. */
enum pruning {
    INFEASIBLE, /* No completion of the board meets the goal. */
    NARROWED,   /* The bound removed candidates that no such completion uses. */
    UNDECIDED,
};

/* A bound and a branching rule for the search. Both hooks get a board that has open cells, and no
 * singles left to place. */
struct search_method {
    enum pruning (*prune)(struct planner *planner, int goal);
    /* It is called only after `prune` has returned UNDECIDED. */
    struct branch (*choose)(struct planner *planner, int goal);
};

extern const struct search_method sudoku_nearest_by_counting, sudoku_nearest_by_prices;

/* Returns the most clues that a completion can keep, by the bound of counting.c. */
int sudoku_nearest_counting_bound(const struct board *board);

/* Allocates the relaxation and sets its first shares. Returns false if memory runs out. */
bool sudoku_nearest_relax_open(struct planner *planner);
void sudoku_nearest_relax_close(struct planner *planner);

/* Improves the whole grid's relaxation, lowers the upper bound by it, and constructs a grid. */
void sudoku_nearest_relax(struct planner *planner);

/* Rounds the shares gradually to whole digits during the turn, and constructs grids on the way. */
void sudoku_nearest_round_shares(struct planner *planner);

/* Builds a valid grid that follows the shares, which becomes the best grid unless it is worse. It
 * takes polynomial time, and is cut short only if there is a best grid already. */
void sudoku_nearest_construct(struct planner *planner);

/* Improves the best grid by small exchanges until the turn is over. */
void sudoku_nearest_local_search(struct planner *planner);

/* Returns whether the plan is proven, the effort is spent, or the caller has asked to stop. */
static inline bool work_is_over(struct planner *planner)
{
    enum { STEPS_PER_POLL = 100000 };
    if (planner->steps >= planner->next_poll && planner->steps < planner->effort) {
        planner->next_poll = planner->steps + STEPS_PER_POLL;
        if (sudoku_stop_requested(planner->stop))
            planner->effort = 0;
    }
    return planner->kept == planner->upper_bound || planner->steps >= planner->effort;
}

static inline bool turn_is_over(struct planner *planner)
{
    return work_is_over(planner) || planner->steps >= planner->turn_end;
}

#endif
