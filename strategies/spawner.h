/* Makes threads that start on their own CPU, with a stack of the size that the tasks need. */
#ifndef STRATEGIES_SPAWNER_H
#define STRATEGIES_SPAWNER_H

#include <pthread.h>

#include "strategies/strategy.h"

struct spawner {
    const struct strategy_setup *setup;
    int pinned;                 /* attributes that name a CPU; one that names none follows them */
    pthread_attr_t *attributes; /* all set up before any thread starts */
};

/* Both return 0 or an errno value. If its CPU is refused, a thread starts unpinned. */
int spawner_open(struct spawner *spawner, const struct strategy_setup *setup);
int spawner_start(const struct spawner *spawner, int worker, pthread_t *thread,
                  void *(*function)(void *), void *argument);
void spawner_close(struct spawner *spawner);

#endif
