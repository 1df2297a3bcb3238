/* Chooses a CPU for each worker, from hwloc's description of the machine. */
#ifndef STRATEGIES_PLACEMENT_H
#define STRATEGIES_PLACEMENT_H

#include <stdbool.h>

/* The order in which workers get CPUs. On a hybrid processor, both orders put the faster cores
 * before the slower. */
enum pin_policy {
    PIN_SPREAD,  /* Workers lie far apart, and every core is used before any SMT sibling. */
    PIN_COMPACT, /* Workers fill SMT siblings first, and then cores that share a cache. */
    PIN_NONE,
};

/* The policies' names, ended by NULL. */
extern const char *const pin_policy_names[];

/* The part of the machine that the process may use. */
struct placement {
    int packages, numa_nodes, cores, cpu_count;
    int *cpus; /* The system's CPU numbers, in the order in which workers get them. */
    /* How many of the first `cpus` are of the same kind as cpus[0]. That is all of them, except on
     * a hybrid processor. */
    int alike;
    bool real; /* False if hwloc describes some other machine, as under HWLOC_SYNTHETIC. */
};

/* Fills `placement`, which the caller releases with placement_free. Returns 0 or an errno value. It
 * changes the environment, so call it before any thread starts. */
int placement_load(struct placement *placement, enum pin_policy policy);
void placement_free(struct placement *placement);

#endif
