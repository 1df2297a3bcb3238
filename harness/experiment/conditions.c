#include "harness/experiment/conditions.h"

#include <ctype.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/results/stats.h"
#include "strategies/cpus.h"
#include "strategies/job.h"
#include "strategies/spawner.h"
#include "support/clock.h"

/* Returns how long the CPUs that we may use have been busy, less what we have used ourselves. */
static double others_cpu_seconds(void)
{
    enum { IDLE = 3, IO_WAIT = 4, STOLEN = 7 }; /* fields of a line of /proc/stat */
    FILE *stat = fopen("/proc/stat", "re");
    if (!stat)
        return 0;
    double ticks = 0;
    for (char line[512], *rest; fgets(line, sizeof line, stat) && strncmp(line, "cpu", 3) == 0;) {
        if (!isdigit((unsigned char)line[3]) ||
            !affinity_has(affinity_allowed(), (int)strtol(line + 3, &rest, 10)))
            continue;
        for (int field = 0; field <= STOLEN; field++) {
            double value = strtod(rest, &rest);
            ticks += field == IDLE || field == IO_WAIT ? 0 : value;
        }
    }
    fclose(stat);
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    int64_t own_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) + rusage_cpu_ns(&children);
    return ticks / (double)sysconf(_SC_CLK_TCK) - (double)own_ns / 1e9;
}

struct load load_read(void)
{
    return (struct load){.seconds = (double)now_ns() / 1e9,
                         .others_seconds = others_cpu_seconds(),
                         .throttled = quota_read("").throttled};
}

void load_add_since(struct load before, struct load *total)
{
    struct load now = load_read();
    total->seconds += now.seconds - before.seconds;
    total->others_seconds += now.others_seconds - before.others_seconds;
    total->throttled += now.throttled - before.throttled;
}

/* The kernel moves other processes to the CPUs that the workers leave idle. Only the load that does
 * not fit there competes, and it is judged as a share of the CPUs in use. */
bool load_crowds(struct load load, int workers, int cpus)
{
    const double crowding_share = 0.3;
    int in_use = workers < cpus ? workers : cpus;
    return load.others_seconds > (cpus - in_use + crowding_share * in_use) * load.seconds;
}

enum {
    BATCHES = 9,
    TRIPS = 32,
    SPINS_PER_CHECK = 4096,
    LONGEST_WAIT_NS = 10000000,
    STACK = 64 << 10
};

/* The caller writes odd numbers, and the other thread answers each with the next. */
struct exchange {
    alignas(2 * CACHE_LINE) atomic_int number;
    alignas(2 * CACHE_LINE) int64_t deadline; /* when to give up, if a thread is kept off its CPU */
};

/* Spins until the number appears. The order is relaxed, since nothing else is handed over. */
static bool await(struct exchange *exchange, int number)
{
    for (int spins = 1; atomic_load_explicit(&exchange->number, memory_order_relaxed) != number;
         spins++)
        if (spins % SPINS_PER_CHECK == 0 && now_ns() > exchange->deadline)
            return false;
    return true;
}

static void *answer(void *argument)
{
    struct exchange *exchange = argument;
    for (int number = 1; number < 2 * BATCHES * TRIPS && await(exchange, number); number += 2)
        atomic_store_explicit(&exchange->number, number + 1, memory_order_relaxed);
    return NULL;
}

/* Returns the time of one round trip in the median batch. */
static double ask(struct exchange *exchange)
{
    double times[BATCHES];
    for (int batch = 0, number = 1; batch < BATCHES; batch++) {
        int64_t start = now_ns();
        for (int trip = 0; trip < TRIPS; trip++, number += 2) {
            atomic_store_explicit(&exchange->number, number, memory_order_relaxed);
            if (!await(exchange, number + 1))
                return NAN;
        }
        times[batch] = (double)(now_ns() - start) / (double)TRIPS;
    }
    return stats_plain_median(times, BATCHES);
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
    struct exchange exchange = {.deadline = now_ns() + LONGEST_WAIT_NS};
    double time = NAN;
    pthread_t thread;
    if (affinity_apply(&first) && spawner_start(&spawner, 1, &thread, answer, &exchange) == 0) {
        time = ask(&exchange);
        pthread_join(thread, NULL);
    }
    affinity_restore();
    spawner_close(&spawner);
    return unpinned ? NAN : time;
}
