/* The CPU goes into the attributes: binding a thread that has already ended would bind the caller.
 * Small stacks matter too, since glibc reuses only 40 MB of them, which is five of the default. */
#include "strategies/spawner.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "strategies/affinity.h"

static int prepare(pthread_attr_t *attributes, const struct strategy_setup *setup, const int *cpu)
{
    int error = pthread_attr_init(attributes);
    if (error)
        return error;
    long least = sysconf(_SC_THREAD_STACK_MIN);
    error = pthread_attr_setstacksize(
        attributes, least > (long)setup->stack_size ? (size_t)least : setup->stack_size);
    if (!error)
        error = pthread_attr_setdetachstate(attributes, PTHREAD_CREATE_JOINABLE);
    if (!error && cpu) {
        struct affinity only = affinity_of_cpu(*cpu);
        if (pthread_attr_setaffinity_np(attributes, CPU_ALLOC_SIZE((size_t)*cpu + 1), only.set))
            *setup->unpinned = true;
    }
    if (error)
        pthread_attr_destroy(attributes);
    return error;
}

static void destroy(pthread_attr_t *attributes, int count)
{
    for (int i = 0; i < count; i++)
        pthread_attr_destroy(&attributes[i]);
    free(attributes);
}

int spawner_open(struct spawner *spawner, const struct strategy_setup *setup)
{
    int pinned = setup->cpus ? setup->cpu_count : 0;
    pthread_attr_t *attributes = calloc((size_t)pinned + 1, sizeof *attributes);
    if (!attributes)
        return ENOMEM;
    for (int i = 0; i <= pinned; i++) {
        int error = prepare(&attributes[i], setup, i < pinned ? &setup->cpus[i] : NULL);
        if (error) {
            destroy(attributes, i);
            return error;
        }
    }
    *spawner = (struct spawner){setup, pinned, attributes};
    return 0;
}

int spawner_start(const struct spawner *spawner, int worker, pthread_t *thread,
                  void *(*function)(void *), void *argument)
{
    if (spawner->pinned) {
        int error = pthread_create(thread, &spawner->attributes[worker % spawner->pinned], function,
                                   argument);
        if (error != EINVAL && error != EPERM && error != ENOSYS)
            return error;
        *spawner->setup->unpinned = true;
    }
    return pthread_create(thread, &spawner->attributes[spawner->pinned], function, argument);
}

void spawner_close(struct spawner *spawner)
{
    destroy(spawner->attributes, spawner->pinned + 1);
}
