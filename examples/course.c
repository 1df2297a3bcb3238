/* Checks a 9x9 Sudoku grid with 11 threads: one for the rows, one for the columns, and one for each
 * box. The first to find an error cancels those that have not finished.
 *
 *     cc -pthread -o course examples/course.c
 *     ./gen --invalid 1 | ./course
 *
 * The grid is 81 numbers, in the file that is named, or else on standard input. The exit status is
 * 0 for a valid grid, 1 for an invalid one, and 2 if it could not be checked. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIZE = 9, BOX = 3, WORKERS = 2 + SIZE };

enum job { ROWS, COLUMNS, ONE_BOX };
enum result { INVALID = 0, VALID = 1, UNFINISHED, CANCELLED };

/* What all threads share. */
struct shared {
    int grid[SIZE][SIZE];  /* only read once there are threads, so it needs no lock */
    pthread_mutex_t mutex; /* guards the two arrays below */
    pthread_t threads[WORKERS];
    enum result results[WORKERS];
};

/* What main hands to one worker. Each has its own: a single one that main changed for the next
 * thread would change under a thread that starts late. */
struct parameters {
    struct shared *shared;
    int index; /* its place in the arrays */
    enum job job;
    int row, column;         /* where it starts */
    int bad_row, bad_column; /* the error that it found; main reads these after the join */
};

/* Checks the nine cells of the rectangle with this corner and width: a row, a column or a box. */
static enum result check_unit(struct parameters *worker, int top, int left, int width)
{
    int seen[SIZE + 1] = {0};
    for (int i = 0; i < SIZE; i++) {
        int row = top + i / width, column = left + i % width;
        int value = worker->shared->grid[row][column];
        /* The range comes first, because the value is then used as an index. */
        if (value < 1 || value > SIZE || seen[value]) {
            worker->bad_row = row;
            worker->bad_column = column;
            return INVALID;
        }
        seen[value] = 1;
    }
    return VALID;
}

/* Call it with the mutex held. A worker that is still UNFINISHED cannot end without that mutex, so
 * main has not joined it, and its ID is safe to use. */
static void cancel_unfinished(struct shared *shared)
{
    for (int i = 0; i < WORKERS; i++) {
        if (shared->results[i] == UNFINISHED) {
            shared->results[i] = CANCELLED;
            pthread_cancel(shared->threads[i]);
        }
    }
}

static void *run_worker(void *argument)
{
    struct parameters *worker = argument;
    struct shared *shared = worker->shared;
    int units = worker->job == ONE_BOX ? 1 : SIZE;
    enum result result = VALID;
    for (int i = 0; i < units && result == VALID; i++) {
        pthread_testcancel(); /* the only place where it can be cancelled: it holds no lock here */
        if (worker->job == ROWS)
            result = check_unit(worker, worker->row + i, worker->column, SIZE);
        else if (worker->job == COLUMNS)
            result = check_unit(worker, worker->row, worker->column + i, 1);
        else
            result = check_unit(worker, worker->row, worker->column, BOX);
    }

    /* A cancellation may have come too late to stop it. Then its result replaces CANCELLED. */
    pthread_mutex_lock(&shared->mutex);
    shared->results[worker->index] = result;
    if (result == INVALID)
        cancel_unfinished(shared);
    pthread_mutex_unlock(&shared->mutex);
    return NULL;
}

static _Noreturn void give_up(const char *what, const char *why)
{
    fprintf(stderr, "course: %s: %s\n", what, why);
    exit(2);
}

static void read_grid(const char *path, int grid[SIZE][SIZE])
{
    FILE *file = path ? fopen(path, "r") : stdin;
    if (!file)
        give_up(path, "cannot open it");
    for (int cell = 0; cell < SIZE * SIZE; cell++)
        if (fscanf(file, "%9d", &grid[cell / SIZE][cell % SIZE]) != 1)
            give_up(path ? path : "standard input", "expected 81 numbers");
    fclose(file);
}

static void report(const struct parameters *worker, enum result result)
{
    static const char *const jobs[] = {[ROWS] = "rows", [COLUMNS] = "columns", [ONE_BOX] = "box"};
    printf("worker %2d, %-7s from (%d,%d): ", worker->index, jobs[worker->job], worker->row + 1,
           worker->column + 1);
    if (result == INVALID)
        printf("invalid, because of the %d at (%d,%d)\n",
               worker->shared->grid[worker->bad_row][worker->bad_column], worker->bad_row + 1,
               worker->bad_column + 1);
    else
        puts(result == VALID ? "valid" : "cancelled");
}

int main(int argc, char **argv)
{
    struct shared shared = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    read_grid(argc > 1 ? argv[1] : NULL, shared.grid);

    struct parameters workers[WORKERS] = {{.job = ROWS}, {.job = COLUMNS}};
    for (int box = 0; box < SIZE; box++)
        workers[2 + box] =
            (struct parameters){.job = ONE_BOX, .row = box / BOX * BOX, .column = box % BOX * BOX};

    /* Main holds the mutex until every thread exists, so that none cancels one that does not. */
    pthread_mutex_lock(&shared.mutex);
    for (int i = 0; i < WORKERS; i++) {
        workers[i].shared = &shared;
        workers[i].index = i;
        shared.results[i] = UNFINISHED;
        int error = pthread_create(&shared.threads[i], NULL, run_worker, &workers[i]);
        if (error)
            give_up("cannot make a thread", strerror(error));
    }
    pthread_mutex_unlock(&shared.mutex);

    /* The joins have a loop of their own, or the threads would run one after another. */
    for (int i = 0; i < WORKERS; i++)
        pthread_join(shared.threads[i], NULL);

    int valid = 1;
    for (int i = 0; i < WORKERS; i++) {
        report(&workers[i], shared.results[i]);
        valid = valid && shared.results[i] == VALID;
    }
    printf("The grid is %s.\n", valid ? "valid" : "invalid");
    return valid ? 0 : 1;
}
