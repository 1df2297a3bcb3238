#include "harness/experiment/round_trip.h"

#include <stdalign.h>

#include "harness/base/clock.h"
#include "harness/results/results.h"
#include "strategies/affinity.h"
#include "strategies/job.h"
#include "strategies/spawner.h"

enum { BATCHES = 9, TRIPS = 32, SPINS_PER_LOOK = 4096, PATIENCE_NS = 10000000, STACK = 64 << 10 };

/* The caller writes odd numbers, and the other thread answers each with the next. */
struct exchange {
    alignas(2 * CACHE_LINE) atomic_int number;
    alignas(2 * CACHE_LINE) int64_t deadline; /* either side gives up, if it is kept off its CPU */
};

/* Relaxed: nothing is handed over but the number. */
static bool await(struct exchange *it, int number)
{
    for (int spins = 1; atomic_load_explicit(&it->number, memory_order_relaxed) != number; spins++)
        if (spins % SPINS_PER_LOOK == 0 && now_ns() > it->deadline)
            return false;
    return true;
}

static void *answer(void *argument)
{
    struct exchange *it = argument;
    for (int number = 1; number < 2 * BATCHES * TRIPS && await(it, number); number += 2)
        atomic_store_explicit(&it->number, number + 1, memory_order_relaxed);
    return NULL;
}

static double ask(struct exchange *it)
{
    double times[BATCHES];
    for (int batch = 0, number = 1; batch < BATCHES; batch++) {
        int64_t start = now_ns();
        for (int trip = 0; trip < TRIPS; trip++, number += 2) {
            atomic_store_explicit(&it->number, number, memory_order_relaxed);
            if (!await(it, number + 1))
                return NAN;
        }
        times[batch] = (double)(now_ns() - start) / (double)TRIPS;
    }
    stats_sort(times, BATCHES);
    return times[BATCHES / 2];
}

double round_trip_ns(const struct placement *placement)
{
    atomic_bool unpinned = false;
    const struct strategy_setup setup = {
        .cpu_count = 2, .cpus = placement->cpus, .unpinned = &unpinned, .stack_size = STACK};
    struct spawner spawner;
    if (!placement->real || placement->cpu_count < 2 || spawner_open(&spawner, &setup) != 0)
        return NAN;
    struct affinity first = affinity_of_cpu(placement->cpus[0]);
    struct exchange it = {.deadline = now_ns() + PATIENCE_NS};
    double time = NAN;
    pthread_t thread;
    if (affinity_apply(&first) && spawner_start(&spawner, 1, &thread, answer, &it) == 0) {
        time = ask(&it);
        pthread_join(thread, NULL);
    }
    affinity_restore();
    spawner_close(&spawner);
    return unpinned ? NAN : time;
}
