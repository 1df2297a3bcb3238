/* The strong method: a Lagrangian bound.
 *
 * Give any price to each digit that a unit still needs. An option's profit is the worth of the clue
 * that it keeps, if any, less the prices of its digit in its three units. Every completion buys
 * each needed digit exactly once, so the worth that it keeps is the sum of all prices plus the
 * profits of its options. That is at most the sum of all prices plus each square's best profit. An
 * option can be dropped if it is further below its square's best than the bound is above the goal.
 *
 * This holds for any prices, and is worked out in integers, so how they are found affects only the
 * speed. They come from the linear relaxation, in which a square takes shares of several digits. It
 * is solved roughly, by the method of multipliers: a sweep of coordinate ascent over the shares,
 * then a step of the prices. The bound uses the charged prices, which the last sweep has seen. */
#include <stdlib.h>

#include "planner.h"

enum {
    CLUE_WORTH = 2 * WHOLE,
    PRICE_LIMIT = 1 << 26, /* keeps the sum of four prices, with penalties, within 32 bits */
    AT_REST = WHOLE / 16,  /* a sweep that moves the shares less than this, in all, is the last */
    SWEEPS_PER_BOUND = 8,
    BOUNDS_AT_ROOT = 16,
    WEAVES_PER_SHARPENING = 8,
    FULL_PULL = 256, /* the pull at which a share draws as hard as one of its needs pushes back */
};

bool sudoku_nearest_relax_open(struct planner *planner)
{
    const struct board *board = &planner->board;
    size_t n = (size_t)board->shape.size, prices = NEEDS_PER_CELL * n * n;
    int32_t *share = calloc(n * n * n + 2 * prices, sizeof *share);
    if (!share)
        return false;
    planner->relaxation = (struct relaxation){share, share + n * n * n, share + n * n * n + prices};

    /* A clue is trusted less for each unit in which it is repeated. */
    struct sightings clues[MOST_UNITS] = {{0}};
    const struct square *end = board->squares + board->cells;
    for (const struct square *square = board->squares; square < end; square++)
        for (int kind = 0; kind < KINDS; kind++)
            sight(&clues[square->unit[kind]], square->clue);
    for (const struct square *square = board->squares; square < end; square++, share += n) {
        int32_t trust = WHOLE;
        for (int kind = 0; kind < KINDS; kind++)
            trust /= clues[square->unit[kind]].twice & square->clue ? 2 : 1;
        if (square->clue)
            share[lowest_digit(square->clue)] = trust;
    }
    return true;
}

void sudoku_nearest_relax_close(struct planner *planner)
{
    free(planner->relaxation.share);
}

/* The entries of the relaxation that concern one square; all but `own` are indexed by digit. */
struct stall {
    int32_t *share, *row, *column, *box, *own;
    uint64_t clue;
};

static inline struct stall stall_of(const struct planner *planner, const struct square *square)
{
    int n = planner->board.shape.size;
    int32_t *charged = planner->relaxation.charged;
    return (struct stall){
        .share = planner->relaxation.share + square->cell * n,
        .row = charged + square->unit[SUDOKU_ROW] * n,
        .column = charged + square->unit[SUDOKU_COLUMN] * n,
        .box = charged + square->unit[SUDOKU_BOX] * n,
        .own = charged + need_of_square(&planner->board, square),
        .clue = square->clue,
    };
}

static inline int32_t profit(const struct stall *stall, int digit)
{
    int32_t worth = stall->clue >> digit & 1 ? CLUE_WORTH : 0;
    return worth - stall->row[digit] - stall->column[digit] - stall->box[digit];
}

static inline void charge(const struct stall *stall, int digit, int32_t amount)
{
    stall->row[digit] += amount;
    stall->column[digit] += amount;
    stall->box[digit] += amount;
    *stall->own += amount;
}

/* Works out the penalties afresh, since the options have changed. A need that is already met gets
 * none, so that its price stays as it is until the search comes back. */
static void charge_shares(struct planner *planner)
{
    const struct board *board = &planner->board;
    const struct relaxation *relaxation = &planner->relaxation;
    int n = board->shape.size;
    for (int i = 0; i < NEEDS_PER_CELL * board->cells; i++)
        relaxation->charged[i] = relaxation->price[i];
    for (int unit = 0; unit < KINDS * n; unit++)
        for (uint64_t rest = board->all_digits & ~board->placed[unit]; rest; rest &= rest - 1)
            relaxation->charged[need_of_unit(board, unit, lowest_digit(rest))] -= WHOLE;
    for (int i = 0; i < board->open_count; i++) {
        struct stall stall = stall_of(planner, board->open[i]);
        *stall.own -= WHOLE;
        for (uint64_t rest = board->open[i]->options; rest; rest &= rest - 1)
            charge(&stall, lowest_digit(rest), stall.share[lowest_digit(rest)]);
    }
}

static inline int32_t clamp(int32_t value, int32_t least, int32_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* Moves each share to its best value, given all others. With a `pull`, an option gains by its own
 * share, so that large shares grow at the cost of small ones. Returns the distance moved. */
static int64_t move_shares(struct planner *planner, int pull)
{
    const struct board *board = &planner->board;
    int64_t moved = 0;
    uint64_t visits = 0;
    for (int i = 0; i < board->open_count; i++) {
        const struct square *square = board->open[i];
        struct stall stall = stall_of(planner, square);
        for (uint64_t rest = square->options; rest; rest &= rest - 1, visits++) {
            int digit = lowest_digit(rest);
            int32_t share = stall.share[digit], gain = profit(&stall, digit) - *stall.own;
            if (gain <= 0 && share == 0)
                continue;
            int32_t change =
                clamp((gain + share * pull / FULL_PULL) / NEEDS_PER_CELL, -share, WHOLE - share);
            stall.share[digit] += change;
            charge(&stall, digit, change);
            moved += abs(change);
        }
    }
    planner->steps += 8 * visits + 24 * (uint64_t)board->cells;
    return moved;
}

/* Raises the price of what is taken more than once, and lowers that of what is taken less. */
static void move_prices(struct planner *planner)
{
    int32_t *price = planner->relaxation.price, *charged = planner->relaxation.charged;
    int count = NEEDS_PER_CELL * planner->board.cells;
    for (int i = 0; i < count; i++) {
        int32_t excess = charged[i] - price[i];
        price[i] = clamp(price[i] + excess / 2, -PRICE_LIMIT, PRICE_LIMIT);
        charged[i] = price[i] + excess;
    }
}

static int32_t best_profit(const struct stall *stall, uint64_t options)
{
    int32_t best = INT32_MIN;
    for (; options; options &= options - 1) {
        int32_t candidate = profit(stall, lowest_digit(options));
        best = candidate > best ? candidate : best;
    }
    return best;
}

/* The most worth that a completion can keep. */
static int64_t bound(const struct planner *planner)
{
    const struct board *board = &planner->board;
    int n = board->shape.size;
    int64_t total = (int64_t)board->kept * CLUE_WORTH;
    for (int unit = 0; unit < KINDS * n; unit++)
        for (uint64_t rest = board->all_digits & ~board->placed[unit]; rest; rest &= rest - 1)
            total += planner->relaxation.charged[need_of_unit(board, unit, lowest_digit(rest))];
    for (int i = 0; i < board->open_count; i++) {
        struct stall stall = stall_of(planner, board->open[i]);
        total += best_profit(&stall, board->open[i]->options);
    }
    return total;
}

/* Sweeps for some rounds, or until the shares rest or the bound misses the goal. Returns the worth
 * by which the last bound exceeds the goal. */
static int64_t improve(struct planner *planner, int rounds, int goal)
{
    charge_shares(planner);
    for (;;) {
        int64_t moved = WHOLE;
        for (int sweep = 0; sweep < SWEEPS_PER_BOUND && !turn_is_over(planner); sweep++) {
            move_prices(planner);
            moved = move_shares(planner, 0);
        }
        int64_t spare = bound(planner) - (int64_t)goal * CLUE_WORTH;
        if (spare < 0 || moved < AT_REST || --rounds == 0 || turn_is_over(planner))
            return spare;
    }
}

void sudoku_nearest_relax(struct planner *planner)
{
    int goal = planner->kept + 1;
    int64_t spare = improve(planner, BOUNDS_AT_ROOT, goal);
    int64_t ceiling = spare < 0 ? planner->kept : goal + spare / CLUE_WORTH;
    if (ceiling < planner->ceiling)
        planner->ceiling = (int)ceiling;
    sudoku_nearest_weave(planner);
}

/* The pull rises slowly, as in annealing: shares that harden too soon get stuck in conflicts. */
void sudoku_nearest_sharpen(struct planner *planner)
{
    uint64_t start = planner->steps, length = planner->turn_end - start;
    uint64_t between_weaves = length / WEAVES_PER_SHARPENING, next_weave = start + between_weaves;
    charge_shares(planner);
    for (bool at_rest = false; !at_rest && !turn_is_over(planner);) {
        int risen = (int)((planner->steps - start) * (FULL_PULL * 3 / 4) / length);
        move_prices(planner);
        at_rest = move_shares(planner, FULL_PULL / 4 + risen) < AT_REST;
        if (at_rest || planner->steps >= next_weave) {
            sudoku_nearest_weave(planner);
            next_weave = planner->steps + between_weaves;
        }
    }
}

static enum verdict judge(struct planner *planner, int goal)
{
    enum verdict verdict = sudoku_nearest_by_tally.judge(planner, goal);
    if (verdict != UNDECIDED || turn_is_over(planner))
        return verdict;
    int64_t spare = improve(planner, 1, goal);
    if (spare < 0)
        return HOPELESS;
    struct board *board = &planner->board;
    for (int i = 0; i < board->open_count; i++) {
        struct square *square = board->open[i];
        struct stall stall = stall_of(planner, square);
        int64_t least = best_profit(&stall, square->options) - spare;
        uint64_t affordable = 0;
        for (uint64_t rest = square->options; rest; rest &= rest - 1)
            if (profit(&stall, lowest_digit(rest)) >= least)
                affordable |= digit_set(lowest_digit(rest));
        if (board_narrow(board, square, affordable))
            verdict = NARROWED;
    }
    return verdict;
}

/* Takes the option about which the relaxation is least sure. */
static struct branch choose(struct planner *planner, int goal)
{
    (void)goal;
    const struct board *board = &planner->board;
    struct branch branch = {0};
    int32_t nearest = INT32_MAX;
    for (int i = 0; i < board->open_count; i++) {
        struct square *square = board->open[i];
        const int32_t *share = stall_of(planner, square).share;
        for (uint64_t rest = square->options; rest; rest &= rest - 1) {
            int digit = lowest_digit(rest);
            int32_t distance = abs(share[digit] - WHOLE / 2);
            if (distance < nearest) {
                nearest = distance;
                branch = (struct branch){.square = square, .digits = digit_set(digit)};
            }
        }
    }
    return branch;
}

const struct method sudoku_nearest_by_prices = {.judge = judge, .choose = choose};
