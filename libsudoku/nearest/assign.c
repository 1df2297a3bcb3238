/* Gives one more slot a digit, and returns the steps taken. This is the Hungarian method, by
 * shortest augmenting paths. Each digit has a price, and every slot that has a digit holds one that
 * is best for it at those prices. The new slot gets its digit through the chain of exchanges that
 * loses least. The prices then rise, so that every slot again holds a best digit. */
#include "assign.h"

#include "board.h"

enum { NONE = -1 };

static uint64_t add_slot(struct assignment *problem, int64_t *price, int new_slot)
{
    /* For each digit, the loss of the best chain that ends by taking it. */
    int64_t loss[SUDOKU_MAX_SEARCH_SIZE];
    /* For each digit, the one that is given up for it in that chain. */
    int before[SUDOKU_MAX_SEARCH_SIZE];
    for (int digit = 0; digit < SUDOKU_MAX_SEARCH_SIZE; digit++)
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

uint64_t sudoku_nearest_assign(struct assignment *problem)
{
    int64_t price[SUDOKU_MAX_SEARCH_SIZE] = {0};
    uint64_t steps = 0;
    for (int digit = 0; digit < problem->size; digit++)
        problem->slot_of[digit] = NONE;
    for (int slot = 0; slot < problem->size; slot++)
        steps += add_slot(problem, price, slot);
    return steps;
}
