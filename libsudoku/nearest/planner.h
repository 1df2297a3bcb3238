/* What the parts of the planner share. They count the clues that a grid keeps: the nearest grid is
 * the one that keeps the most. docs/planner.md describes the method. */
#ifndef SUDOKU_NEAREST_PLANNER_H
#define SUDOKU_NEAREST_PLANNER_H

#include "board.h"
#include "libsudoku/random.h"
#include "libsudoku/stop.h"

/* A choice in the search: first the square takes one of `digits`, then none of them. */
struct branch {
    struct square *square;
    uint64_t digits;
    struct board_mark mark;
};

/* The linear relaxation, in fixed point. It is kept from node to node, as a warm start. */
struct relaxation {
    int32_t *share;     /* [cell * N + digit]: how much of the digit the cell takes, up to WHOLE */
    int32_t *price;     /* of each need */
    int32_t *penalised; /* the price, plus the amount by which the need's shares exceed WHOLE */
};

enum { WHOLE = 1 << 16 };

struct planner {
    struct board board;
    struct branch *branches;      /* a square is at most twice on the path: 2 N^2 */
    struct relaxation relaxation; /* NULL until the first, light search has failed */
    struct sudoku_random random;
    uint32_t *conflicts; /* for each need, the contradictions that it was part of */

    uint8_t *best;   /* a valid grid, once `kept` is 0 or more */
    int kept;        /* the clues that it keeps */
    int upper_bound; /* proven: no valid grid keeps more */

    uint64_t steps, effort; /* done, and allowed in all */
    uint64_t turn_end;      /* the step at which the running method must return */
    uint64_t next_poll;
    struct sudoku_stop stop;
};

/* The result of applying a bound to the board, for a goal of keeping so many clues. */
enum pruning {
    INFEASIBLE, /* no completion meets the goal */
    NARROWED,   /* it took away options that no such completion uses */
    UNDECIDED,
};

/* A way to search. Both hooks get a board with open squares and no singles left. */
struct method {
    enum pruning (*prune)(struct planner *planner, int goal);
    struct branch (*choose)(struct planner *planner, int goal); /* called after UNDECIDED */
};

extern const struct method sudoku_nearest_by_counting, sudoku_nearest_by_prices;

/* The most clues that a completion can keep, by the bound of counting.c. */
int sudoku_nearest_counting_bound(const struct board *board);

/* Gives the relaxation its memory and its first shares. False when memory runs out. */
bool sudoku_nearest_relax_open(struct planner *planner);
void sudoku_nearest_relax_close(struct planner *planner);

/* Improves the whole grid's relaxation, lowers the upper bound by it, and constructs a grid. */
void sudoku_nearest_relax(struct planner *planner);

/* Rounds the shares gradually to whole digits during the turn, and constructs grids on the way. */
void sudoku_nearest_round_shares(struct planner *planner);

enum outcome { FOUND, REFUTED, UNFINISHED };

/* Looks for a completion of the board that keeps at least `goal` clues, and makes it the best grid.
 * `goal` is above `kept`. Only after FOUND is the board left changed: it is that grid. */
enum outcome sudoku_nearest_search(struct planner *planner, const struct method *method, int goal);

/* Builds a valid grid that follows the shares, which becomes the best grid unless it is worse. It
 * takes polynomial time, and is cut short only if there is a best grid already. */
void sudoku_nearest_construct(struct planner *planner);

/* Improves the best grid by small exchanges until the turn is over. */
void sudoku_nearest_local_search(struct planner *planner);

/* Whether the plan is proven, the effort is spent, or the caller has asked to stop. */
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
