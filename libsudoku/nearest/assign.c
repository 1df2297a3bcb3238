/* The Hungarian method, by shortest augmenting paths. Each digit has a price, and every slot that
 * has a digit holds one that is best for it at those prices. A new slot gets one along the chain of
 * exchanges that loses least, and the prices then rise so that this is true again. */
#include "assign.h"

#include "board.h"

enum { NOBODY = -1 };

static uint64_t add_slot(struct assignment *problem, int64_t *price, int new_slot)
{
    int64_t loss[SUDOKU_MAX_SEARCH_SIZE]; /* of the best chain that ends by taking each digit */
    int before[SUDOKU_MAX_SEARCH_SIZE];   /* the digit given up for it in that chain */
    for (int digit = 0; digit < SUDOKU_MAX_SEARCH_SIZE; digit++)
        loss[digit] = INT64_MAX;

    uint64_t reached = 0, done = 0, steps = 0;
    int last = NOBODY;
    for (int slot = new_slot; slot != NOBODY; slot = problem->slot_of[last]) {
        const int32_t *gain = problem->gain[slot];
        int64_t given_up = last == NOBODY ? 0 : loss[last] + gain[last] - price[last];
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
            /* Ties are common, and a free digit ends the chain. */
            if (loss[digit] - (problem->slot_of[digit] == NOBODY) < loss[last])
                last = digit;
        }
        done |= digit_set(last);
    }

    for (; done; done &= done - 1)
        price[lowest_digit(done)] += loss[last] - loss[lowest_digit(done)];
    for (int digit = last; digit != NOBODY; digit = before[digit])
        problem->slot_of[digit] =
            before[digit] == NOBODY ? new_slot : problem->slot_of[before[digit]];
    return steps;
}

uint64_t sudoku_nearest_assign(struct assignment *problem)
{
    int64_t price[SUDOKU_MAX_SEARCH_SIZE] = {0};
    uint64_t steps = 0;
    for (int digit = 0; digit < problem->size; digit++)
        problem->slot_of[digit] = NOBODY;
    for (int slot = 0; slot < problem->size; slot++)
        steps += add_slot(problem, price, slot);
    return steps;
}
