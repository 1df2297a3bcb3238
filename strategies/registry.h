/* The strategies that are built in, and the loading of plug-ins. */
#ifndef STRATEGIES_REGISTRY_H
#define STRATEGIES_REGISTRY_H

#include <stdbool.h>
#include <stdio.h>

#include "strategies/cpus.h"
#include "strategies/strategy.h"

/* Groups of strategies. A user may name a group in any list of strategies. */
enum { GROUP_COURSE = 1, GROUP_POOLS = 2 };

/* The names of the groups, in the order of their bits, ended by NULL. */
extern const char *const strategy_group_names[];

enum { MOST_STRATEGY_WARNINGS = 2 };

/* A strategy, and what the harness knows of it beyond the public contract. */
struct strategy_entry {
    /* The hooks are either in `strategy` or in the file that `module` names; see module.h. If they
     * are in neither, the strategy's library was missing at build time. */
    struct strategy strategy;
    const char *module;
    unsigned groups;
    bool featured;   /* Whether to show it beside the course's strategies where only a few fit. */
    unsigned colour; /* Its colour in every figure, as 0xRRGGBB. */
    const char *key; /* Its label in a figure's key, such as "11 threads". */
    const char *library; /* Optional. The start of the file name of the library that it uses. */
    const char *package; /* Optional. The Debian package that the build needs for that library. */

    /* Optional. Sets the environment variables that the library reads when it is loaded.
     * `ends_early` says that a job may end before all its tasks have run. `pinned` has the CPUs of
     * the workers, and is NULL if the library is not to place them. */
    void (*set_environment)(enum strategy_wait wait, bool ends_early,
                            const struct placement *pinned);
    /* Optional. Writes a line name=value for each setting in effect. It is called once the strategy
     * is open, with the handle of its module. */
    void (*describe)(FILE *out, void *module, const struct strategy_setup *setup);
    /* Optional. Returns a reason to doubt a measurement with this setup, or NULL if that reason
     * does not apply. It is called before the strategy is loaded, for each `number` below
     * MOST_STRATEGY_WARNINGS. */
    const char *(*warning)(const struct strategy_setup *setup, int number);
};

extern const struct strategy_entry seq_entry, spec_entry, unit_entry, omp_entry, split_entry,
    fork_entry, pool_entry, pthreadpool_entry, steal_entry, queue_entry, tbb_entry, llvm_omp_entry;

/* All the built-in strategies, ended by NULL. */
extern const struct strategy_entry *const strategy_registry[];

/* The strategy that all others are compared with. */
#define BASELINE_STRATEGY "seq"

static inline bool strategy_is_built(const struct strategy_entry *entry)
{
    return entry->strategy.run || entry->module;
}

/* Returns the built-in strategy with this name or alias, or NULL if there is none. */
const struct strategy_entry *strategy_find(const char *name);

/* Like strategy_find, but also returns NULL for a strategy that was not built. Whenever it returns
 * NULL, it writes the reason to `why`, which has `room` bytes. */
const struct strategy_entry *strategy_require(const char *name, char *why, size_t room);

/* Returns the strategy's index in the registry. A plug-in gets the index after the last. */
int strategy_rank(const char *name);

/* Fills `strategy` from the registry, or from a plug-in if `name` contains a slash. Any library
 * that this loads stays loaded. On failure, returns false and writes the reason to `why`. */
bool strategy_load(struct strategy *strategy, const char *name, char *why, size_t room);

/* Does the same in a program that does not carry the modules. `module_fd` is what module_file gave
 * the program's parent. */
bool strategy_load_with(struct strategy *strategy, const char *name, int module_fd, char *why,
                        size_t room);

/* Loads a plug-in of a `kind` such as "strategy", and returns its struct sudoku_bench_KIND, whose
 * first member is the version of its contract. The plug-in stays loaded. On failure, or for another
 * version, returns NULL and writes the reason to `why`. */
const void *plugin_load(const char *path, const char *kind, int version, char *why, size_t room);

/* Returns a descriptor for the module of the strategy with that name, as embedded_file_open does,
 * or 0 if the strategy has none. */
int module_file(const char *strategy);

/* Loads a module from such a descriptor. Returns a handle for dlsym, which is never closed, or NULL
 * as dlopen does. */
void *module_open(int fd);

/* Returns the file name of the OpenMP runtime that a module is linked with. `module` may be NULL.
 */
const char *openmp_runtime_of(void *module);

/* Loads the OpenMP runtime that `omp` uses, and returns the name of its file. */
const char *openmp_runtime(void);

#endif
