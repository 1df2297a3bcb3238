/* The strategies that are built in. One whose library was missing at build time has no `run`. */
#ifndef STRATEGIES_REGISTRY_H
#define STRATEGIES_REGISTRY_H

#include "strategies/strategy.h"

extern const struct strategy seq_strategy, spec_strategy, unit_strategy, omp_strategy,
    split_strategy, fork_strategy, pool_strategy, pthreadpool_strategy;

/* All of them, ended by NULL. */
extern const struct strategy *const strategy_registry[];

/* By name or alias; NULL if there is none. */
const struct strategy *strategy_find(const char *name);

/* Its place in the registry; for a plug-in, the place after the last. */
int strategy_rank(const char *name);

/* Finds a built-in strategy, or loads a plug-in if `name` holds a slash. A plug-in stays loaded.
 * On failure, returns NULL and words the reason in `why`. */
const struct strategy *strategy_load(const char *name, char *why, size_t room);

/* The file name of the OpenMP library in this process. */
const char *openmp_runtime(void);

#endif
