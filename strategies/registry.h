/* The strategies that are built in, and the loading of plug-ins. */
#ifndef STRATEGIES_REGISTRY_H
#define STRATEGIES_REGISTRY_H

#include <stdbool.h>
#include <stdio.h>

#include "strategies/module.h"
#include "strategies/strategy.h"

/* A group may stand wherever a list of strategies does. */
enum { GROUP_COURSE = 1, GROUP_POOLS = 2 };

/* The name of each bit in turn, ended by NULL. */
extern const char *const strategy_group_names[];

enum { MOST_STRATEGY_WARNINGS = 2 };

/* A strategy, and what the harness knows of it beyond the public contract. */
struct strategy_entry {
    /* Its hooks may be in the module. With neither, its library was missing at build time. */
    struct strategy strategy;
    struct module module;
    unsigned groups;
    bool featured;       /* where there is room for only a few, it stands beside the course's */
    unsigned colour;     /* in every figure, as 0xRRGGBB */
    const char *key;     /* what a reader would call it: "11 threads" */
    const char *library; /* optional: how the name of its library's file starts */
    const char *package; /* and the Debian package that the build needs for it */

    /* All three are optional. The first sets what the library reads from the environment as it
     * loads; `ends_early` says that a job may end before all its tasks have run. The second writes
     * a line name=value for each setting in effect, once the strategy is open. The third, before it
     * is loaded, gives each reason to doubt a case by its number, or NULL if that does not apply.
     */
    void (*set_environment)(enum strategy_wait wait, bool ends_early);
    void (*describe)(FILE *out, const struct strategy_entry *entry,
                     const struct strategy_setup *setup);
    const char *(*warning)(const struct strategy_setup *setup, int number);
};

extern const struct strategy_entry seq_entry, spec_entry, unit_entry, omp_entry, split_entry,
    fork_entry, pool_entry, pthreadpool_entry, steal_entry, queue_entry, tbb_entry, llvm_omp_entry;

/* All of them, ended by NULL. */
extern const struct strategy_entry *const strategy_registry[];

/* The strategy that all others are set against. */
#define BASELINE_STRATEGY "seq"

static inline bool strategy_is_built(const struct strategy_entry *entry)
{
    return entry->strategy.run || entry->module.start;
}

/* By name or alias; NULL if there is none. */
const struct strategy_entry *strategy_find(const char *name);

/* The same, but NULL also for one that was not built; then it words the reason in `why`. */
const struct strategy_entry *strategy_require(const char *name, char *why, size_t room);

/* Its place in the registry; for a plug-in, the place after the last. */
int strategy_rank(const char *name);

/* Fills `strategy` from the registry, or from a plug-in if `name` holds a slash. Whatever that
 * loads stays loaded. On failure, returns false and words the reason in `why`. */
bool strategy_load(struct strategy *strategy, const char *name, char *why, size_t room);

/* Loads omp's runtime, and gives the name of its file. */
const char *openmp_runtime(void);

#endif
