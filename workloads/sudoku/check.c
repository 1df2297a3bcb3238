#include "workloads/sudoku/check.h"

#include <errno.h>
#include <string.h>

#include "harness/runtime/grain.h"
#include "libsudoku/check/findings.h"
#include "strategies/registry.h"

const char *const cancel_policy_names[] = {"none", "boxes", "all", NULL};

/* Returns the first unit of a region, which follows from the row and column where it starts. */
static int first_unit(const struct check *check, const struct region *region)
{
    int n = check->shape.size;
    const int index[] = {[SUDOKU_ROW] = region->row,
                         [SUDOKU_COLUMN] = region->column,
                         [SUDOKU_BOX] = check->box_of_cell[region->row * n + region->column]};
    return (int)region->kind * n + index[region->kind];
}

/* Does the work that --grain adds to a unit. Returns false if `ended` cut that work short. */
static bool burn_grain(const struct check *check, const atomic_bool *ended)
{
    return !check->options.grain_steps || grain_burn(check->options.grain_steps, ended);
}

/* Returns true only for a valid unit. `size` is the grid's; a caller that passes a constant gets
 * only the code for that size. */
static inline bool passes_quick_test(const struct check *check, int unit, int size)
{
    const uint16_t *cells = check->unit_cells + unit * size;
    return size == 9 ? sudoku_unit_of_nine_is_valid(check->grid->cells + cells[0], unit)
                     : sudoku_unit_is_plainly_valid(check->grid, cells);
}

/* Stores the findings of a unit that failed the quick test, and returns how many there are. */
static inline int store_findings(struct check *check, int unit, int worker)
{
    int at = unit * check->shape.size;
    int found = sudoku_list_findings(check->grid, check->unit_cells + at, check->options.partial,
                                     check->findings + at, check->finding_cells + at);
    if (found) /* A valid unit writes nothing, so the workers can go on sharing this cache line. */
        check->units[unit] = (struct unit_result){.found = found, .worker = worker};
    return found;
}

/* Checks a unit, and returns the number of its findings. */
static inline int check_unit(struct check *check, int unit, int worker)
{
    return passes_quick_test(check, unit, check->shape.size) ? 0
                                                             : store_findings(check, unit, worker);
}

/* Cancels the boxes that a wrong row or column makes suspect. A wrong cell in a row or column makes
 * the box that holds it suspect. The worker that found the cell therefore cancels the box's own
 * worker, unless that one has started, and checks the box itself.
 *
 * The one worker of `seq` would check the box either way. So it just records the cancellation, and
 * checks the box when its turn comes, as plain sequential code would. */
static inline void take_over_boxes(struct check *check, int line, int found, int worker)
{
    const struct sudoku_finding *last = &check_findings(check, line)[found - 1];
    const uint16_t *cell = check->finding_cells + line * check->shape.size;
    for (const uint16_t *end = cell + last->first + last->count; cell < end; cell++) {
        int box = check->box_of_cell[*cell], task = check->first_box + box;
        if (check->work.only_records) {
            work_record_cancellation(&check->work, task, worker);
        } else if (work_is_pending(&check->work, task) && work_cancel(&check->work, task, worker)) {
            burn_grain(check, NULL);
            check_unit(check, SUDOKU_BOX * check->shape.size + box, worker);
        }
    }
}

/* Cancels the tasks that the policy allows to be cancelled, now that `unit` has `found` findings.
 */
static inline void cancel_others(struct check *check, int unit, int found, int worker)
{
    if (check->options.cancel == CANCEL_BOXES && unit < SUDOKU_BOX * check->shape.size)
        take_over_boxes(check, unit, found, worker);
    else if (check->options.cancel == CANCEL_ALL)
        work_end(&check->work, worker);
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

/* The task function: it checks one region, and writes the result to the task's slot. It also
 * returns the result, so that the main thread can collect it through the join. */
static int check_region(struct job *job, int task, int worker)
{
    struct check *check = (struct check *)job;
    const struct region *region = &check->regions[task];
    const atomic_bool *ended = job->ended;
    int first = first_unit(check, region), result = SLOT_VALID;

    for (int unit = first; unit < first + region->units; unit++) {
        if (!burn_grain(check, ended)) {
            check->units[unit].found = UNIT_UNCHECKED;
            work_give_up(&check->work, task);
            result = result == SLOT_VALID ? SLOT_UNCHECKED : result;
            continue;
        }
        int found = check_unit(check, unit, worker);
        if (!found)
            continue;
        result = SLOT_INVALID;
        cancel_others(check, unit, found, worker);
        if (ended && check->work.ended_by == worker)
            ended = NULL; /* The worker that ended the run finishes its own region. */
    }
    return write_slot(check, task, worker, result);
}

/* Finishes check_one_unit for a unit that failed the quick test. It is not inlined, so that a valid
 * unit does not pay for its stack frame. */
__attribute__((noinline)) static int check_suspect_unit(struct check *check, int unit, int worker)
{
    int found = store_findings(check, unit, worker);
    if (found)
        cancel_others(check, unit, found, worker);
    return check->slots[unit] = found ? SLOT_INVALID : SLOT_VALID;
}

/* Does what check_region does, for a task that is one unit, takes no lock and has no grain. Such a
 * task is so short that the general loop would take longer than the check. */
static int check_one_unit(struct job *job, int unit, int worker)
{
    struct check *check = (struct check *)job;
    if (!passes_quick_test(check, unit, check->shape.size))
        return check_suspect_unit(check, unit, worker);
    return check->slots[unit] = SLOT_VALID;
}

/* Does the same for the usual size, which is a constant here. */
static int check_one_unit_of_nine(struct job *job, int unit, int worker)
{
    struct check *check = (struct check *)job;
    if (!passes_quick_test(check, unit, 9))
        return check_suspect_unit(check, unit, worker);
    return check->slots[unit] = SLOT_VALID;
}

/* Does the same after a grain that nothing can cut short. */
static int check_one_unit_with_grain(struct job *job, int unit, int worker)
{
    burn_grain((struct check *)job, NULL);
    return check_one_unit(job, unit, worker);
}

/* Returns whether each join gave the result that is in the task's slot. */
static bool joins_match_slots(const struct check *check)
{
    const struct job *job = &check->work.job;
    for (int task = 0; task < job->tasks; task++) {
        int slot = check->slots[task];
        if (job->joined[task] != (slot == SLOT_EMPTY ? JOINED_CANCELLED : slot))
            return false;
    }
    return true;
}

/* Fills the slot of each box whose task was cancelled, from what the worker that took it over
 * found. Which boxes those are cannot be predicted, so the loop chooses by arithmetic and not by a
 * branch. */
static void fill_slots_of_boxes(struct check *check)
{
    int n = check->shape.size;
    uint8_t *slots = check->slots + check->first_box;
    const atomic_uchar *states = check->work.states + check->first_box;
    const struct unit_result *boxes = check->units + SUDOKU_BOX * n;
    for (int box = 0; box < n; box++) {
        int cancelled = states[box] == TASK_CANCELLED;
        int taken_over = boxes[box].found ? SLOT_INVALID : SLOT_VALID;
        slots[box] = (uint8_t)(slots[box] + cancelled * (taken_over - slots[box]));
    }
}

/* Marks the regions of the tasks that were cancelled as unchecked. Returns whether every unit was
 * checked nonetheless. */
static bool mark_unchecked_regions(struct check *check)
{
    bool complete = true;
    for (int task = 0; task < check->work.job.tasks; task++) {
        const struct region *region = &check->regions[task];
        struct unit_result *units = check->units + first_unit(check, region);
        bool cancelled = work_never_ran(&check->work, task);
        if (cancelled)
            check->slots[task] = SLOT_UNCHECKED;
        for (int i = 0; i < region->units; i++) {
            if (cancelled)
                units[i].found = UNIT_UNCHECKED;
            complete &= units[i].found != UNIT_UNCHECKED;
        }
    }
    return complete;
}

/* Reaches the verdict from the result array. A task that was cancelled wrote nothing, so the main
 * thread fills its slot first. Returns EPROTO if the strategy lost a task or a result. */
static int decide(struct check *check)
{
    size_t tasks = (size_t)check->work.job.tasks;
    const uint8_t *slots = check->slots;
    if (check->work.team->strategy->cancel && !joins_match_slots(check))
        return EPROTO;
    /* All slots are valid if the first is, and each equals the next. */
    bool valid = slots[0] == SLOT_VALID && memcmp(slots, slots + 1, tasks - 1) == 0;
    bool complete = true;
    if (!valid && check->options.cancel == CANCEL_BOXES)
        fill_slots_of_boxes(check);
    if (!valid && check->options.cancel == CANCEL_ALL)
        complete = mark_unchecked_regions(check);
    if (!valid && memchr(slots, SLOT_EMPTY, tasks))
        return EPROTO;
    /* Workers read this cache line, and a needless write would take it away from them. */
    if (check->valid != valid || check->complete != complete) {
        check->valid = valid;
        check->complete = complete;
    }
    return 0;
}

int check_run(struct check *check, const struct sudoku_grid *grid)
{
    /* As in `decide`, a needless write would take a cache line away from the workers. */
    if (check->grid != grid)
        check->grid = grid;
    memset(check->slots, SLOT_EMPTY, (size_t)check->work.job.tasks);
    if (!check->valid) /* After a valid grid, there are no findings to clear. */
        memset(check->units, 0, 3 * (size_t)check->shape.size * sizeof *check->units);
    int error = work_run(&check->work);
    if (!error) {
        if (check->locked)
            pthread_mutex_lock(&check->lock);
        error = decide(check);
        if (check->locked)
            pthread_mutex_unlock(&check->lock);
    }
    if (error)
        check->valid = false;
    return error;
}

struct region region_of(struct sudoku_shape shape, int unit, int units)
{
    int corner = sudoku_unit_cell(shape, unit, 0), n = shape.size;
    return (struct region){.kind = (enum sudoku_unit_kind)(unit / n),
                           .index = unit % n,
                           .row = corner / n,
                           .column = corner % n,
                           .units = units};
}

/* Gives each task its region. Under the course's cut, one task takes all the rows and one takes all
 * the columns. Otherwise each unit is a task. */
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
    const struct team *team = check->work.team;
    /* A serial plug-in does not qualify, since it may pass over a cancelled task by itself. */
    rules.only_records = check->options.cancel == CANCEL_BOXES && !team->observed &&
                         team->strategy->run == seq_entry.strategy.run;
    work_arrange(&check->work, rules);
}

static task_function *choose_task_function(int size, bool locked,
                                           const struct check_options *options)
{
    if (locked || (options->grain_steps && options->cancel == CANCEL_ALL))
        return check_region;
    if (options->grain_steps)
        return check_one_unit_with_grain;
    return size == 9 ? check_one_unit_of_nine : check_one_unit;
}

struct check *check_new(struct team *team, struct sudoku_shape shape,
                        const struct check_options *options)
{
    size_t units = 3 * (size_t)shape.size, cells = (size_t)sudoku_cell_count(shape);
    bool locked = team->strategy->cut != CUT_SHARED;
    struct check *check = work_new(team, sizeof *check, (int)units,
                                   choose_task_function(shape.size, locked, options));
    if (!check)
        return NULL;
    struct work *work = &check->work;
    check->locked = locked;
    check->options = *options;
    check->shape = shape;
    check->regions = work_alloc(work, units, sizeof *check->regions);
    check->unit_cells = work_alloc(work, 3 * cells, sizeof *check->unit_cells);
    check->box_of_cell = work_alloc(work, cells, sizeof *check->box_of_cell);
    check->slots = work_alloc(work, units, sizeof *check->slots);
    check->units = work_alloc(work, units, sizeof *check->units);
    check->findings = work_alloc(work, 3 * cells, sizeof *check->findings);
    check->finding_cells = work_alloc(work, 3 * cells, sizeof *check->finding_cells);
    if (work->arena.failed || mutex_init(&check->lock, work->arena.shared) != 0) {
        work_free(work);
        return NULL;
    }
    sudoku_list_units(shape, check->unit_cells);
    for (int cell = 0; cell < (int)cells; cell++)
        check->box_of_cell[cell] = (uint8_t)sudoku_box_of(shape, cell);
    cut_into_regions(check);
    return check;
}

void check_free(struct check *check)
{
    if (check) {
        pthread_mutex_destroy(&check->lock);
        work_free(&check->work);
    }
}
