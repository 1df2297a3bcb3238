/* Measures the state of the machine while a benchmark runs: what else uses its CPUs, and how fast
 * they can talk to each other. */
#ifndef HARNESS_CONDITIONS_H
#define HARNESS_CONDITIONS_H

#include "strategies/cpus.h"

/* Only the difference between two readings means anything. */
struct load {
    double seconds;
    double others_seconds; /* time on our CPUs that neither we nor our ended children used */
    long throttled;        /* how often a CPU quota stopped us */
};

struct load load_read(void);

/* Adds to `total` what has happened since the reading `before`. */
void load_add_since(struct load before, struct load *total);

/* Returns whether the other load in a stretch of time was enough to compete with that many workers,
 * where the program may use `cpus` CPUs. */
bool load_crowds(struct load load, int workers, int cpus);

/* Measures how long a cache line now takes from the placement's first CPU to its second and back,
 * between two spinning threads. No run of a pool can take less. On a virtual machine it can change
 * severalfold from one second to the next. Returns NAN if it cannot be measured. */
double round_trip_ns(const struct placement *placement);

#endif
