/* The strategies that are built in, and the loading of plug-ins. */
#ifndef STRATEGIES_REGISTRY_H
#define STRATEGIES_REGISTRY_H

#include <stdbool.h>

#include "strategies/strategy.h"

/* A strategy, and what the harness knows of it beyond the public contract. */
struct strategy_entry {
    struct strategy strategy; /* it has no `run` if its library was missing at build time */
    /* Optional: sets what its library reads from the environment as it loads. `ends_early` says
     * that a job may end before all its tasks have run. */
    void (*set_environment)(enum strategy_wait wait, bool ends_early);
};

extern const struct strategy_entry seq_entry, spec_entry, unit_entry, omp_entry, split_entry,
    fork_entry, pool_entry, pthreadpool_entry;

/* All of them, ended by NULL. */
extern const struct strategy_entry *const strategy_registry[];

/* The strategy that all others are set against. */
#define BASELINE_STRATEGY "seq"

/* By name or alias; NULL if there is none. */
const struct strategy_entry *strategy_find(const char *name);

/* Its place in the registry; for a plug-in, the place after the last. */
int strategy_rank(const char *name);

/* Fills `strategy` from the registry, or from a plug-in if `name` holds a slash. A plug-in stays
 * loaded. On failure, returns false and words the reason in `why`. */
bool strategy_load(struct strategy *strategy, const char *name, char *why, size_t room);

/* The file name of the OpenMP library in this process. */
const char *openmp_runtime(void);

#endif
