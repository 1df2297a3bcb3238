/* A validator with 11 threads, in which the tests of ./sudoku grade plant faults. It reads a grid
 * from standard input. Its argument names the faults to have, and any other word leaves it
 * correct. The words "semaphore", "c11" and "shortcuts" choose other correct ways of working. */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <threads.h>

enum { WORKERS = 11 };

struct worker {
    const char *mode;
    const int *grid;
    int index;
    bool found_error;
    sem_t *done;
    pthread_t id;
};

static bool in_mode(const struct worker *worker, const char *mode)
{
    return strstr(worker->mode, mode) != NULL;
}

/* Checks the nine cells that start at `corner` and are `width` to a row: 9 for a row of the grid, 1
 * for a column and 3 for a box. */
static bool unit_is_valid(const struct worker *worker, int corner, int width)
{
    int values[9], sum = 0;
    bool valid = true;
    for (int i = 0; i < 9; i++) {
        int cell = corner + i / width * 9 + i % width;
        sum += values[i] = worker->grid[cell];
        if (cell == 80 && in_mode(worker, "last-cell"))
            continue;
        valid &= values[i] >= 1 ||
                 (values[i] == 0 ? in_mode(worker, "zero") : in_mode(worker, "negative"));
        valid &= values[i] <= 9 || in_mode(worker, "ten");
        for (int k = 0; k < i; k++)
            valid &= values[k] != values[i];
    }
    return in_mode(worker, "all-sums") || (width == 3 && in_mode(worker, "box-sums")) ? sum == 45
                                                                                      : valid;
}

static void *check(void *argument)
{
    struct worker *worker = argument;
    bool valid = true;
    if (worker->index == 0) {
        for (int row = 0; row < (in_mode(worker, "seven-rows") ? 7 : 9); row++)
            valid &= unit_is_valid(worker, row * 9, 9);
    } else if (worker->index == 1) {
        for (int column = 0; column < 9 && !in_mode(worker, "no-columns"); column++)
            valid &= unit_is_valid(worker, column, 1);
    } else if (!in_mode(worker, "no-boxes")) {
        int band = (worker->index - 2) / 3, stack = (worker->index - 2) % 3;
        valid =
            unit_is_valid(worker, band * 27 + (in_mode(worker, "diagonal") ? band : stack) * 3, 3);
    }
    worker->found_error = !valid;
    if (in_mode(worker, "semaphore"))
        sem_post(worker->done);
    return NULL;
}

static int check_in_c11(void *argument)
{
    check(argument);
    return 0;
}

static void wait_for(struct worker *worker)
{
    if (in_mode(worker, "semaphore"))
        sem_wait(worker->done);
    else if (in_mode(worker, "c11"))
        thrd_join(worker->id, NULL);
    else if (!in_mode(worker, "join-each") &&
             !(in_mode(worker, "missing-join") && worker->index == 1))
        pthread_join(worker->id, NULL);
}

int main(int argc, char **argv)
{
    /* Static, because a thread that is not joined may outlast this function. */
    static int grid[81];
    static struct worker workers[WORKERS];
    static sem_t done;
    for (int cell = 0; cell < 81; cell++)
        if (argc != 2 || scanf("%9d", &grid[cell]) != 1)
            return 2;
    /* The first shortcut is to make no threads for a grid with a value out of range. */
    for (int cell = 0; cell < 81; cell++)
        if (strstr(argv[1], "shortcuts") && (grid[cell] < 1 || grid[cell] > 9))
            return puts("The solution is not valid") == EOF;
    sem_init(&done, 0, 0);
    for (int i = 0; i < WORKERS; i++) {
        struct worker *worker = &workers[i];
        *worker = (struct worker){.mode = argv[1], .grid = grid, .index = i, .done = &done};
        if (in_mode(worker, "c11") ? thrd_create(&worker->id, check_in_c11, worker)
                                   : pthread_create(&worker->id, NULL, check, worker))
            return 2;
        if (in_mode(worker, "join-each"))
            pthread_join(worker->id, NULL);
    }
    for (int i = 0; i < WORKERS; i++) {
        wait_for(&workers[i]);
        /* The second shortcut is to answer at the first error, without joining the other threads.
         */
        if (in_mode(&workers[i], "shortcuts") && workers[i].found_error)
            return puts("The solution is not valid") == EOF;
    }
    bool valid = true;
    for (int i = 0; i < WORKERS; i++)
        valid &= !workers[i].found_error;
    printf("Sudoku Solution Validator\nThe solution is %svalid\n", valid ? "" : "not ");
    return 0;
}
