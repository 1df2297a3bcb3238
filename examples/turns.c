/* A plug-in strategy. It creates new threads for each run, and they take the tasks in turns: with T
 * threads, thread t runs the tasks t, t + T, t + 2T, and so on.
 *
 *     cc -O2 -shared -fPIC -pthread -Istrategies -o turns.so examples/turns.c
 *     ./bench verify --strategy=./turns.so
 *     ./bench --strategy=seq,split,./turns.so
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "strategy.h"

struct worker {
    const struct strategy_setup *setup;
    struct job *job;
    int worker;
    pthread_t thread;
};

static void *worker_main(void *argument)
{
    struct worker *self = argument;
    self->setup->pin(self->setup, self->worker);
    for (int task = self->worker; task < self->job->tasks; task += self->setup->workers)
        self->job->run(self->job, task, self->worker);
    return NULL;
}

static int turns_run(void *state, struct job *job)
{
    /* Without an `open` hook, the state is the setup. */
    const struct strategy_setup *setup = state;
    struct worker *workers = calloc((size_t)setup->workers, sizeof *workers);
    if (!workers)
        return ENOMEM;

    int made = 0, error = 0;
    while (made < setup->workers && !error) {
        workers[made] = (struct worker){.setup = setup, .job = job, .worker = made};
        error = pthread_create(&workers[made].thread, NULL, worker_main, &workers[made]);
        made += !error;
    }
    for (int worker = 0; worker < made; worker++)
        pthread_join(workers[worker].thread, NULL);
    free(workers);
    return error;
}

const struct strategy sudoku_bench_strategy = {
    .version = STRATEGY_VERSION,
    .name = "turns",
    .summary = "new threads each run, which take the tasks in turns",
    .run = turns_run,
};
