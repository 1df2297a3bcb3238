/* The planner's strong search method, which uses a Lagrangian bound.
 *
 * Give any price to each digit that a unit still needs. A candidate's profit is the worth of the
 * clue that it keeps, if any, less the prices of its digit in its three units. Every completion
 * places each needed digit exactly once, so the worth that it keeps is the sum of all prices plus
 * the profits of its candidates. That is at most the sum of all prices plus each cell's best
 * profit. A candidate can be dropped if it is further below its cell's best than the bound is above
 * the goal.
 *
 * This holds for any prices, and is worked out in integers, so how they are found affects only the
 * speed. They come from the linear relaxation, in which a cell takes shares of several digits. It
 * is solved roughly, by the method of multipliers: a sweep of coordinate ascent over the shares,
 * then a step of the prices. The bound uses the penalised prices, since those are what the last
 * sweep optimised the shares for. */
#include <stdlib.h>

#include "planner.h"

enum {
    CLUE_WORTH = 2 * FULL_SHARE,
    PRICE_LIMIT = 1 << 26, /* This keeps the sum of four prices, with penalties, within 32 bits. */
    /* The shares have converged when a sweep moves them less than this in total. */
    CONVERGED = FULL_SHARE / 16,
    SWEEPS_PER_BOUND = 8,
    BOUNDS_AT_ROOT = 16,
    GRIDS_PER_ROUNDING = 8,
    FULL_BIAS = 256, /* At this bias, a share gains as much as one constraint penalises it. */
};

bool sudoku_nearest_relax_open(struct planner *planner)
{
    const struct board *board = &planner->board;
    size_t n = (size_t)board->shape.size, prices = CONSTRAINTS_PER_CELL * n * n;
    int32_t *share = calloc(n * n * n + 2 * prices, sizeof *share);
    if (!share)
        return false;
    planner->relaxation = (struct relaxation){share, share + n * n * n, share + n * n * n + prices};

    /* A clue is trusted less for each unit in which it is repeated. */
    struct occurrences clues[MAX_UNITS] = {{0}};
    const struct cell *end = board->cells + board->cell_count;
    for (const struct cell *cell = board->cells; cell < end; cell++)
        for (int kind = 0; kind < UNIT_KINDS; kind++)
            add_occurrences(&clues[cell->unit[kind]], cell->clue);
    for (const struct cell *cell = board->cells; cell < end; cell++, share += n) {
        int32_t trust = FULL_SHARE;
        for (int kind = 0; kind < UNIT_KINDS; kind++)
            trust /= clues[cell->unit[kind]].twice & cell->clue ? 2 : 1;
        if (cell->clue)
            share[lowest_digit(cell->clue)] = trust;
    }
    return true;
}

void sudoku_nearest_relax_close(struct planner *planner)
{
    free(planner->relaxation.share);
}

/* The entries of the relaxation that concern one cell. All the pointers but `own` are indexed by
 * digit. */
struct cell_entries {
    int32_t *share, *row, *column, *box, *own;
    uint64_t clue;
};

static inline struct cell_entries entries_of(const struct planner *planner, const struct cell *cell)
{
    int n = planner->board.shape.size;
    int32_t *penalised = planner->relaxation.penalised;
    return (struct cell_entries){
        .share = planner->relaxation.share + cell->index * n,
        .row = penalised + cell->unit[SUDOKU_ROW] * n,
        .column = penalised + cell->unit[SUDOKU_COLUMN] * n,
        .box = penalised + cell->unit[SUDOKU_BOX] * n,
        .own = penalised + constraint_of_cell(&planner->board, cell),
        .clue = cell->clue,
    };
}

static inline int32_t profit(const struct cell_entries *entries, int digit)
{
    int32_t worth = entries->clue >> digit & 1 ? CLUE_WORTH : 0;
    return worth - entries->row[digit] - entries->column[digit] - entries->box[digit];
}

static inline void add_penalty(const struct cell_entries *entries, int digit, int32_t amount)
{
    entries->row[digit] += amount;
    entries->column[digit] += amount;
    entries->box[digit] += amount;
    *entries->own += amount;
}

/* Computes the penalties afresh, which is needed whenever the candidates have changed. A constraint
 * that is already met gets none, so that its price stays as it is until the search backtracks. */
static void compute_penalties(struct planner *planner)
{
    const struct board *board = &planner->board;
    const struct relaxation *relaxation = &planner->relaxation;
    int n = board->shape.size;
    for (int i = 0; i < CONSTRAINTS_PER_CELL * board->cell_count; i++)
        relaxation->penalised[i] = relaxation->price[i];
    for (int unit = 0; unit < UNIT_KINDS * n; unit++)
        for (uint64_t rest = board->all_digits & ~board->placed[unit]; rest; rest &= rest - 1)
            relaxation->penalised[constraint_of_unit(board, unit, lowest_digit(rest))] -=
                FULL_SHARE;
    for (int i = 0; i < board->open_count; i++) {
        struct cell_entries entries = entries_of(planner, board->open[i]);
        *entries.own -= FULL_SHARE;
        for (uint64_t rest = board->open[i]->candidates; rest; rest &= rest - 1)
            add_penalty(&entries, lowest_digit(rest), entries.share[lowest_digit(rest)]);
    }
}

static inline int32_t clamp(int32_t value, int32_t least, int32_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Moves each share to its best value, given all others. With a `bias`, a candidate gains by its own
 * share, so that large shares grow at the cost of small ones. Returns the distance moved. */
static int64_t move_shares(struct planner *planner, int bias)
{
    const struct board *board = &planner->board;
    int64_t moved = 0;
    uint64_t visits = 0;
    for (int i = 0; i < board->open_count; i++) {
        const struct cell *cell = board->open[i];
        struct cell_entries entries = entries_of(planner, cell);
        for (uint64_t rest = cell->candidates; rest; rest &= rest - 1, visits++) {
            int digit = lowest_digit(rest);
            int32_t share = entries.share[digit], gain = profit(&entries, digit) - *entries.own;
            if (gain <= 0 && share == 0)
                continue;
            int32_t change = clamp((gain + share * bias / FULL_BIAS) / CONSTRAINTS_PER_CELL, -share,
                                   FULL_SHARE - share);
            entries.share[digit] += change;
            add_penalty(&entries, digit, change);
            moved += abs(change);
        }
    }
    planner->steps += 8 * visits + 24 * (uint64_t)board->cell_count;
    return moved;
}

/* Raises the price of each constraint whose shares add up to more than 1, and lowers it if they add
 * up to less. */
static void move_prices(struct planner *planner)
{
    int32_t *price = planner->relaxation.price, *penalised = planner->relaxation.penalised;
    int count = CONSTRAINTS_PER_CELL * planner->board.cell_count;
    for (int i = 0; i < count; i++) {
        int32_t excess = penalised[i] - price[i];
        price[i] = clamp(price[i] + excess / 2, -PRICE_LIMIT, PRICE_LIMIT);
        penalised[i] = price[i] + excess;
    }
}

static int32_t best_profit(const struct cell_entries *entries, uint64_t candidates)
{
    int32_t best = INT32_MIN;
    for (; candidates; candidates &= candidates - 1) {
        int32_t candidate = profit(entries, lowest_digit(candidates));
        best = candidate > best ? candidate : best;
    }
    return best;
}

/* Returns the most worth that any completion of the board can keep. */
static int64_t bound(const struct planner *planner)
{
    const struct board *board = &planner->board;
    int n = board->shape.size;
    int64_t total = (int64_t)board->kept * CLUE_WORTH;
    for (int unit = 0; unit < UNIT_KINDS * n; unit++)
        for (uint64_t rest = board->all_digits & ~board->placed[unit]; rest; rest &= rest - 1)
            total +=
                planner->relaxation.penalised[constraint_of_unit(board, unit, lowest_digit(rest))];
    for (int i = 0; i < board->open_count; i++) {
        struct cell_entries entries = entries_of(planner, board->open[i]);
        total += best_profit(&entries, board->open[i]->candidates);
    }
    return total;
}

/* Improves the shares and prices for `rounds` rounds of sweeps, or until the shares converge or the
 * bound misses the goal. Returns the worth by which the last bound exceeds the goal. */
static int64_t improve(struct planner *planner, int rounds, int goal)
{
    compute_penalties(planner);
    for (;;) {
        int64_t moved = FULL_SHARE;
        for (int sweep = 0; sweep < SWEEPS_PER_BOUND && !turn_is_over(planner); sweep++) {
            move_prices(planner);
            moved = move_shares(planner, 0);
        }
        int64_t spare = bound(planner) - (int64_t)goal * CLUE_WORTH;
        if (spare < 0 || moved < CONVERGED || --rounds == 0 || turn_is_over(planner))
            return spare;
    }
}

void sudoku_nearest_relax(struct planner *planner)
{
    int goal = planner->kept + 1;
    int64_t spare = improve(planner, BOUNDS_AT_ROOT, goal);
    int64_t upper_bound = spare < 0 ? planner->kept : goal + spare / CLUE_WORTH;
    if (upper_bound < planner->upper_bound)
        planner->upper_bound = (int)upper_bound;
    sudoku_nearest_construct(planner);
}

/* The bias towards large shares rises slowly, as in annealing, because shares that are rounded too
 * soon stay in conflict. */
void sudoku_nearest_round_shares(struct planner *planner)
{
    uint64_t start = planner->steps, length = planner->turn_end - start;
    uint64_t between_grids = length / GRIDS_PER_ROUNDING, next_grid = start + between_grids;
    compute_penalties(planner);
    for (bool converged = false; !converged && !turn_is_over(planner);) {
        int risen = (int)((planner->steps - start) * (FULL_BIAS * 3 / 4) / length);
        move_prices(planner);
        converged = move_shares(planner, FULL_BIAS / 4 + risen) < CONVERGED;
        if (converged || planner->steps >= next_grid) {
            sudoku_nearest_construct(planner);
            next_grid = planner->steps + between_grids;
        }
    }
}

static enum pruning prune(struct planner *planner, int goal)
{
    enum pruning pruning = sudoku_nearest_by_counting.prune(planner, goal);
    if (pruning != UNDECIDED || turn_is_over(planner))
        return pruning;
    int64_t spare = improve(planner, 1, goal);
    if (spare < 0)
        return INFEASIBLE;
    struct board *board = &planner->board;
    for (int i = 0; i < board->open_count; i++) {
        struct cell *cell = board->open[i];
        struct cell_entries entries = entries_of(planner, cell);
        int64_t least = best_profit(&entries, cell->candidates) - spare;
        uint64_t viable = 0;
        for (uint64_t rest = cell->candidates; rest; rest &= rest - 1)
            if (profit(&entries, lowest_digit(rest)) >= least)
                viable |= digit_set(lowest_digit(rest));
        if (board_narrow(board, cell, viable))
            pruning = NARROWED;
    }
    return pruning;
}

/* Branches on the candidate whose share is nearest to one half. */
static struct branch choose(struct planner *planner, int goal)
{
    (void)goal;
    const struct board *board = &planner->board;
    struct branch branch = {0};
    int32_t nearest = INT32_MAX;
    for (int i = 0; i < board->open_count; i++) {
        struct cell *cell = board->open[i];
        const int32_t *share = entries_of(planner, cell).share;
        for (uint64_t rest = cell->candidates; rest; rest &= rest - 1) {
            int digit = lowest_digit(rest);
            int32_t distance = abs(share[digit] - FULL_SHARE / 2);
            if (distance < nearest) {
                nearest = distance;
                branch = (struct branch){.cell = cell, .digits = digit_set(digit)};
            }
        }
    }
    return branch;
}

const struct search_method sudoku_nearest_by_prices = {.prune = prune, .choose = choose};
