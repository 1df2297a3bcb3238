#include "libsudoku/solve/activity.h"

#include <stdlib.h>

static const double DECAY = 0.98; /* The weight that a bump keeps after one more conflict. */
static const double RESCALE_ABOVE = 1e100;

static void put_in_heap(struct sudoku_activity *activity, int variable, int place)
{
    activity->heap[place] = variable;
    activity->place[variable] = place;
}

static void sift_up(struct sudoku_activity *activity, int variable, int place)
{
    for (; place > 0; place = (place - 1) / 2) {
        int parent = activity->heap[(place - 1) / 2];
        if (activity->score[parent] >= activity->score[variable])
            break;
        put_in_heap(activity, parent, place);
    }
    put_in_heap(activity, variable, place);
}

static void sift_down_from_top(struct sudoku_activity *activity, int variable)
{
    const double *score = activity->score;
    const int *heap = activity->heap;
    int place = 0;
    for (int child = 1; child < activity->heap_size; place = child, child = 2 * place + 1) {
        child += child + 1 < activity->heap_size && score[heap[child + 1]] > score[heap[child]];
        if (score[heap[child]] <= score[variable])
            break;
        put_in_heap(activity, heap[child], place);
    }
    put_in_heap(activity, variable, place);
}

bool sudoku_activity_make(struct sudoku_activity *activity, const struct sudoku_formula *formula,
                          unsigned order)
{
    int variable_count = formula->variable_count;
    size_t count = (size_t)variable_count;
    *activity = (struct sudoku_activity){
        .variable_count = variable_count,
        .score = calloc(count, sizeof *activity->score),
        .bump = 1,
        .heap = calloc(count, sizeof *activity->heap),
        .place = calloc(count, sizeof *activity->place),
        .heap_size = variable_count,
    };
    if (!activity->score || !activity->heap || !activity->place)
        return false;
    /* All first scores are below one bump, so that the first conflict outweighs them. */
    for (int variable = 0; variable < variable_count; variable++) {
        int rank = sudoku_formula_rank(formula, variable, order);
        activity->score[variable] = 1.0 / (2 + rank);
        put_in_heap(activity, variable, rank);
    }
    return true;
}

void sudoku_activity_free(struct sudoku_activity *activity)
{
    free(activity->score);
    free(activity->heap);
    free(activity->place);
}

void sudoku_activity_bump(struct sudoku_activity *activity, int variable)
{
    activity->score[variable] += activity->bump;
    if (activity->place[variable] > 0)
        sift_up(activity, variable, activity->place[variable]);
}

void sudoku_activity_age(struct sudoku_activity *activity)
{
    activity->bump /= DECAY;
    if (activity->bump < RESCALE_ABOVE)
        return;
    for (int variable = 0; variable < activity->variable_count; variable++)
        activity->score[variable] /= RESCALE_ABOVE;
    activity->bump /= RESCALE_ABOVE;
}

int sudoku_activity_take(struct sudoku_activity *activity)
{
    int top = activity->heap[0];
    sift_down_from_top(activity, activity->heap[--activity->heap_size]);
    activity->place[top] = -1;
    return top;
}

void sudoku_activity_insert(struct sudoku_activity *activity, int variable)
{
    if (activity->place[variable] < 0)
        sift_up(activity, variable, activity->heap_size++);
}
