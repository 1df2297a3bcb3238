/* Phase 1 of the course project. It checks a 9x9 Sudoku grid with 11 threads: thread 0 takes the
 * rows, thread 1 takes the columns, and threads 2 to 10 take one box each. A thread that finds a
 * bad cell in a row or a column cancels the thread of that cell's box, and checks the box itself.
 * So the report is complete, whoever is cancelled.
 *
 *     cc -pthread -o course examples/course.c
 *     ./gen --invalid 1 | ./course
 *
 * The grid is 81 numbers, in the file that is named, or else on standard input. The exit status is
 * 0 for a valid grid, 1 for an invalid one, and 2 if it could not be checked. */
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 9, BOX_SIZE = 3, CELLS = SIZE * SIZE };
enum { FIRST_BOX_THREAD = 2, THREADS = FIRST_BOX_THREAD + SIZE };
enum { MAX_CHANGES = 8 }; /* The time to count wrong entries grows exponentially with this. */

/* A unit is nine cells that must hold each digit once. Units and cells are numbered from 0, left
 * to right and top to bottom; only the report counts from 1. */
enum unit { ROW, COLUMN, BOX };
enum result { INVALID = 0, VALID = 1, UNWRITTEN };

/* An invalid unit, and the cells that make it so. */
struct finding {
    enum unit unit;
    int number;
    int cells[SIZE], cell_count;
};

/* What all threads share. */
struct shared {
    int grid[CELLS];       /* It is only read once there are threads, so it needs no lock. */
    pthread_mutex_t mutex; /* It guards everything below. */
    pthread_t ids[THREADS];
    enum result results[THREADS];      /* Thread i writes slot i, and no other. */
    const struct worker *takers[SIZE]; /* The worker that took over each box, if any did. */
    int lines_pending;                 /* How many of threads 0 and 1 are still at work. */
    pthread_cond_t lines_done;         /* It is broadcast when that number falls. */
};

/* What main hands to one thread. Each has its own: a single struct that main changed for the next
 * thread would change under a thread that starts late. */
struct worker {
    struct shared *shared;
    int index;       /* The thread's number, which is also its slot in the arrays. */
    enum unit unit;  /* The kind of unit that it checks. */
    int row, column; /* Where it starts. */
    /* The thread writes the rest, and main reads it only after the join. */
    enum result result;
    struct finding findings[2 * SIZE]; /* There is room for nine lines and nine boxes. */
    int finding_count;
};

static bool is_digit(int value)
{
    return value >= 1 && value <= SIZE;
}

static int box_of(int row, int column)
{
    return row / BOX_SIZE * BOX_SIZE + column / BOX_SIZE;
}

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

/* Checks one unit. If it is invalid, stores a finding with every cell that is out of range or
 * repeated, and returns that finding. Returns NULL if the unit is valid. */
static const struct finding *check_unit(struct worker *worker, enum unit unit, int number)
{
    const int *grid = worker->shared->grid;
    int times_seen[SIZE + 1] = {0};
    for (int i = 0; i < SIZE; i++) {
        int value = grid[cell_of(unit, number, i)];
        if (is_digit(value)) /* The range comes first, because the value is used as an index. */
            times_seen[value]++;
    }
    struct finding finding = {.unit = unit, .number = number};
    for (int i = 0; i < SIZE; i++) {
        int cell = cell_of(unit, number, i);
        if (!is_digit(grid[cell]) || times_seen[grid[cell]] > 1)
            finding.cells[finding.cell_count++] = cell;
    }
    if (finding.cell_count == 0)
        return NULL;
    worker->findings[worker->finding_count] = finding;
    return &worker->findings[worker->finding_count++];
}

/* Cancels the thread of a box and checks the box in its place, unless that has been done already.
 * The box's thread is still in wait_for_lines, so it has not ended and its ID is safe to use. */
static void take_over_box(struct worker *worker, int box)
{
    struct shared *shared = worker->shared;
    pthread_mutex_lock(&shared->mutex);
    bool first = shared->takers[box] == NULL;
    if (first) {
        shared->takers[box] = worker;
        pthread_cancel(shared->ids[FIRST_BOX_THREAD + box]);
    }
    pthread_mutex_unlock(&shared->mutex);
    if (first)
        check_unit(worker, BOX, box);
}

/* Holds a box's thread back until the rows and the columns are checked. A box takes far less time
 * to check than a thread takes to make, so otherwise there would be nobody left to cancel. */
static void wait_for_lines(struct shared *shared)
{
    /* A thread that is cancelled in pthread_cond_wait ends with the mutex locked. So cancellation
     * is put off until the thread holds nothing. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    pthread_mutex_lock(&shared->mutex);
    while (shared->lines_pending > 0)
        pthread_cond_wait(&shared->lines_done, &shared->mutex);
    pthread_mutex_unlock(&shared->mutex);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
    pthread_testcancel(); /* A thread that was cancelled ends here. */
}

static void *run_worker(void *argument)
{
    struct worker *worker = argument;
    struct shared *shared = worker->shared;
    if (worker->unit == BOX) {
        wait_for_lines(shared);
        check_unit(worker, BOX, box_of(worker->row, worker->column));
    } else {
        for (int line = worker->unit == ROW ? worker->row : worker->column; line < SIZE; line++) {
            const struct finding *finding = check_unit(worker, worker->unit, line);
            for (int i = 0; finding && i < finding->cell_count; i++)
                take_over_box(worker, box_of(finding->cells[i] / SIZE, finding->cells[i] % SIZE));
        }
    }
    worker->result = worker->finding_count == 0 ? VALID : INVALID;

    pthread_mutex_lock(&shared->mutex);
    shared->results[worker->index] = worker->result;
    if (worker->unit != BOX) {
        shared->lines_pending--;
        pthread_cond_broadcast(&shared->lines_done);
    }
    pthread_mutex_unlock(&shared->mutex);
    /* The join receives this pointer, so it must not point to a local variable. */
    return &worker->result;
}

static _Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "course: %s: %s\n", what, why);
    exit(2);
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

/* POSIX does not say what type a pthread_t is, but on Linux and macOS it fits an unsigned long. */
static void print_thread(const struct worker *worker)
{
    printf("thread %d (ID %lu)", worker->index, (unsigned long)worker->shared->ids[worker->index]);
}

/* Prints what a thread was given, and what its join returned. */
static void report_worker(const struct worker *worker, const enum result *returned)
{
    static const char *const jobs[] = {[ROW] = "rows", [COLUMN] = "columns", [BOX] = "box"};
    print_thread(worker);
    printf(", %s from (%d,%d): ", jobs[worker->unit], worker->row + 1, worker->column + 1);
    if (returned == PTHREAD_CANCELED) {
        printf("cancelled by ");
        print_thread(worker->shared->takers[box_of(worker->row, worker->column)]);
        printf("\n");
    } else {
        printf("returned %d\n", (int)*returned);
    }
}

/* Prints a line for each invalid unit that a thread found, and marks its cells in `bad`. */
static void report_findings(const struct worker *worker, bool bad[CELLS])
{
    static const char *const names[] = {[ROW] = "Row", [COLUMN] = "Column", [BOX] = "Box"};
    for (int f = 0; f < worker->finding_count; f++) {
        const struct finding *finding = &worker->findings[f];
        printf("%s %d is invalid because of", names[finding->unit], finding->number + 1);
        for (int i = 0; i < finding->cell_count; i++) {
            int cell = finding->cells[i], value = worker->shared->grid[cell];
            printf("%s the %s %d at (%d,%d)", i > 0 ? "," : "",
                   is_digit(value) ? "misplaced" : "invalid digit", value, cell / SIZE + 1,
                   cell % SIZE + 1);
            bad[cell] = true;
        }
        printf("; found by ");
        print_thread(worker);
        printf("\n");
    }
}

/* Returns a number of cells that must change at the least: 0 if the grid is valid. Otherwise one of
 * the two `suspects` must change. They are two cells of a unit that hold the same digit, or twice a
 * cell whose value is out of range. */
static int least_changes(const int grid[CELLS], int suspects[2])
{
    int most = 0;
    for (enum unit unit = ROW; unit <= BOX; unit++) {
        int faults = 0; /* Units of one kind share no cell, so each fault needs its own change. */
        for (int number = 0; number < SIZE; number++) {
            int holder[SIZE + 1]; /* The cell in which each digit was seen, or -1. */
            memset(holder, -1, sizeof holder);
            for (int i = 0; i < SIZE; i++) {
                int cell = cell_of(unit, number, i), value = grid[cell];
                if (is_digit(value) && holder[value] < 0) {
                    holder[value] = cell;
                    continue;
                }
                faults++;
                suspects[0] = cell;
                suspects[1] = is_digit(value) ? holder[value] : cell;
            }
        }
        most = faults > most ? faults : most;
    }
    return most;
}

/* Says whether `budget` more changes can make `trial` valid. One of the suspects must change, so
 * trying every digit in each misses no repair. */
static bool can_repair(const int grid[CELLS], int trial[CELLS], int budget)
{
    int suspects[2], needed = least_changes(trial, suspects);
    if (needed == 0 || needed > budget)
        return needed == 0;
    for (int i = 0; i < (suspects[0] == suspects[1] ? 1 : 2); i++) {
        int cell = suspects[i];
        if (trial[cell] != grid[cell])
            continue; /* An earlier call chose this cell's digit. */
        for (trial[cell] = 1; trial[cell] <= SIZE; trial[cell]++)
            if (trial[cell] != grid[cell] && can_repair(grid, trial, budget - 1))
                return true;
        trial[cell] = grid[cell];
    }
    return false;
}

/* Prints how many entries must change. One wrong digit puts up to four cells in conflict, and a
 * check cannot tell which of them is wrong. So this tries to repair a copy with 0 changes, then 1,
 * and so on. A value out of range must always change, and the other entries are misplaced. */
static void report_total(const int grid[CELLS], const bool bad[CELLS])
{
    int trial[CELLS], total = 0, in_conflict = 0, invalid_digits = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        trial[cell] = grid[cell];
        in_conflict += bad[cell];
        invalid_digits += !is_digit(grid[cell]);
    }
    while (total <= MAX_CHANGES && !can_repair(grid, trial, total))
        total++;
    if (total > MAX_CHANGES) {
        printf("More than %d entries must change, so the total counts the cells in conflict.\n",
               MAX_CHANGES);
        total = in_conflict;
    }
    printf("Total: %d (invalid digits: %d, misplaced: %d)\n", total, invalid_digits,
           total - invalid_digits);
}

int main(int argc, char **argv)
{
    static struct shared shared = {.mutex = PTHREAD_MUTEX_INITIALIZER,
                                   .lines_pending = FIRST_BOX_THREAD,
                                   .lines_done = PTHREAD_COND_INITIALIZER};
    read_grid(argc > 1 ? argv[1] : NULL, shared.grid);

    struct worker workers[THREADS] = {{.unit = ROW}, {.unit = COLUMN}};
    for (int box = 0; box < SIZE; box++) {
        int corner = cell_of(BOX, box, 0);
        workers[FIRST_BOX_THREAD + box] =
            (struct worker){.unit = BOX, .row = corner / SIZE, .column = corner % SIZE};
    }

    /* Main holds the mutex until every thread exists, so that none cancels one that does not. */
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_JOINABLE);
    pthread_mutex_lock(&shared.mutex);
    for (int i = 0; i < THREADS; i++) {
        workers[i].shared = &shared;
        workers[i].index = i;
        shared.results[i] = UNWRITTEN;
        int error = pthread_create(&shared.ids[i], &attributes, run_worker, &workers[i]);
        if (error)
            give_up("cannot make a thread", strerror(error));
    }
    pthread_mutex_unlock(&shared.mutex);
    pthread_attr_destroy(&attributes);

    /* The joins have a loop of their own, because the threads must all run at once. After the last
     * join, main is the only thread, and needs no lock. */
    void *returned[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_join(shared.ids[i], &returned[i]);

    bool bad[CELLS] = {false};
    for (int i = 0; i < THREADS; i++)
        report_worker(&workers[i], returned[i]);
    for (int i = 0; i < THREADS; i++)
        report_findings(&workers[i], bad);

    /* Main decides from the array. A cancelled thread leaves its slot unwritten, but the thread
     * that cancelled it has written INVALID in its own. */
    static const char marks[] = {[INVALID] = '0', [VALID] = '1', [UNWRITTEN] = '-'};
    bool valid = true;
    printf("Result array:");
    for (int i = 0; i < THREADS; i++) {
        printf(" %c", marks[shared.results[i]]);
        valid = valid && shared.results[i] == VALID;
    }
    printf("\n");
    report_total(shared.grid, bad);
    printf("The grid is %s.\n", valid ? "valid" : "invalid");
    return valid ? 0 : 1;
}
