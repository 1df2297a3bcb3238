#include "workloads/sudoku/check.h"

#include <errno.h>
#include <string.h>

#include "harness/runtime/grain.h"

const char *const cancel_policy_names[] = {"none", "boxes", "all", NULL};

/* The unit that a worker starts with follows from the row and column that it was handed. */
static int first_unit(struct sudoku_shape shape, const struct region *region)
{
    int box = sudoku_box_of(shape, region->row * shape.size + region->column);
    const int index[] = {region->row, region->column, box};
    return (int)region->kind * shape.size + index[region->kind];
}

/* Returns the number of findings, or UNIT_UNCHECKED if the run ended during a long grain. */
static int check_unit(struct check *check, int unit, int worker, const atomic_bool *ended)
{
    int at = unit * check->shape.size, found = UNIT_UNCHECKED;
    if (!check->options.grain_steps || grain_burn(check->options.grain_steps, ended))
        found = sudoku_check_unit(check->grid, check->unit_cells + at, check->options.partial,
                                  check->findings + at, check->finding_cells + at);
    /* A valid unit that was valid last time leaves this cache line shared. */
    if (found || check->units[unit].found)
        check->units[unit] = (struct unit_result){found, worker};
    return found;
}

/* The criterion for cancelling: a bad cell in a row or column makes its box a suspect, so this
 * worker takes the box over from the box's own worker, unless that one has started. */
static void take_over_boxes(struct check *check, int unit, int worker)
{
    const struct sudoku_finding *findings = check_findings(check, unit);
    for (int f = 0; f < check->units[unit].found; f++) {
        const uint16_t *cells = check_finding_cells(check, unit, &findings[f]);
        for (int i = 0; i < findings[f].count; i++) {
            int box = sudoku_box_of(check->shape, cells[i]);
            if (work_cancel(&check->work, check->first_box + box, worker))
                check_unit(check, SUDOKU_BOX * check->shape.size + box, worker, NULL);
        }
    }
}

static int write_slot(struct check *check, int task, int worker, int result)
{
    if (check->locked)
        work_lock(&check->work, worker, &check->lock);
    check->slots[task] = (uint8_t)result;
    if (check->locked)
        pthread_mutex_unlock(&check->lock);
    return result;
}

/* What a worker does. Its result also goes back to main through the join. Not inlined, so that the
 * short cut below needs no stack frame. */
__attribute__((noinline)) static int check_region(struct job *job, int task, int worker)
{
    struct check *check = (struct check *)job;
    const struct region *region = &check->regions[task];
    const atomic_bool *ended = job->ended;
    int first = first_unit(check->shape, region), result = SLOT_VALID;

    for (int unit = first; unit < first + region->units; unit++) {
        int found = check_unit(check, unit, worker, ended);
        if (found == 0)
            continue;
        if (found == UNIT_UNCHECKED) {
            work_give_up(&check->work, task);
            result = result == SLOT_VALID ? SLOT_UNCHECKED : result;
            continue;
        }
        result = SLOT_INVALID;
        if (check->options.cancel == CANCEL_BOXES && region->kind != SUDOKU_BOX)
            take_over_boxes(check, unit, worker);
        if (check->options.cancel == CANCEL_ALL) {
            work_end(&check->work, worker);
            if (check->work.ended_by == worker)
                ended = NULL; /* no worker cancels itself */
        }
    }
    return write_slot(check, task, worker, result);
}

/* A short cut for strategies that take no lock, unless a grain must be polled: there a task is one
 * unit, and checking a valid one costs less than the calls above would. */
static int check_one_unit(struct job *job, int unit, int worker)
{
    struct check *check = (struct check *)job;
    if (check->units[unit].found ||
        !sudoku_unit_is_plainly_valid(check->grid, check->unit_cells + unit * check->shape.size))
        return check_region(job, unit, worker);
    if (check->options.grain_steps)
        grain_burn(check->options.grain_steps, NULL);
    return check->slots[unit] = SLOT_VALID;
}

/* A cancelled worker wrote nothing, so main fills its slot. False for a task that was lost. */
static bool fill_slot(struct check *check, int task)
{
    if (!work_never_ran(&check->work, task))
        return false;
    const struct region *region = &check->regions[task];
    struct unit_result *units = check->units + first_unit(check->shape, region);
    if (check->options.cancel == CANCEL_BOXES) {
        check->slots[task] = units->found ? SLOT_INVALID : SLOT_VALID;
    } else {
        check->slots[task] = SLOT_UNCHECKED;
        for (int i = 0; i < region->units; i++)
            units[i].found = UNIT_UNCHECKED;
    }
    return true;
}

static int decide(struct check *check)
{
    const struct work *work = &check->work;
    bool joins = work->team->strategy->cancel != NULL, valid = true, complete = true;
    for (int task = 0, tasks = work->job.tasks; task < tasks; task++) {
        int slot = check->slots[task];
        if (joins && work->job.joined[task] != (slot == SLOT_EMPTY ? JOINED_CANCELLED : slot))
            return EPROTO;
        if (slot == SLOT_VALID)
            continue;
        if (slot == SLOT_EMPTY && !fill_slot(check, task))
            return EPROTO;
        valid &= check->slots[task] == SLOT_VALID;
    }
    if (!valid && check->options.cancel == CANCEL_ALL)
        for (int unit = 0; unit < 3 * check->shape.size; unit++)
            complete &= check->units[unit].found != UNIT_UNCHECKED;
    /* Workers read this line, so leave it clean when nothing is new. */
    if (check->valid != valid || check->complete != complete) {
        check->valid = valid;
        check->complete = complete;
    }
    return 0;
}

int check_run(struct check *check, const struct sudoku_grid *grid)
{
    if (check->grid != grid)
        check->grid = grid;
    memset(check->slots, SLOT_EMPTY, (size_t)check->work.job.tasks);
    int error = work_run(&check->work);
    if (error)
        return error;
    if (!check->locked)
        return decide(check);
    pthread_mutex_lock(&check->lock);
    error = decide(check);
    pthread_mutex_unlock(&check->lock);
    return error;
}

struct region region_of(struct sudoku_shape shape, int unit, int units)
{
    int corner = sudoku_unit_cell(shape, unit, 0), n = shape.size;
    return (struct region){(enum sudoku_unit_kind)(unit / n), unit % n, corner / n, corner % n,
                           units};
}

static void cut_into_regions(struct check *check)
{
    int n = check->shape.size, tasks = 0;
    int lines_per_task = check->work.team->strategy->cut == CUT_COURSE ? n : 1;
    for (int unit = 0; unit < SUDOKU_BOX * n; unit += lines_per_task)
        check->regions[tasks++] = region_of(check->shape, unit, lines_per_task);
    check->first_box = tasks;
    for (int box = 0; box < n; box++)
        check->regions[tasks++] = region_of(check->shape, SUDOKU_BOX * n + box, 1);

    struct work_rules rules = {.tasks = tasks, .first_cancellable = tasks};
    if (check->options.cancel == CANCEL_BOXES)
        rules.first_cancellable = rules.first_wave = check->first_box;
    if (check->options.cancel == CANCEL_ALL)
        rules = (struct work_rules){.tasks = tasks, .may_end = true};
    work_arrange(&check->work, rules);
}

struct check *check_new(struct team *team, struct sudoku_shape shape,
                        const struct check_options *options)
{
    struct arena arena = team_arena(team);
    struct check *check = arena_alloc(&arena, 1, sizeof *check);
    if (!check)
        return NULL;
    size_t units = 3 * (size_t)shape.size, places = units * (size_t)shape.size;
    check->locked = team->strategy->cut != CUT_SHARED;
    bool polls = options->grain_steps && options->cancel == CANCEL_ALL;
    work_init(&check->work, team, &arena, (int)units,
              check->locked || polls ? check_region : check_one_unit);
    check->options = *options;
    check->shape = shape;
    check->regions = arena_alloc(&arena, units, sizeof *check->regions);
    check->unit_cells = arena_alloc(&arena, places, sizeof *check->unit_cells);
    check->slots = arena_alloc(&arena, units, sizeof *check->slots);
    check->units = arena_alloc(&arena, units, sizeof *check->units);
    check->findings = arena_alloc(&arena, places, sizeof *check->findings);
    check->finding_cells = arena_alloc(&arena, places, sizeof *check->finding_cells);
    check->arena = arena;
    if (arena.failed || work_lock_init(&check->work, &check->lock) != 0) {
        arena_free(arena);
        return NULL;
    }
    sudoku_list_units(shape, check->unit_cells);
    cut_into_regions(check);
    return check;
}

void check_free(struct check *check)
{
    if (check) {
        pthread_mutex_destroy(&check->lock);
        arena_free(check->arena);
    }
}

int check_mark_conflicts(const struct check *check, bool *conflicting)
{
    int count = 0;
    memset(conflicting, 0, (size_t)sudoku_cell_count(check->shape));
    for (int unit = 0; unit < 3 * check->shape.size; unit++) {
        for (int f = 0; f < check->units[unit].found; f++) {
            const struct sudoku_finding *finding = &check_findings(check, unit)[f];
            for (int i = 0; i < finding->count; i++) {
                int cell = check_finding_cells(check, unit, finding)[i];
                count += !conflicting[cell];
                conflicting[cell] = true;
            }
        }
    }
    return count;
}
