/* Which CPU each worker goes to, from hwloc's picture of the machine. */
#ifndef STRATEGIES_PLACEMENT_H
#define STRATEGIES_PLACEMENT_H

#include <stdbool.h>

/* On a hybrid processor, both deal the faster cores before the slower. */
enum pin_policy {
    PIN_SPREAD,  /* as far apart as can be, and every core before any SMT sibling */
    PIN_COMPACT, /* as close as can be: SMT siblings, then cores that share a cache */
    PIN_NONE,
};

/* The policies' names, ended by NULL. */
extern const char *const pin_policy_names[];

/* The part of the machine that the process may use. */
struct placement {
    int packages, numa_nodes, cores, cpu_count;
    int *cpus; /* the system's CPU numbers, in the order in which workers are dealt to them */
    int alike; /* how many of the first are of one kind; fewer than all on a hybrid processor */
    bool real; /* false when hwloc was given another machine, as by HWLOC_SYNTHETIC */
};

/* Returns 0 or an errno value. It changes the environment, so call it before any thread starts. */
int placement_load(struct placement *placement, enum pin_policy policy);
void placement_free(struct placement *placement);

#endif
