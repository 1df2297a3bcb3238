/* A program that runs a user's loop on plain threads, for ThreadSanitizer to watch. loop_source.c
 * carries this text, and compiles it with the loop, so it must be valid as C and as C++.
 *
 * Its arguments are the number of items, about how many of them to run, and then the value of each
 * parameter. */
#include <pthread.h>
#include <stdlib.h>

#include "loop.h"

/* The workers take the ranges in turn, so that neighbouring ranges are on different threads. */
enum { WORKERS = 3, RANGES = 1000, CACHE_LINE = 128, MOST_ARGUMENTS = 16 };

extern const struct bench_loop sudoku_bench_loop; /* NOLINT(readability-redundant-declaration) */

struct worker {
    pthread_t thread;
    int number;
    size_t sampled; /* about how many of the items all the workers run */
    const struct bench_loop_setup *setup;
    void *state;
};

/* A report leaves this function out by its name, and so gives the line of the call in `open`. */
static void *sudoku_bench_alloc(const struct bench_loop_setup *setup, size_t bytes)
{
    (void)setup;
    char *memory = (char *)calloc(bytes + CACHE_LINE, 1);
    return memory ? memory + (CACHE_LINE - (uintptr_t)memory % CACHE_LINE) : NULL;
}

/* If only some items are to run, they are groups of neighbouring ranges from all over the loop. */
static void *work(void *argument)
{
    const struct worker *self = (const struct worker *)argument;
    size_t items = self->setup->items, chunk = self->sampled / RANGES + 1;
    size_t group = WORKERS * chunk, gaps = self->sampled / group + 1;
    size_t step = items > group * (gaps + 1) ? (items - group) / gaps : group;
    for (size_t first = (size_t)self->number * chunk; first < items; first += step)
        sudoku_bench_loop.run(self->state, first, first + chunk < items ? first + chunk : items,
                              self->number);
    return NULL;
}

/* The linker puts this in place of main, since the loop's source may have a main of its own. */
int run_loop_on_threads(int argc, char **argv) __asm__("__wrap_main");

int run_loop_on_threads(int argc, char **argv)
{
    long numbers[MOST_ARGUMENTS] = {0};
    for (int i = 1; i < argc && i <= MOST_ARGUMENTS; i++)
        numbers[i - 1] = strtol(argv[i], NULL, 10);
    size_t items = (size_t)numbers[0];
    const struct bench_loop_setup setup = {items,
                                           items < WORKERS ? (int)items : WORKERS,
                                           1,
                                           numbers + 2,
                                           sudoku_bench_alloc,
                                           sudoku_bench_alloc};
    struct worker workers[WORKERS];
    void *state = NULL;
    if (sudoku_bench_loop.open(&setup, &state) != 0)
        return EXIT_FAILURE;
    if (sudoku_bench_loop.reset)
        sudoku_bench_loop.reset(state);
    for (int i = 0; i < setup.workers; i++) {
        workers[i].number = i;
        workers[i].sampled = (size_t)numbers[1];
        workers[i].setup = &setup;
        workers[i].state = state;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            abort();
    }
    for (int i = 0; i < setup.workers; i++)
        pthread_join(workers[i].thread, NULL);
    return EXIT_SUCCESS;
}
