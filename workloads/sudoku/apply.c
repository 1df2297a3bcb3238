/* A run ends because every move settles at least one cell, and a settled cell never changes again.
 *
 * A run cannot deadlock, because a worker takes its locks in one order and waits for nothing else:
 * first a permit, then the grid's lock, and then, if it cancels a task, the strategy's lock. Only a
 * worker that has not started can be cancelled, and such a worker holds none of them. */
#include "workloads/sudoku/apply.h"

#include <errno.h>

static void take_permit(struct apply *apply, int worker)
{
    int64_t began = work_wait_begins(&apply->work);
    while (sem_wait(&apply->free_permits) != 0 && errno == EINTR)
        continue;
    work_wait_ends(&apply->work, worker, began);
    int active = ++apply->active, peak = apply->peak_active;
    while (active > peak && !atomic_compare_exchange_weak(&apply->peak_active, &peak, active))
        continue;
}

static void return_permit(struct apply *apply)
{
    apply->active--;
    sem_post(&apply->free_permits);
}

/* This is the criterion of consent to a swap. The worker that wants the swap tests it on behalf of
 * the other cell's worker. That cell must be wrong (as every entry is), be unsettled, and hold the
 * digit that is needed. */
static bool consents(const struct entry *other, int digit)
{
    return other->owner == NOBODY && other->holds == digit;
}

/* Returns the entry with which to swap `entry`. It prefers a swap that settles both cells. Returns
 * NOBODY if no wrong cell holds the digit that is needed. */
static int choose_partner(const struct apply *apply, const struct entry *entry)
{
    int partner = NOBODY;
    for (int i = 0; i < apply->entry_count; i++) {
        if (!consents(&apply->entries[i], entry->target))
            continue;
        if (apply->entries[i].target == entry->holds)
            return i;
        partner = partner == NOBODY ? i : partner;
    }
    return partner;
}

/* Puts a value in a wrong cell. `from` is the entry whose old value it is, or NOBODY. If the value
 * settles the cell, the worker becomes its owner, and cancels each task that now has nothing left
 * to settle. */
static void put(struct apply *apply, int index, int64_t value, int from, int worker)
{
    struct entry *entry = &apply->entries[index];
    sudoku_grid_set(&apply->grid, entry->cell, value);
    entry->holds = value;
    entry->holds_from = from;
    entry->moves++;
    if (from != NOBODY)
        apply->entries[from].value_went_to = index;
    if (value != entry->target)
        return;
    entry->owner = worker;
    for (int kind = SUDOKU_ROW; kind <= SUDOKU_BOX; kind++) {
        int task = entry->tasks[kind];
        if (task != NOBODY && --apply->tasks[task].unsettled == 0 && apply->cancels)
            /* This does nothing to a task that has started. */
            work_cancel(&apply->work, task, worker);
    }
}

/* Gives an entry its digit, by a swap if one is possible and otherwise by setting it, and logs the
 * move. The caller holds the grid's lock. */
static void settle(struct apply *apply, int index, int task, int worker)
{
    struct entry mine = apply->entries[index];
    struct move move = {.kind = MOVE_SET,
                        .entry = index,
                        .worker = worker,
                        .partner = choose_partner(apply, &mine),
                        .signalled = NOBODY};
    if (move.partner == NOBODY) {
        put(apply, index, mine.target, NOBODY, worker);
    } else {
        const struct entry *other = &apply->entries[move.partner];
        move.kind = MOVE_SWAP;
        move.signalled =
            other->tasks[other->tasks[SUDOKU_ROW] == task ? SUDOKU_COLUMN : SUDOKU_ROW];
        put(apply, index, other->holds, other->holds_from, worker);
        put(apply, move.partner, mine.holds, mine.holds_from, worker);
        sem_post(&apply->tasks[move.signalled].signals);
    }
    apply->moves[apply->move_count++] = move;
}

/* Consumes a task's signals. A signal says only that one of the task's cells has changed. The
 * worker is about to read its cells anyway, so there is nothing more to do about it. */
static void take_signals(struct repair_task *repair_task)
{
    while (sem_trywait(&repair_task->signals) == 0)
        continue;
}

/* The task function: it settles each wrong cell of one region that no other worker has settled. */
static int repair_region(struct job *job, int task, int worker)
{
    struct apply *apply = (struct apply *)job;
    struct repair_task *self = &apply->tasks[task];
    for (int i = 0; i < apply->entry_count; i++) {
        struct entry *entry = &apply->entries[i];
        if (entry->tasks[apply->regions[task].kind] != task)
            continue;
        take_permit(apply, worker);
        work_lock(&apply->work, worker, &apply->lock);
        take_signals(self);
        if (entry->owner == NOBODY)
            settle(apply, i, task, worker);
        else if (entry->owner != worker)
            entry->refusals++;
        pthread_mutex_unlock(&apply->lock);
        return_permit(apply);
    }
    self->done = true;
    return 1;
}

static void list_entries(struct apply *apply, const struct sudoku_grid *input,
                         const uint8_t *target)
{
    apply->entry_count = 0;
    for (int cell = 0; cell < sudoku_cell_count(apply->shape); cell++) {
        int64_t value = sudoku_grid_get(input, cell);
        sudoku_grid_set(&apply->grid, cell, value);
        if (value == target[cell])
            continue;
        apply->entries[apply->entry_count] = (struct entry){
            .cell = cell,
            .target = target[cell],
            .was = value,
            .tasks = {NOBODY, NOBODY, NOBODY},
            .holds = value,
            .holds_from = apply->entry_count,
            .owner = NOBODY,
            .value_went_to = NOBODY,
        };
        apply->entry_count++;
    }
}

/* Adds a task for each unit of `kind` that holds a wrong cell. `tasks` is the number of tasks so
 * far, and the new number is returned. */
static int add_tasks(struct apply *apply, enum sudoku_unit_kind kind, int tasks)
{
    int n = apply->shape.size, wrong[SUDOKU_MAX_SEARCH_SIZE] = {0};
    int task_of[SUDOKU_MAX_SEARCH_SIZE] = {0};
    for (int i = 0; i < apply->entry_count; i++) {
        int cell = apply->entries[i].cell;
        int index = kind == SUDOKU_ROW      ? cell / n
                    : kind == SUDOKU_COLUMN ? cell % n
                                            : sudoku_box_of(apply->shape, cell);
        apply->entries[i].tasks[kind] = index;
        wrong[index]++;
    }
    for (int index = 0; index < n; index++) {
        if (!wrong[index])
            continue;
        apply->regions[tasks] = region_of(apply->shape, (int)kind * n + index, 1);
        struct repair_task *repair_task = &apply->tasks[task_of[index] = tasks++];
        repair_task->unsettled = wrong[index];
        repair_task->done = false;
        take_signals(repair_task); /* Some may be left over from the last run. */
    }
    for (int i = 0; i < apply->entry_count; i++)
        apply->entries[i].tasks[kind] = task_of[apply->entries[i].tasks[kind]];
    return tasks;
}

int apply_run(struct apply *apply, const struct sudoku_grid *input, const uint8_t *target)
{
    struct work *work = &apply->work;
    list_entries(apply, input, target);
    int tasks = add_tasks(apply, SUDOKU_COLUMN, add_tasks(apply, SUDOKU_ROW, 0));
    if (work->team->strategy->cut == CUT_UNIT)
        tasks = add_tasks(apply, SUDOKU_BOX, tasks);
    apply->move_count = 0;
    apply->peak_active = 0;
    work_arrange(
        work, (struct work_rules){.tasks = tasks, .first_cancellable = apply->cancels ? 0 : tasks});
    int error = work_run(work);
    for (int task = 0; task < tasks && !error; task++)
        if (!apply->tasks[task].done && !work_never_ran(work, task))
            error = EPROTO;
    return error;
}

int apply_resting_place(const struct apply *apply, int entry)
{
    int place = apply->entries[entry].value_went_to;
    return place != NOBODY && apply->entries[place].holds_from == entry ? place : NOBODY;
}

struct apply *apply_new(struct team *team, struct sudoku_shape shape, int permits, bool cancels)
{
    size_t cells = (size_t)sudoku_cell_count(shape);
    int units = 3 * shape.size;
    struct apply *apply = work_new(team, sizeof *apply, units, repair_region);
    if (!apply)
        return NULL;
    struct work *work = &apply->work;
    apply->shape = shape;
    apply->cancels = cancels;
    apply->permits = permits;
    apply->grid = (struct sudoku_grid){.shape = shape,
                                       .cells = work_alloc(work, cells, sizeof(uint8_t)),
                                       .typed = work_alloc(work, cells, sizeof(int64_t))};
    apply->entries = work_alloc(work, cells, sizeof *apply->entries);
    apply->moves = work_alloc(work, cells, sizeof *apply->moves);
    apply->tasks = work_alloc(work, (size_t)units, sizeof *apply->tasks);
    apply->regions = work_alloc(work, (size_t)units, sizeof *apply->regions);

    bool failed = work->arena.failed || mutex_init(&apply->lock, work->arena.shared) != 0 ||
                  sem_init(&apply->free_permits, work->arena.shared, (unsigned)permits) != 0;
    for (int task = 0; task < units && !failed; task++)
        failed = sem_init(&apply->tasks[task].signals, work->arena.shared, 0) != 0;
    if (!failed)
        return apply;
    work_free(work);
    return NULL;
}

void apply_free(struct apply *apply)
{
    if (!apply)
        return;
    for (int task = 0; task < 3 * apply->shape.size; task++)
        sem_destroy(&apply->tasks[task].signals);
    sem_destroy(&apply->free_permits);
    pthread_mutex_destroy(&apply->lock);
    work_free(&apply->work);
}
