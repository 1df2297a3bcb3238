/* A validator with 11 threads that has one habit of real course solutions. Some habits are faults,
 * and some are right but easy to accuse. The macro HABIT names it or, by default, the environment
 * variable of that name. Any other word gives a plain, correct program. */
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef HABIT
#define HABIT getenv("HABIT")
#endif

enum { JOBS = 11, CELLS = 81 };

static int grid[CELLS], cursor;
static bool results[JOBS];
static atomic_bool all_made;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static bool has(const char *habit)
{
    const char *chosen = HABIT;
    return chosen && strstr(chosen, habit);
}

/* Units 0 to 8 are the rows, 9 to 17 the columns, and 18 to 26 the boxes. */
static bool unit_is_valid(int unit)
{
    int number = unit % 9, values[9];
    for (int i = 0; i < 9; i++) {
        int in_box = (number / 3 * 3 + i / 3) * 9 + number % 3 * 3 + i % 3;
        values[i] = grid[unit < 9 ? number * 9 + i : unit < 18 ? i * 9 + number : in_box];
        for (int k = 0; k < i; k++)
            if (values[k] == values[i])
                return false;
    }
    return true;
}

static bool is_in_range(void)
{
    int outside = 0;
    for (int cell = 0; cell < CELLS; cell++)
        outside += grid[cell] < 1 || grid[cell] > 9;
    return outside <= (has("one-bad-value") ? 1 : 0);
}

/* Job 0 is the rows, job 1 the columns, and each other job a box. */
static void *work(void *argument)
{
    bool locks = !has("unlocked-cursor") && !has("hidden-race");
    while (has("late-reader") && !all_made)
        usleep(1000);
    int job = has("job-counter") ? -1 : *(int *)argument;
    if (locks)
        pthread_mutex_lock(&mutex);
    int slot = cursor++;
    if (locks)
        pthread_mutex_unlock(&mutex);
    job = job < 0 ? slot : job;
    results[slot] = true;
    for (int i = 0; i < (job < 2 ? 9 : 1); i++)
        results[slot] &= unit_is_valid(job < 2 ? job * 9 + i : 16 + job);
    return NULL;
}

static bool check_with_threads(void)
{
    pthread_t threads[JOBS];
    int jobs[JOBS], shared_job;
    cursor = 0;
    for (int job = 0; job < JOBS; job++) {
        /* Under "job-counter" the threads share a pointer too, but never read through it. */
        bool shares =
            ((has("shared-argument") || has("late-reader")) && job >= 2) || has("job-counter");
        int *argument = shares ? &shared_job : &jobs[job];
        *argument = job;
        if (pthread_create(&threads[job], NULL, work, argument) != 0)
            exit(2);
        if (has("mostly-serial") && job >= 2)
            pthread_join(threads[job], NULL);
    }
    all_made = true;
    for (int job = 0; job < (has("mostly-serial") ? 2 : JOBS); job++)
        pthread_join(threads[job], NULL);
    bool valid = is_in_range();
    for (int job = 0; job < JOBS; job++)
        valid &= results[job];
    return valid;
}

static void use_built_in_grid(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        grid[cell] = (cell / 9 * 3 + cell / 27 + cell) % 9 + 1;
}

static void read_grid(void)
{
    int choice = 0;
    if (has("built-in-grid") || (has("menu") && (scanf("%9d", &choice) != 1 || choice != 1)))
        return;
    FILE *file = has("missing-file") ? fopen("data/board.dat", "r") : stdin;
    for (int cell = 0; file && cell < CELLS && fscanf(file, "%9d", &grid[cell]) == 1;)
        cell++;
    if (file && file != stdin)
        fclose(file);
}

/* Puts in each cell that holds 0 the digit that makes the sum of its row right. */
static void fill_empty_cells(void)
{
    for (int cell = 0; cell < CELLS; cell++) {
        int sum = 0;
        for (int i = 0; i < 9; i++)
            sum += grid[cell / 9 * 9 + i];
        if (grid[cell] == 0)
            grid[cell] = 45 - sum;
    }
}

static void count_cancellation(void *count)
{
    pthread_mutex_lock(&mutex);
    ++*(int *)count;
    pthread_mutex_unlock(&mutex);
}

/* Waits to be cancelled: on the semaphore if there is one, and otherwise asleep. */
static void *wait_for_cancellation(void *semaphore)
{
    static int cancelled;
    pthread_cleanup_push(count_cancellation, &cancelled);
    if (semaphore)
        sem_wait(semaphore);
    else
        sleep(1000);
    pthread_cleanup_pop(false);
    return NULL;
}

static void cancel_waiting_threads(void)
{
    sem_t *semaphore = sem_open("/sudoku-habits", O_CREAT | O_EXCL, 0600, 0);
    if (semaphore == SEM_FAILED || sem_open("/sudoku-habits", 0) != semaphore ||
        sem_unlink("/sudoku-habits") != 0)
        exit(2);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, wait_for_cancellation, i % 2 ? semaphore : NULL);
    for (int i = 0; i < 4; i++)
        pthread_cancel(threads[i]);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

int main(void)
{
    if (has("hidden-race") && !freopen("errors.log", "w", stderr))
        return 2;
    use_built_in_grid();
    read_grid();
    if (has("silent-solver"))
        fill_empty_cells();
    bool valid = check_with_threads();
    if (!valid || !has("silent-solver"))
        puts(valid ? "The grid is valid." : "The grid is invalid.");
    if (has("two-phases")) {
        use_built_in_grid();
        puts(check_with_threads() ? "Repaired." : "Not repaired.");
    }
    if (has("clean-up"))
        cancel_waiting_threads();
    if (has("hidden-race") || has("clean-up"))
        pthread_exit(NULL);
    return 0;
}
