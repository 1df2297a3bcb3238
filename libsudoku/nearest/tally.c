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
 * once, and in a puzzle whose clues agree it places them all. */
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
    if (tally.most_kept != goal)
        return tally.most_kept < goal ? HOPELESS : UNDECIDED;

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
        bool stays = live & digits_around(square, alone);
        narrowed |=
            board_narrow(board, square, stays ? live : live | ~digits_around(square, reserved));
    }
    return narrowed ? NARROWED : UNDECIDED;
}

static uint64_t blame_around(const struct planner *planner, const struct square *square)
{
    uint64_t blame = 1;
    for (int kind = 0; kind < KINDS; kind++)
        blame += planner->blame[square->unit[kind]];
    return blame;
}

/* The live clue that is likeliest to be wrong: repeated, or else near past contradictions. */
static struct square *find_suspect(struct planner *planner, const struct tally *tally)
{
    struct square *suspect = NULL;
    uint64_t highest = 0;
    for (int i = 0; i < planner->board.open_count; i++) {
        struct square *square = planner->board.open[i];
        if (!(square->clue & square->options))
            continue;
        uint64_t repeats = 0;
        for (int kind = 0; kind < KINDS; kind++)
            repeats += (tally->live[square->unit[kind]].twice & square->clue) != 0;
        uint64_t suspicion = (repeats << 40) + blame_around(planner, square);
        if (suspicion > highest) {
            highest = suspicion;
            suspect = square;
        }
    }
    return suspect;
}

/* The square with the fewest options for its blame. */
static struct square *find_tightest(const struct planner *planner)
{
    struct square *tightest = planner->board.open[0];
    uint64_t its_options = 1, its_blame = 0;
    for (int i = 0; i < planner->board.open_count; i++) {
        struct square *square = planner->board.open[i];
        uint64_t options = (uint64_t)__builtin_popcountll(square->options) - 1;
        uint64_t blame = blame_around(planner, square);
        if (options * its_blame < its_options * blame) {
            tightest = square;
            its_options = options;
            its_blame = blame;
        }
    }
    return tightest;
}

/* While the bound leaves clues to spare it deduces nothing, so they are spent first. */
static struct branch choose(struct planner *planner, int goal)
{
    struct tally tally;
    planner->steps += 20 * (uint64_t)(planner->board.open_count + 4 * planner->board.shape.size);
    count_live_clues(&planner->board, &tally);
    struct square *square = tally.most_kept > goal ? find_suspect(planner, &tally) : NULL;
    if (square)
        return (struct branch){.square = square, .digits = ~square->clue};

    square = find_tightest(planner);
    uint64_t digits = square->options & square->clue;
    if (!digits) {
        /* At random, so that a search which starts again takes another path. */
        digits = square->options;
        int skip = sudoku_random_below(&planner->random, __builtin_popcountll(digits));
        for (; skip > 0; skip--)
            digits &= digits - 1;
    }
    return (struct branch){.square = square, .digits = digit_set(lowest_digit(digits))};
}

const struct method sudoku_nearest_by_tally = {.judge = judge, .choose = choose};
