/* The planner's cheap search method, which bounds the clues that can be kept by counting the units
 * that hold each digit.
 *
 * A clue is live while its cell is open and may still take it. A row keeps at most one clue of a
 * digit, so the digit keeps no more live clues than there are rows that hold one; likewise for
 * columns and boxes. The least of the three counts, summed over the digits, bounds the clues still
 * to be kept.
 *
 * When the bound just meets the goal, every digit must reach its count. If rows give that count,
 * each row that holds live clues of the digit must keep one of them: the digit can go nowhere else
 * in the row, and a clue that is alone there stays. This decides most of a lightly damaged grid at
 * once, and in a puzzle whose clues agree it places them all.
 *
 * With one clue to spare, only one digit may fall short. So a cell cannot both drop a clue that is
 * alone in its unit, and take another digit that is reserved for that digit's clues. */
#include <string.h>

#include "planner.h"

struct clue_counts {
    struct occurrences live[MAX_UNITS];
    /* For each kind of unit, the digits whose least count comes from that kind. */
    uint64_t binding[UNIT_KINDS];
    int most_kept;
};

static void count_live_clues(const struct board *board, struct clue_counts *counts)
{
    int n = board->shape.size;
    memset(counts->live, 0, (size_t)(UNIT_KINDS * n) * sizeof *counts->live);
    for (int i = 0; i < board->open_count; i++) {
        const struct cell *cell = board->open[i];
        uint64_t live = cell->clue & cell->candidates;
        add_occurrences(&counts->live[cell->unit[0]], live);
        add_occurrences(&counts->live[cell->unit[1]], live);
        add_occurrences(&counts->live[cell->unit[2]], live);
    }

    /* Count the units that still lack a digit and have no live clue for it. There are few of those,
     * so this is quicker than counting the units that have one. */
    uint8_t lacking[UNIT_KINDS][SUDOKU_MAX_SEARCH_SIZE] = {{0}};
    for (int kind = 0, unit = 0; kind < UNIT_KINDS; kind++) {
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
        for (int kind = 0; kind < UNIT_KINDS; kind++)
            most = lacking[kind][digit] > most ? lacking[kind][digit] : most;
        for (int kind = 0; kind < UNIT_KINDS; kind++)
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

    uint64_t reserved[MAX_UNITS], alone[MAX_UNITS];
    for (int kind = 0, unit = 0; kind < UNIT_KINDS; kind++) {
        for (; unit < (kind + 1) * n; unit++) {
            reserved[unit] = counts.live[unit].once & counts.binding[kind];
            alone[unit] = reserved[unit] & ~counts.live[unit].twice;
        }
    }
    bool narrowed = false;
    for (int i = 0; i < board->open_count; i++) {
        struct cell *cell = board->open[i];
        uint64_t live = cell->clue & cell->candidates;
        uint64_t unreserved = live | ~digits_around(cell, reserved);
        if (live & digits_around(cell, alone))
            narrowed |= board_narrow(board, cell, spare ? unreserved : live);
        else if (!spare)
            narrowed |= board_narrow(board, cell, unreserved);
    }
    return narrowed ? NARROWED : UNDECIDED;
}

/* Returns the live clue that is likeliest to be wrong: the most repeated, or else the one whose
 * units have had the most conflicts over its digit. Returns NULL if no clue is live. */
static struct cell *find_suspect(const struct planner *planner, const struct clue_counts *counts)
{
    const struct board *board = &planner->board;
    struct cell *suspect = NULL;
    uint64_t highest = 0;
    for (int i = 0; i < board->open_count; i++) {
        struct cell *cell = board->open[i];
        if (!(cell->clue & cell->candidates))
            continue;
        uint64_t suspicion = 1;
        for (int kind = 0; kind < UNIT_KINDS; kind++) {
            int unit = cell->unit[kind],
                constraint = constraint_of_unit(board, unit, lowest_digit(cell->clue));
            suspicion +=
                counts->live[unit].twice & cell->clue ? UINT32_MAX : planner->conflicts[constraint];
        }
        if (suspicion > highest) {
            highest = suspicion;
            suspect = cell;
        }
    }
    return suspect;
}

/* Scores a candidate by the past conflicts of the four constraints that it meets. A constraint
 * weighs more if it has few `ways` left to be met. */
static inline uint64_t urgency(const struct planner *planner, const uint8_t *ways,
                               const struct cell *cell, int digit)
{
    enum { PLENTY = 5 };
    uint64_t sum = 0;
    for (int kind = 0; kind < CONSTRAINTS_PER_CELL; kind++) {
        int constraint = kind < UNIT_KINDS
                             ? constraint_of_unit(&planner->board, cell->unit[kind], digit)
                             : constraint_of_cell(&planner->board, cell);
        int scarcity = ways[constraint] < PLENTY ? PLENTY - ways[constraint] : 0;
        sum += (1 + (uint64_t)planner->conflicts[constraint]) << 2 * scarcity;
    }
    return sum;
}

/* Returns a branch on the candidate with the highest urgency. Ties are broken at random, so that
 * each turn takes another path. */
static struct branch find_most_urgent(struct planner *planner)
{
    const struct board *board = &planner->board;
    uint8_t ways[(MAX_UNITS + SUDOKU_MAX_SEARCH_SIZE) * SUDOKU_MAX_SEARCH_SIZE];
    memset(ways, 0, CONSTRAINTS_PER_CELL * (size_t)board->cell_count);
    for (int i = 0; i < board->open_count; i++) {
        const struct cell *cell = board->open[i];
        for (uint64_t rest = cell->candidates; rest; rest &= rest - 1) {
            ways[constraint_of_cell(board, cell)]++;
            for (int kind = 0; kind < UNIT_KINDS; kind++)
                ways[constraint_of_unit(board, cell->unit[kind], lowest_digit(rest))]++;
        }
        planner->steps += 32 * (uint64_t)ways[constraint_of_cell(board, cell)];
    }
    struct branch best = {0};
    uint64_t highest = 0;
    for (int i = 0; i < board->open_count; i++) {
        struct cell *cell = board->open[i];
        for (uint64_t rest = cell->candidates; rest; rest &= rest - 1) {
            uint64_t score = urgency(planner, ways, cell, lowest_digit(rest));
            if (score > highest || (score == highest && sudoku_random_below(&planner->random, 2))) {
                highest = score;
                best = (struct branch){.cell = cell, .digits = digit_set(lowest_digit(rest))};
            }
        }
    }
    return best;
}

/* Chooses the next branch. While the bound is above the goal it removes few candidates, so the
 * search then starts by dropping doubtful clues. */
static struct branch choose(struct planner *planner, int goal)
{
    struct clue_counts counts;
    planner->steps += 20 * (uint64_t)(planner->board.open_count + 4 * planner->board.shape.size);
    count_live_clues(&planner->board, &counts);
    struct cell *suspect = counts.most_kept > goal ? find_suspect(planner, &counts) : NULL;
    if (!suspect)
        return find_most_urgent(planner);
    return (struct branch){.cell = suspect, .digits = ~suspect->clue};
}

const struct search_method sudoku_nearest_by_counting = {.prune = prune, .choose = choose};
