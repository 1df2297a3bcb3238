/* Builds a valid grid band by band, with no search, from 2N assignment problems.
 *
 * First each box of the band assigns its digits to its columns, none to a column that has it in an
 * earlier band. Then each row takes, from every column, one of the digits assigned to it. Neither
 * step can get stuck. In the first, all digits have equally many columns left, and all columns
 * equally many digits; in the second, the same is true of what has been assigned and not yet taken.
 * So each problem is a regular bipartite graph, and such a graph always has a perfect matching. */
#include <string.h>

#include "planner.h"

enum { MAX_SIZE = SUDOKU_MAX_SEARCH_SIZE };

/* An assignment problem: `size` slots must each get a different digit. */
struct assignment {
    int size;
    uint64_t allowed[MAX_SIZE]; /* The set of digits that each slot may get. */
    /* gain[slot][digit] is the worth of giving that digit to that slot. */
    int32_t gain[MAX_SIZE][MAX_SIZE];
    int slot_of[MAX_SIZE]; /* The answer: the slot that gets each digit. */
};

enum { NONE = -1 };

/* Gives one more slot a digit, and returns the steps taken. This is the Hungarian method, by
 * shortest augmenting paths. Each digit has a price, and every slot that has a digit holds one that
 * is best for it at those prices. The new slot gets its digit through the chain of exchanges that
 * loses least. The prices then rise, so that every slot again holds a best digit. */
static uint64_t add_slot(struct assignment *problem, int64_t *price, int new_slot)
{
    /* For each digit, the loss of the best chain that ends by taking it. */
    int64_t loss[MAX_SIZE];
    /* For each digit, the one that is given up for it in that chain. */
    int before[MAX_SIZE];
    for (int digit = 0; digit < MAX_SIZE; digit++)
        loss[digit] = INT64_MAX;

    uint64_t reached = 0, done = 0, steps = 0;
    int last = NONE;
    for (int slot = new_slot; slot != NONE; slot = problem->slot_of[last]) {
        const int32_t *gain = problem->gain[slot];
        int64_t given_up = last == NONE ? 0 : loss[last] + gain[last] - price[last];
        for (uint64_t rest = problem->allowed[slot] & ~done; rest; rest &= rest - 1, steps += 4) {
            int digit = lowest_digit(rest);
            if (given_up - gain[digit] + price[digit] < loss[digit]) {
                loss[digit] = given_up - gain[digit] + price[digit];
                before[digit] = last;
            }
        }
        reached |= problem->allowed[slot];
        last = lowest_digit(reached & ~done);
        for (uint64_t rest = reached & ~done; rest; rest &= rest - 1, steps += 4) {
            int digit = lowest_digit(rest);
            /* Ties are common. Prefer a digit that no slot holds, since that ends the chain. */
            if (loss[digit] - (problem->slot_of[digit] == NONE) < loss[last])
                last = digit;
        }
        done |= digit_set(last);
    }

    for (; done; done &= done - 1)
        price[lowest_digit(done)] += loss[last] - loss[lowest_digit(done)];
    for (int digit = last; digit != NONE; digit = before[digit])
        problem->slot_of[digit] =
            before[digit] == NONE ? new_slot : problem->slot_of[before[digit]];
    return steps;
}

/* Gives each slot an allowed digit of its own, for the greatest total gain. The caller must ensure
 * that such an assignment exists. Returns the steps taken. */
static uint64_t solve_assignment(struct assignment *problem)
{
    int64_t price[MAX_SIZE] = {0};
    uint64_t steps = 0;
    for (int digit = 0; digit < problem->size; digit++)
        problem->slot_of[digit] = NONE;
    for (int slot = 0; slot < problem->size; slot++)
        steps += add_slot(problem, price, slot);
    return steps;
}

struct builder {
    struct planner *planner;
    struct assignment problem;
    uint64_t unused[MAX_SIZE];   /* The digits that each column still lacks. */
    uint64_t assigned[MAX_SIZE]; /* Those of them that the column takes in this band. */
    /* later[column][digit] is the sum of that digit's shares in the later bands. */
    int32_t later[MAX_SIZE][MAX_SIZE];
    int32_t here[MAX_SIZE]
                [MAX_SIZE]; /* The same sums, over this band's rows that are still to be built. */
    uint8_t grid[MAX_SIZE * MAX_SIZE];
    int kept;
};

static const int32_t *shares_at(const struct builder *builder, int row, int column)
{
    int n = builder->problem.size;
    return builder->planner->relaxation.share + (row * n + column) * n;
}

static void add_row(struct builder *builder, int32_t (*sums)[MAX_SIZE], int row, int sign)
{
    for (int column = 0; column < builder->problem.size; column++) {
        const int32_t *share = shares_at(builder, row, column);
        for (int digit = 0; digit < builder->problem.size; digit++)
            sums[column][digit] += sign * share[digit];
    }
}

/* Returns whether to give up the construction, which is allowed only if there is a best grid
 * already. Once true it stays true, so a half-built grid is never used. */
static bool is_abandoned(struct planner *planner)
{
    return planner->kept >= 0 && work_is_over(planner);
}

static void assign_box(struct builder *builder, int top, int left)
{
    struct assignment *problem = &builder->problem;
    int n = problem->size, width = builder->planner->board.shape.box_width;
    for (int slot = 0; slot < n; slot++) {
        int column = left + slot % width;
        const int32_t *share = shares_at(builder, top + slot / width, column);
        problem->allowed[slot] = builder->unused[column];
        for (int digit = 0; digit < n; digit++)
            problem->gain[slot][digit] =
                share[digit] + builder->here[column][digit] - builder->later[column][digit];
    }
    builder->planner->steps += solve_assignment(problem);
    for (int digit = 0; digit < n; digit++)
        builder->assigned[left + problem->slot_of[digit] % width] |= digit_set(digit);
}

static void build_row(struct builder *builder, int row)
{
    struct assignment *problem = &builder->problem;
    int n = problem->size;
    add_row(builder, builder->here, row, -1);
    for (int column = 0; column < n; column++) {
        const int32_t *share = shares_at(builder, row, column);
        problem->allowed[column] = builder->assigned[column];
        for (uint64_t rest = builder->assigned[column]; rest; rest &= rest - 1) {
            int digit = lowest_digit(rest);
            problem->gain[column][digit] = share[digit] - builder->here[column][digit];
        }
    }
    builder->planner->steps += solve_assignment(problem);
    for (int digit = 0; digit < n; digit++) {
        int column = problem->slot_of[digit];
        builder->grid[row * n + column] = (uint8_t)(digit + 1);
        builder->kept += builder->planner->board.cells[row * n + column].clue == digit_set(digit);
        builder->assigned[column] &= ~digit_set(digit);
        builder->unused[column] &= ~digit_set(digit);
    }
}

/* Builds the rows of a band, starting with those that have the most clues, because the last rows
 * have little freedom left. */
static void build_rows(struct builder *builder, int top)
{
    const struct board *board = &builder->planner->board;
    int n = board->shape.size, height = board->shape.box_height, clues[MAX_SIZE] = {0};
    for (int i = 0; i < height * n; i++)
        clues[i / n] += board->cells[top * n + i].clue != 0;
    for (int count = n; count >= 0; count--)
        for (int row = 0; row < height; row++)
            if (clues[row] == count && !is_abandoned(builder->planner))
                build_row(builder, top + row);
}

void sudoku_nearest_construct(struct planner *planner)
{
    const struct board *board = &planner->board;
    int n = board->shape.size, height = board->shape.box_height;
    struct builder builder = {.planner = planner, .problem.size = n};
    for (int line = 0; line < n; line++) {
        builder.unused[line] = board->all_digits;
        add_row(&builder, builder.later, line, 1);
    }
    for (int top = 0; top < n && !is_abandoned(planner); top += height) {
        for (int row = top; row < top + height; row++) {
            add_row(&builder, builder.later, row, -1);
            add_row(&builder, builder.here, row, 1);
        }
        for (int left = 0; left < n && !is_abandoned(planner); left += board->shape.box_width)
            assign_box(&builder, top, left);
        build_rows(&builder, top);
        planner->steps += 8 * (uint64_t)(height * board->cell_count);
    }
    if (!is_abandoned(planner) && builder.kept >= planner->kept) {
        planner->kept = builder.kept;
        memcpy(planner->best, builder.grid, (size_t)board->cell_count);
    }
}
