/* The cheap method: a bound from the units that lack each digit.
 *
 * A clue is live while its square is open and may still take it. A row keeps at most one clue of a
 * digit, so the digit keeps no more live clues than there are rows that hold one; likewise for
 * columns and boxes. The least of the three counts, summed over the digits, bounds the clues still
 * to be kept.
 *
 * When the bound just meets the goal, every digit must reach its count. If rows give that count,
 * each row that holds live clues of the digit must keep one of them: the digit can go nowhere else
 * in the row, and a clue that is alone there stays. This settles most of a lightly damaged grid at
 * once, and in a puzzle whose clues agree it places them all.
 *
 * With one clue to spare, only one digit may fall short. A square can then not both drop a clue
 * that is alone and take another digit from where it is reserved. */
#include <string.h>

#include "planner.h"

struct tally {
    struct sightings live[MOST_UNITS];
    uint64_t binding[KINDS]; /* the digits whose least count comes from this kind of unit */
    int most_kept;
};

static void count_live_clues(const struct board *board, struct tally *tally)
{
    int n = board->shape.size;
    memset(tally->live, 0, (size_t)(KINDS * n) * sizeof *tally->live);
    for (int i = 0; i < board->open_count; i++) {
        const struct square *square = board->open[i];
        uint64_t live = square->clue & square->options;
        sight(&tally->live[square->unit[0]], live);
        sight(&tally->live[square->unit[1]], live);
        sight(&tally->live[square->unit[2]], live);
    }

    /* Counts the units that need a digit and have no clue for it, as there are few of them. */
    uint8_t lacking[KINDS][SUDOKU_MAX_SEARCH_SIZE] = {{0}};
    for (int kind = 0, unit = 0; kind < KINDS; kind++) {
        tally->binding[kind] = 0;
        for (; unit < (kind + 1) * n; unit++) {
            uint64_t lacks = board->all_digits & ~(tally->live[unit].once | board->placed[unit]);
            for (; lacks; lacks &= lacks - 1)
                lacking[kind][lowest_digit(lacks)]++;
        }
    }
    tally->most_kept = board->kept + board->open_count;
    for (int digit = 0; digit < n; digit++) {
        int most = 0;
        for (int kind = 0; kind < KINDS; kind++)
            most = lacking[kind][digit] > most ? lacking[kind][digit] : most;
        for (int kind = 0; kind < KINDS; kind++)
            tally->binding[kind] |= lacking[kind][digit] == most ? digit_set(digit) : 0;
        tally->most_kept -= most;
    }
}

int sudoku_nearest_tally(const struct board *board)
{
    struct tally tally;
    count_live_clues(board, &tally);
    return tally.most_kept;
}

static enum verdict judge(struct planner *planner, int goal)
{
    struct board *board = &planner->board;
    int n = board->shape.size;
    struct tally tally;
    planner->steps += 16 * (uint64_t)(board->open_count + 4 * n);
    count_live_clues(board, &tally);
    int spare = tally.most_kept - goal;
    if (spare < 0 || spare > 1)
        return spare < 0 ? HOPELESS : UNDECIDED;

    uint64_t reserved[MOST_UNITS], alone[MOST_UNITS];
    for (int kind = 0, unit = 0; kind < KINDS; kind++) {
        for (; unit < (kind + 1) * n; unit++) {
            reserved[unit] = tally.live[unit].once & tally.binding[kind];
            alone[unit] = reserved[unit] & ~tally.live[unit].twice;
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
 * the most blame for its digit. NULL if there is none. */
static struct square *find_suspect(const struct planner *planner, const struct tally *tally)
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
            suspicion += tally->live[unit].twice & square->clue ? UINT32_MAX : planner->blame[need];
        }
        if (suspicion > highest) {
            highest = suspicion;
            suspect = square;
        }
    }
    return suspect;
}

/* The sum over the four needs that an option meets of their blame, which counts for more where a
 * need has few `ways` left to be met. */
static inline uint64_t urgency(const struct planner *planner, const uint8_t *ways,
                               const struct square *square, int digit)
{
    enum { PLENTY = 5 };
    uint64_t sum = 0;
    for (int kind = 0; kind < NEEDS_PER_CELL; kind++) {
        int need = kind < KINDS ? need_of_unit(&planner->board, square->unit[kind], digit)
                                : need_of_square(&planner->board, square);
        int scarcity = ways[need] < PLENTY ? PLENTY - ways[need] : 0;
        sum += (1 + (uint64_t)planner->blame[need]) << 2 * scarcity;
    }
    return sum;
}

/* The most urgent option. Chance breaks ties, so that each turn takes another path. */
static struct branch find_pivot(struct planner *planner)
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
    struct branch pivot = {0};
    uint64_t highest = 0;
    for (int i = 0; i < board->open_count; i++) {
        struct square *square = board->open[i];
        for (uint64_t rest = square->options; rest; rest &= rest - 1) {
            uint64_t score = urgency(planner, ways, square, lowest_digit(rest));
            if (score > highest || (score == highest && sudoku_random_below(&planner->random, 2))) {
                highest = score;
                pivot = (struct branch){.square = square, .digits = digit_set(lowest_digit(rest))};
            }
        }
    }
    return pivot;
}

/* While the bound leaves clues to spare it deduces little, so they are spent first. */
static struct branch choose(struct planner *planner, int goal)
{
    struct tally tally;
    planner->steps += 20 * (uint64_t)(planner->board.open_count + 4 * planner->board.shape.size);
    count_live_clues(&planner->board, &tally);
    struct square *suspect = tally.most_kept > goal ? find_suspect(planner, &tally) : NULL;
    if (!suspect)
        return find_pivot(planner);
    return (struct branch){.square = suspect, .digits = ~suspect->clue};
}

const struct method sudoku_nearest_by_tally = {.judge = judge, .choose = choose};
