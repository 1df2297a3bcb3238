/* A plug-in strategy: new threads for each run, which take the tasks in turns, as cards are dealt.
 *
 *     cc -O2 -shared -fPIC -pthread -Istrategies -o turns.so examples/turns.c
 *     ./bench verify --strategy=./turns.so
 *     ./bench --strategy=seq,split,./turns.so
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

#include "strategy.h"

struct player {
    const struct strategy_setup *setup;
    struct job *job;
    int worker;
    pthread_t thread;
};

static void *play(void *argument)
{
    struct player *self = argument;
    self->setup->pin(self->setup, self->worker);
    for (int task = self->worker; task < self->job->tasks; task += self->setup->workers)
        self->job->run(self->job, task, self->worker);
    return NULL;
}

static int turns_run(void *state, struct job *job)
{
    const struct strategy_setup *setup = state; /* there is no `open` hook to replace it */
    struct player *players = calloc((size_t)setup->workers, sizeof *players);
    if (!players)
        return ENOMEM;

    int made = 0, error = 0;
    while (made < setup->workers && !error) {
        players[made] = (struct player){.setup = setup, .job = job, .worker = made};
        error = pthread_create(&players[made].thread, NULL, play, &players[made]);
        made += !error;
    }
    for (int worker = 0; worker < made; worker++)
        pthread_join(players[worker].thread, NULL);
    free(players);
    return error;
}

const struct strategy sudoku_bench_strategy = {
    .version = STRATEGY_VERSION,
    .name = "turns",
    .summary = "new threads each run, which take the tasks in turns",
    .run = turns_run,
};
