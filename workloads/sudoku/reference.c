#include "workloads/sudoku/reference.h"

#include <string.h>

static void list_unit(struct sudoku_shape shape, int unit, int *cells)
{
    int n = shape.size, index = unit % n, top = 0, left = 0, height = n, width = n;
    if (unit < n) {
        top = index;
        height = 1;
    } else if (unit < 2 * n) {
        left = index;
        width = 1;
    } else {
        height = shape.box_height;
        width = shape.box_width;
        top = index / (n / width) * height;
        left = index % (n / width) * width;
    }
    for (int row = top; row < top + height; row++)
        for (int column = left; column < left + width; column++)
            *cells++ = row * n + column;
}

bool reference_is_valid(struct sudoku_shape shape, const uint8_t *cells)
{
    int members[SUDOKU_MAX_SIZE] = {0};
    for (int unit = 0; unit < 3 * shape.size; unit++) {
        uint8_t occurrences[256] = {0};
        list_unit(shape, unit, members);
        for (int i = 0; i < shape.size; i++)
            occurrences[cells[members[i]]]++;
        for (int digit = 1; digit <= shape.size; digit++)
            if (occurrences[digit] != 1)
                return false;
    }
    return true;
}

/* Returns whether `finding` lists exactly those cells of the unit that hold its value, and gives
 * the right reason. */
static bool finding_is_true(const struct check *check, int unit, const int *members,
                            const struct sudoku_finding *finding)
{
    const uint16_t *listed = check_finding_cells(check, unit, finding);
    int count = 0, n = check->shape.size;
    for (int i = 0; i < n; i++)
        if (sudoku_grid_get(check->grid, members[i]) == finding->value &&
            (count >= finding->count || listed[count++] != members[i]))
            return false;
    if (count != finding->count || count == 0)
        return false;
    if (finding->value == 0)
        return finding->reason == SUDOKU_REASON_BLANK && !check->options.partial;
    if (finding->value < 0 || finding->value > n)
        return finding->reason == SUDOKU_REASON_RANGE;
    return finding->reason == SUDOKU_REASON_REPEAT && count > 1;
}

static int count_bad_cells(const struct check *check, const int *members)
{
    int n = check->shape.size, bad = 0;
    uint8_t occurrences[256] = {0};
    for (int i = 0; i < n; i++)
        occurrences[check->grid->cells[members[i]]]++;
    for (int i = 0; i < n; i++) {
        int value = check->grid->cells[members[i]];
        bad += value == 0 ? !check->options.partial : value > n || occurrences[value] > 1;
    }
    return bad;
}

const char *reference_judge_check(const struct check *check)
{
    int members[SUDOKU_MAX_SIZE] = {0};
    bool valid = true, complete = true, found_any = false;
    for (int unit = 0; unit < 3 * check->shape.size; unit++) {
        list_unit(check->shape, unit, members);
        int bad = count_bad_cells(check, members), found = check->units[unit].found, last = -1;
        valid &= bad == 0;
        complete &= found != UNIT_UNCHECKED;
        found_any |= found > 0;
        for (int f = 0; f < found; f++) {
            const struct sudoku_finding *finding = &check_findings(check, unit)[f];
            int first = check_finding_cells(check, unit, finding)[0];
            if (!finding_is_true(check, unit, members, finding) || first <= last)
                return "a finding is false or doubled";
            bad -= finding->count;
            last = first;
        }
        if (bad && found != UNIT_UNCHECKED)
            return "a finding is missing";
    }
    if (valid != check->valid || valid == found_any)
        return "the verdict is wrong";
    if (complete != check->complete || (!complete && check->options.cancel != CANCEL_ALL))
        return "a region was left unchecked";
    if ((valid || check->options.cancel == CANCEL_NONE) && work_count_cancellations(&check->work))
        return "a task was cancelled without cause";
    return NULL;
}

/* Returns whether the logged moves, made one by one on the input, give the repaired grid. */
static bool log_replays(const struct apply *apply, const struct sudoku_grid *input)
{
    uint8_t cells[SUDOKU_MAX_SEARCH_SIZE * SUDOKU_MAX_SEARCH_SIZE];
    size_t count = (size_t)sudoku_cell_count(input->shape);
    memcpy(cells, input->cells, count);
    for (int i = 0; i < apply->move_count; i++) {
        const struct move *move = &apply->moves[i];
        const struct entry *entry = &apply->entries[move->entry];
        if (move->kind == MOVE_SET) {
            cells[entry->cell] = (uint8_t)entry->target;
        } else {
            int other = apply->entries[move->partner].cell;
            uint8_t held = cells[entry->cell];
            cells[entry->cell] = cells[other];
            cells[other] = held;
        }
    }
    return memcmp(cells, apply->grid.cells, count) == 0;
}

const char *reference_judge_repair(const struct repair *repair, int most_changes)
{
    const struct apply *apply = repair->apply;
    int cells = sudoku_cell_count(apply->shape), changes = 0;
    for (int cell = 0; cell < cells; cell++)
        changes += repair->input->cells[cell] != apply->grid.cells[cell];
    if (!reference_is_valid(apply->shape, apply->grid.cells))
        return "the repaired grid is invalid";
    if (memcmp(apply->grid.cells, repair->target, (size_t)cells) != 0)
        return "the repaired grid is not the planned one";
    if (changes != repair->plan.changes || (repair->plan.minimal && changes > most_changes))
        return "the repair changed too many cells";
    if (!log_replays(apply, repair->input))
        return "the log of moves does not lead to the result";
    if (apply->peak_active > apply->permits || apply->active != 0)
        return "the permits were not kept to";
    return NULL;
}

const char *reference_judge_solution(struct sudoku_shape shape, const uint8_t *puzzle,
                                     const uint8_t *solution)
{
    for (int cell = 0; cell < sudoku_cell_count(shape); cell++)
        if (puzzle[cell] && puzzle[cell] != solution[cell])
            return "the solution changes a clue";
    return reference_is_valid(shape, solution) ? NULL : "the solution breaks the rules";
}
