/* The cheap method: a bound from the units that lack each digit.
 *
 * A clue is live while its square is open and may still take it. A row keeps at most one clue of a
 * digit, so the digit keeps no more live clues than there are rows that hold one; likewise for
 * columns and boxes. The least of the three counts, summed over the digits, bounds the clues still
 * to be kept.
 *
 * When the bound just meets the goal, every digit must reach its count. If rows give that count,
 * each row that holds live clues of the digit must keep one of them: the digit can go nowhere else
 * in the row, and a clue that is alone there stays. This decides most of a lightly damaged grid at
 * once, and in a puzzle whose clues agree it places them all.
 *
 * With one clue to spare, only one digit may fall short. A square can then not both drop a clue
 * that is alone and take another digit from where it is reserved. */
#include <string.h>

#include "planner.h"

struct clue_counts {
    struct occurrences live[MOST_UNITS];
    uint64_t binding[KINDS]; /* the digits whose least count comes from this kind of unit */
    int most_kept;
};

static void count_live_clues(const struct board *board, struct clue_counts *counts)
{
    int n = board->shape.size;
    memset(counts->live, 0, (size_t)(KINDS * n) * sizeof *counts->live);
    for (int i = 0; i < board->open_count; i++) {
        const struct square *square = board->open[i];
        uint64_t live = square->clue & square->options;
        add_occurrences(&counts->live[square->unit[0]], live);
        add_occurrences(&counts->live[square->unit[1]], live);
        add_occurrences(&counts->live[square->unit[2]], live);
    }

    /* Counts the units that need a digit and have no clue for it, as there are few of them. */
    uint8_t lacking[KINDS][SUDOKU_MAX_SEARCH_SIZE] = {{0}};
    for (int kind = 0, unit = 0; kind < KINDS; kind++) {
        counts->binding[kind] = 0;
        for (; unit < (kind + 1) * n; unit++) {
            uint64_t lacks = board->all_digits & ~(counts->live[unit].once | board->placed[unit]);
            for (; lacks; lacks &= lacks - 1)
                lacking[kind][lowest_digit(lacks)]++;
        }
    }
    counts->most_kept = board->kept + board->open_count;
    for (int digit = 0; digit < n; digit++) {
        int most = 0;
        for (int kind = 0; kind < KINDS; kind++)
            most = lacking[kind][digit] > most ? lacking[kind][digit] : most;
        for (int kind = 0; kind < KINDS; kind++)
            counts->binding[kind] |= lacking[kind][digit] == most ? digit_set(digit) : 0;
        counts->most_kept -= most;
    }
}

int sudoku_nearest_counting_bound(const struct board *board)
{
    struct clue_counts counts;
    count_live_clues(board, &counts);
    return counts.most_kept;
}

static enum pruning prune(struct planner *planner, int goal)
{
    struct board *board = &planner->board;
    int n = board->shape.size;
    struct clue_counts counts;
    planner->steps += 16 * (uint64_t)(board->open_count + 4 * n);
    count_live_clues(board, &counts);
    int spare = counts.most_kept - goal;
    if (spare < 0 || spare > 1)
        return spare < 0 ? INFEASIBLE : UNDECIDED;

    uint64_t reserved[MOST_UNITS], alone[MOST_UNITS];
    for (int kind = 0, unit = 0; kind < KINDS; kind++) {
        for (; unit < (kind + 1) * n; unit++) {
            reserved[unit] = counts.live[unit].once & counts.binding[kind];
            alone[unit] = reserved[unit] & ~counts.live[unit].twice;
        }
    }
    bool narrowed = false;
    for (int i = 0; i < board->open_count; i++) {
        struct square *square = board->open[i];
        uint64_t live = square->clue & square->options;
        uint64_t unreserved = live | ~digits_around(square, reserved);
        if (live & digits_around(square, alone))
            narrowed |= board_narrow(board, square, spare ? unreserved : live);
        else if (!spare)
            narrowed |= board_narrow(board, square, unreserved);
    }
    return narrowed ? NARROWED : UNDECIDED;
}

/* The live clue that is likeliest to be wrong: the most repeated, or else the one whose units have
 * had the most conflicts over its digit. NULL if there is none. */
static struct square *find_suspect(const struct planner *planner, const struct clue_counts *counts)
{
    const struct board *board = &planner->board;
    struct square *suspect = NULL;
    uint64_t highest = 0;
    for (int i = 0; i < board->open_count; i++) {
        struct square *square = board->open[i];
        if (!(square->clue & square->options))
            continue;
        uint64_t suspicion = 1;
        for (int kind = 0; kind < KINDS; kind++) {
            int unit = square->unit[kind],
                need = need_of_unit(board, unit, lowest_digit(square->clue));
            suspicion +=
                counts->live[unit].twice & square->clue ? UINT32_MAX : planner->conflicts[need];
        }
        if (suspicion > highest) {
            highest = suspicion;
            suspect = square;
        }
    }
    return suspect;
}

/* The conflicts of the four needs that an option meets, weighted more where a need has few `ways`
 * left to be met. */
static inline uint64_t urgency(const struct planner *planner, const uint8_t *ways,
                               const struct square *square, int digit)
{
    enum { PLENTY = 5 };
    uint64_t sum = 0;
    for (int kind = 0; kind < NEEDS_PER_CELL; kind++) {
        int need = kind < KINDS ? need_of_unit(&planner->board, square->unit[kind], digit)
                                : need_of_square(&planner->board, square);
        int scarcity = ways[need] < PLENTY ? PLENTY - ways[need] : 0;
        sum += (1 + (uint64_t)planner->conflicts[need]) << 2 * scarcity;
    }
    return sum;
}

/* The most urgent option. Chance breaks ties, so that each turn takes another path. */
static struct branch find_most_urgent(struct planner *planner)
{
    const struct board *board = &planner->board;
    uint8_t ways[(MOST_UNITS + SUDOKU_MAX_SEARCH_SIZE) * SUDOKU_MAX_SEARCH_SIZE];
    memset(ways, 0, NEEDS_PER_CELL * (size_t)board->cells);
    for (int i = 0; i < board->open_count; i++) {
        const struct square *square = board->open[i];
        for (uint64_t rest = square->options; rest; rest &= rest - 1) {
            ways[need_of_square(board, square)]++;
            for (int kind = 0; kind < KINDS; kind++)
                ways[need_of_unit(board, square->unit[kind], lowest_digit(rest))]++;
        }
        planner->steps += 32 * (uint64_t)ways[need_of_square(board, square)];
    }
    struct branch best = {0};
    uint64_t highest = 0;
    for (int i = 0; i < board->open_count; i++) {
        struct square *square = board->open[i];
        for (uint64_t rest = square->options; rest; rest &= rest - 1) {
            uint64_t score = urgency(planner, ways, square, lowest_digit(rest));
            if (score > highest || (score == highest && sudoku_random_below(&planner->random, 2))) {
                highest = score;
                best = (struct branch){.square = square, .digits = digit_set(lowest_digit(rest))};
            }
        }
    }
    return best;
}

/* While the bound is above the goal it deduces little, so the search first drops doubtful clues. */
static struct branch choose(struct planner *planner, int goal)
{
    struct clue_counts counts;
    planner->steps += 20 * (uint64_t)(planner->board.open_count + 4 * planner->board.shape.size);
    count_live_clues(&planner->board, &counts);
    struct square *suspect = counts.most_kept > goal ? find_suspect(planner, &counts) : NULL;
    if (!suspect)
        return find_most_urgent(planner);
    return (struct branch){.square = suspect, .digits = ~suspect->clue};
}

const struct method sudoku_nearest_by_counting = {.prune = prune, .choose = choose};
