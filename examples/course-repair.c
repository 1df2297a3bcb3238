/* Phase 2 of the course project. It repairs a 9x9 Sudoku grid in three steps:
 *
 * 1. Main finds the nearest valid grid, the target. A cell that differs from it is wrong.
 * 2. A thread for each row and each column with a wrong cell moves the right digits into place.
 * 3. Main checks the result against the rules of Sudoku.
 *
 *     cc -pthread -o course-repair examples/course-repair.c
 *     ./gen --invalid 3 | ./course-repair
 *
 * The grid is 81 numbers, in the file that is named, or else on standard input. The exit status is
 * 0 if the result is valid, 1 if the grid is beyond this repair, and 2 for any other failure. */
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 9, BOX_SIZE = 3, CELLS = SIZE * SIZE, MAX_THREADS = 2 * SIZE };
enum { PERMITS = 2 };     /* How many threads may be at work at once. */
enum { MAX_CHANGES = 8 }; /* The time to find a target grows exponentially with this limit. */

/* A unit is nine cells that must hold each digit once. Units and cells are numbered from 0, left
 * to right and top to bottom; only the report counts from 1. */
enum unit { ROW, COLUMN, BOX };

/* What main hands to the thread of one row or column. */
struct worker {
    struct shared *shared;
    int index;                   /* The thread's number. */
    int cells[SIZE], cell_count; /* The cells of its line that were wrong at the start. */
    /* The mutex guards the rest. */
    pthread_t id;
    bool signal_from[MAX_THREADS]; /* Who has swapped one of its cells since it last looked. */
    bool finished;
    const struct worker *cancelled_by;
};

/* What all threads share. */
struct shared {
    int target[CELLS]; /* It is only read once there are threads, so it needs no lock. */
    sem_t permits;
    pthread_mutex_t mutex; /* It guards everything below, and keeps printed lines in order. */
    int grid[CELLS];
    const struct worker *owners[CELLS]; /* The worker that put each wrong cell right, if any has. */
    /* An entry is a value of the original grid, and is known by the cell in which it started. */
    int entries[CELLS]; /* The entry that each cell holds now. */
    int moves[CELLS];   /* How often each entry has been swapped or replaced. */
    struct worker workers[MAX_THREADS];
    int worker_count;
};

/* Step 1: the target. Putting in the first digit that fits can loop for ever, so main plans. */

/* Returns the i-th cell of a row, a column or a box. */
static int cell_of(enum unit unit, int number, int i)
{
    if (unit == ROW)
        return number * SIZE + i;
    if (unit == COLUMN)
        return i * SIZE + number;
    int top = number / BOX_SIZE * BOX_SIZE, left = number % BOX_SIZE * BOX_SIZE;
    return (top + i / BOX_SIZE) * SIZE + left + i % BOX_SIZE;
}

/* Checks a grid, and returns a number of cells that must change at the least: 0 if it is valid.
 * Otherwise one of the two `suspects` must change. They are two cells of a unit that hold the same
 * digit, or twice a cell whose value is out of range. */
static int check(const int grid[CELLS], int suspects[2])
{
    int most = 0;
    for (enum unit unit = ROW; unit <= BOX; unit++) {
        int faults = 0; /* Units of one kind share no cell, so each fault needs its own change. */
        for (int number = 0; number < SIZE; number++) {
            int holder[SIZE + 1]; /* The cell in which each digit was seen, or -1. */
            memset(holder, -1, sizeof holder);
            for (int i = 0; i < SIZE; i++) {
                int cell = cell_of(unit, number, i), value = grid[cell];
                bool is_digit = value >= 1 && value <= SIZE;
                if (is_digit && holder[value] < 0) {
                    holder[value] = cell;
                    continue;
                }
                faults++;
                suspects[0] = cell;
                suspects[1] = is_digit ? holder[value] : cell;
            }
        }
        most = faults > most ? faults : most;
    }
    return most;
}

/* Makes `target` valid by changing at most `budget` more cells, or leaves it as it was and returns
 * false. One of the suspects must change, so trying every digit in each misses no repair. */
static bool find_target(const int original[CELLS], int target[CELLS], int budget)
{
    int suspects[2], needed = check(target, suspects);
    if (needed == 0 || needed > budget)
        return needed == 0;
    for (int i = 0; i < (suspects[0] == suspects[1] ? 1 : 2); i++) {
        int cell = suspects[i];
        if (target[cell] != original[cell])
            continue; /* An earlier call chose this cell's digit. */
        for (target[cell] = 1; target[cell] <= SIZE; target[cell]++)
            if (target[cell] != original[cell] && find_target(original, target, budget - 1))
                return true;
        target[cell] = original[cell];
    }
    return false;
}

/* Step 2: the threads. Each move puts a cell right, and a cell that is right never changes again.
 * So when every thread has been through its cells, the grid equals the target. The functions from
 * here to visit_cell are called with the mutex held. */

/* POSIX does not say what type a pthread_t is, but on Linux it is an unsigned long. */
static void print_thread(const struct worker *worker)
{
    printf("thread %d (ID %lu)", worker->index, (unsigned long)worker->id);
}

/* Says whether a cell consents to give up a digit: it must hold that digit, and be wrong. The mover
 * tests this itself, because waiting for an answer would deadlock when the other has no permit. */
static bool consents(const struct shared *shared, int cell, int digit)
{
    return shared->grid[cell] == digit && shared->grid[cell] != shared->target[cell];
}

/* Writes a value in a cell. The worker that puts a cell right becomes its owner. */
static void put(const struct worker *worker, int cell, int value)
{
    struct shared *shared = worker->shared;
    shared->grid[cell] = value;
    shared->moves[shared->entries[cell]]++;
    if (value == shared->target[cell])
        shared->owners[cell] = worker;
}

/* Tells the other workers of a cell that it has been swapped. They read that on their next turn. */
static void signal_workers_of(const struct worker *sender, int cell)
{
    for (int w = 0; w < sender->shared->worker_count; w++) {
        struct worker *other = &sender->shared->workers[w];
        for (int i = 0; i < other->cell_count; i++) {
            if (other != sender && other->cells[i] == cell) {
                other->signal_from[sender->index] = true;
                printf(", signals thread %d", other->index);
            }
        }
    }
}

/* Puts a wrong cell right, by a swap if some cell consents to one, and else by setting it. */
static void move(const struct worker *worker, int cell)
{
    struct shared *shared = worker->shared;
    int old = shared->grid[cell], digit = shared->target[cell], partner = 0;
    while (partner < CELLS && !consents(shared, partner, digit))
        partner++;
    print_thread(worker);
    if (partner < CELLS) {
        printf(" swaps %d at (%d,%d) with %d at (%d,%d) by consent", old, cell / SIZE + 1,
               cell % SIZE + 1, digit, partner / SIZE + 1, partner % SIZE + 1);
        int entry = shared->entries[cell];
        shared->entries[cell] = shared->entries[partner];
        shared->entries[partner] = entry;
        put(worker, partner, old);
        signal_workers_of(worker, partner);
    } else {
        printf(" sets %d at (%d,%d) to %d", old, cell / SIZE + 1, cell % SIZE + 1, digit);
    }
    printf("\n");
    put(worker, cell, digit);
}

/* Cancels each other worker whose cells are all right by now. A worker that has not finished cannot
 * end without the mutex unless it is cancelled, so main has not joined it, and its ID is safe. */
static void cancel_needless_workers(const struct worker *worker)
{
    struct shared *shared = worker->shared;
    for (int w = 0; w < shared->worker_count; w++) {
        struct worker *other = &shared->workers[w];
        bool needless = other != worker && !other->finished && !other->cancelled_by;
        for (int i = 0; i < other->cell_count; i++)
            needless = needless && shared->owners[other->cells[i]];
        if (needless) {
            other->cancelled_by = worker;
            pthread_cancel(other->id);
        }
    }
}

/* Takes one turn: reads the signals that have come, and repairs the cell unless it has an owner. */
static void visit_cell(struct worker *worker, int cell)
{
    for (int w = 0; w < worker->shared->worker_count; w++) {
        if (worker->signal_from[w]) {
            worker->signal_from[w] = false;
            print_thread(worker);
            printf(" has a signal from thread %d\n", w);
        }
    }
    const struct worker *owner = worker->shared->owners[cell];
    if (!owner) {
        move(worker, cell);
        cancel_needless_workers(worker);
    } else if (owner != worker) {
        print_thread(worker);
        printf(" is refused (%d,%d), which thread %d owns\n", cell / SIZE + 1, cell % SIZE + 1,
               owner->index);
    }
}

/* Ends the calling thread if it has been cancelled. Everywhere else cancellation is disabled,
 * because printf may act on it too, and the thread would then end with the mutex locked. */
static void cancellation_point(void)
{
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    pthread_testcancel();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
}

static void repair_line(struct worker *worker)
{
    for (int i = 0; i < worker->cell_count; i++) {
        cancellation_point();
        pthread_mutex_lock(&worker->shared->mutex);
        visit_cell(worker, worker->cells[i]);
        worker->finished = i == worker->cell_count - 1;
        pthread_mutex_unlock(&worker->shared->mutex);
    }
    cancellation_point(); /* It may have been cancelled while it waited for its last turn. */
}

static void return_permit(void *permits)
{
    sem_post(permits);
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    sem_wait(&worker->shared->permits);
    /* The handler runs at the pop or, if the thread is cancelled, as it ends. No permit is lost. */
    pthread_cleanup_push(return_permit, &worker->shared->permits);
    repair_line(worker);
    pthread_cleanup_pop(1);
    return NULL;
}

static _Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "course-repair: %s: %s\n", what, why);
    exit(2);
}

/* Makes a thread for a row or a column, if it has a wrong cell. Call it with the mutex held. */
static void start_worker(struct shared *shared, const pthread_attr_t *attributes, enum unit unit,
                         int number)
{
    struct worker *worker = &shared->workers[shared->worker_count];
    *worker = (struct worker){.shared = shared, .index = shared->worker_count};
    for (int i = 0; i < SIZE; i++) {
        int cell = cell_of(unit, number, i);
        if (shared->grid[cell] != shared->target[cell])
            worker->cells[worker->cell_count++] = cell;
    }
    if (worker->cell_count == 0)
        return;
    int error = pthread_create(&worker->id, attributes, run_worker, worker);
    if (error)
        give_up("cannot make a thread", strerror(error));
    shared->worker_count++;
    print_thread(worker);
    printf(" is given %s %d\n", unit == ROW ? "row" : "column", number + 1);
}

/* Runs the threads, and reports each cancellation that a join confirms. */
static void repair(struct shared *shared, const pthread_attr_t *attributes)
{
    if (sem_init(&shared->permits, 0, PERMITS) != 0)
        give_up("cannot make a semaphore", strerror(errno));
    /* Main holds the mutex until every thread exists, so that none cancels one that does not. */
    pthread_mutex_lock(&shared->mutex);
    for (enum unit unit = ROW; unit <= COLUMN; unit++)
        for (int number = 0; number < SIZE; number++)
            start_worker(shared, attributes, unit, number);
    pthread_mutex_unlock(&shared->mutex);

    void *returned[MAX_THREADS] = {NULL};
    for (int w = 0; w < shared->worker_count; w++)
        pthread_join(shared->workers[w].id, &returned[w]);
    sem_destroy(&shared->permits);
    for (int w = 0; w < shared->worker_count; w++) {
        if (returned[w] == PTHREAD_CANCELED) {
            print_thread(&shared->workers[w]);
            printf(" was cancelled by ");
            print_thread(shared->workers[w].cancelled_by);
            printf("\n");
        }
    }
}

/* Prints one invalid entry: where it went, and the threads of its row and its column. */
static void report_entry(const struct shared *shared, int entry, int value)
{
    int place = 0;
    while (shared->entries[place] != entry)
        place++;
    printf("Entry %d: old place (%d,%d), new place (%d,%d), moves %d, now %d; threads made for it:",
           value, entry / SIZE + 1, entry % SIZE + 1, place / SIZE + 1, place % SIZE + 1,
           shared->moves[entry], shared->grid[place]);
    for (int w = 0; w < shared->worker_count; w++)
        for (int i = 0; i < shared->workers[w].cell_count; i++)
            if (shared->workers[w].cells[i] == entry)
                printf(" %d", w);
    printf("; owner of the old place: %d\n", shared->owners[entry]->index);
}

/* Prints the invalid entries, and every thread. All have been joined, so this needs no lock. */
static void report(const struct shared *shared, const int original[CELLS])
{
    int total = 0;
    for (int cell = 0; cell < CELLS; cell++)
        total += original[cell] != shared->target[cell];
    printf("Total invalid entries: %d\n", total);
    for (int cell = 0; cell < CELLS; cell++)
        if (original[cell] != shared->target[cell])
            report_entry(shared, cell, original[cell]);
    printf("Threads made: %d\n", shared->worker_count);
    for (int w = 0; w < shared->worker_count; w++) {
        printf("  ");
        print_thread(&shared->workers[w]);
        printf("\n");
    }
}

static void read_grid(const char *path, int grid[CELLS])
{
    FILE *file = path ? fopen(path, "r") : stdin;
    if (!file)
        give_up(path, "cannot open it");
    for (int cell = 0; cell < CELLS; cell++)
        if (fscanf(file, "%9d", &grid[cell]) != 1)
            give_up(path ? path : "standard input", "expected 81 numbers");
    fclose(file);
}

static void print_grid(const char *heading, const int grid[CELLS])
{
    puts(heading);
    for (int cell = 0; cell < CELLS; cell++)
        printf("%d%c", grid[cell], cell % SIZE == SIZE - 1 ? '\n' : ' ');
}

int main(int argc, char **argv)
{
    static struct shared shared = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_JOINABLE);

    int original[CELLS];
    read_grid(argc > 1 ? argv[1] : NULL, original);
    print_grid("Original grid:", original);
    int suspects[2];
    printf("First check: the grid is %s.\n", check(original, suspects) == 0 ? "valid" : "invalid");
    memcpy(shared.grid, original, sizeof original);
    memcpy(shared.target, original, sizeof original);
    for (int cell = 0; cell < CELLS; cell++)
        shared.entries[cell] = cell;

    /* The budget grows by one at a time, so the first target that is found is a nearest one. */
    for (int budget = 0; !find_target(original, shared.target, budget); budget++) {
        if (budget == MAX_CHANGES) {
            printf("The grid is beyond this repair: more than %d cells must change.\n", budget);
            return 1;
        }
    }

    repair(&shared, &attributes);
    pthread_attr_destroy(&attributes);
    report(&shared, original);

    /* Step 3: the second check looks only at the grid, and so trusts neither of the other steps. */
    bool valid = check(shared.grid, suspects) == 0;
    printf("Second check: the grid is %s.\n", valid ? "valid" : "invalid");
    print_grid("Result:", shared.grid);
    return valid ? 0 : 2;
}
