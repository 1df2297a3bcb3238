/* A validator with 11 threads, for ./sudoku grade to find fault with. Its argument names the one
 * fault to have; any other word leaves it right. It reads standard input. */
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <threads.h>

enum { WORKERS = 11 };

struct worker {
    const char *fault;
    const int *grid;
    int index;
    bool found_error;
    sem_t *done;
    pthread_t id;
};

static bool has(const struct worker *worker, const char *fault)
{
    return strcmp(worker->fault, fault) == 0;
}

static bool unit_is_valid(const struct worker *worker, int corner, int width)
{
    int values[9], sum = 0;
    bool sound = true;
    for (int i = 0; i < 9; i++) {
        int cell = corner + i / width * 9 + i % width;
        sum += values[i] = worker->grid[cell];
        if (cell == 80 && has(worker, "last-cell"))
            continue;
        sound &= values[i] >= 1 || (values[i] == 0 ? has(worker, "zero") : has(worker, "negative"));
        sound &= values[i] <= 9 || has(worker, "ten");
        for (int k = 0; k < i; k++)
            sound &= values[k] != values[i];
    }
    return has(worker, "sums") || (width == 3 && has(worker, "box-sums")) ? sum == 45 : sound;
}

static void *check(void *argument)
{
    struct worker *worker = argument;
    bool valid = true;
    if (worker->index == 0) {
        for (int row = 0; row < (has(worker, "seven-rows") ? 7 : 9); row++)
            valid &= unit_is_valid(worker, row * 9, 9);
    } else if (worker->index == 1) {
        for (int column = 0; column < 9 && !has(worker, "no-columns"); column++)
            valid &= unit_is_valid(worker, column, 1);
    } else if (!has(worker, "no-boxes")) {
        int band = (worker->index - 2) / 3, stack = (worker->index - 2) % 3;
        valid = unit_is_valid(worker, band * 27 + (has(worker, "diagonal") ? band : stack) * 3, 3);
    }
    worker->found_error = !valid;
    if (has(worker, "semaphore"))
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
    if (has(worker, "semaphore"))
        sem_wait(worker->done);
    else if (has(worker, "c11"))
        thrd_join(worker->id, NULL);
    else if (!has(worker, "join-each") && !(has(worker, "missing-join") && worker->index == 1))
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
    sem_init(&done, 0, 0);
    for (int i = 0; i < WORKERS; i++) {
        struct worker *worker = &workers[i];
        *worker = (struct worker){.fault = argv[1], .grid = grid, .index = i, .done = &done};
        if (has(worker, "c11") ? thrd_create(&worker->id, check_in_c11, worker)
                               : pthread_create(&worker->id, NULL, check, worker))
            return 2;
        if (has(worker, "join-each"))
            pthread_join(worker->id, NULL);
    }
    for (int i = 0; i < WORKERS; i++)
        wait_for(&workers[i]);
    bool valid = true;
    for (int i = 0; i < WORKERS; i++)
        valid &= !workers[i].found_error;
    printf("Sudoku Solution Validator\nThe solution is %svalid\n", valid ? "" : "not ");
    return 0;
}
