/* Makes threads that start on their own CPU, with a stack of the size that the tasks need. */
#ifndef STRATEGIES_SPAWNER_H
#define STRATEGIES_SPAWNER_H

#include <pthread.h>

#include "strategies/strategy.h"

struct spawner {
    const struct strategy_setup *setup;
    int pinned; /* The number of attributes that name a CPU. One more follows, which names none. */
    pthread_attr_t *attributes; /* spawner_open sets them all up, before any thread starts. */
};

/* Prepares the attributes of the threads, which spawner_close releases. Returns 0 or an errno
 * value. */
int spawner_open(struct spawner *spawner, const struct strategy_setup *setup);
/* Starts a joinable thread on the CPU of that worker. If the system refuses the CPU, the thread
 * starts unpinned, and *setup->unpinned is set. Returns 0 or an errno value. */
int spawner_start(const struct spawner *spawner, int worker, pthread_t *thread,
                  void *(*function)(void *), void *argument);
void spawner_close(struct spawner *spawner);

#endif
