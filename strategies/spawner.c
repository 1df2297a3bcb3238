/* Starts threads that are already pinned, and have small stacks.
 *
 * The CPU is set in the attributes, and not after pthread_create. By then the thread may have
 * ended, and pinning a thread that has ended pins the caller instead. The stacks are small because
 * glibc keeps only 40 MB of them for reuse, which is five stacks of the default size. */
#include "strategies/spawner.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "strategies/cpus.h"

static int init_attributes(pthread_attr_t *attributes, const struct strategy_setup *setup,
                           const int *cpu)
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

static void destroy_attributes(pthread_attr_t *attributes, int count)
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
        int error = init_attributes(&attributes[i], setup, i < pinned ? &setup->cpus[i] : NULL);
        if (error) {
            destroy_attributes(attributes, i);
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
    destroy_attributes(spawner->attributes, spawner->pinned + 1);
}
