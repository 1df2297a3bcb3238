#include "strategies/registry.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const struct strategy_entry *const strategy_registry[] = {
    &seq_entry,  &spec_entry,        &unit_entry,  &omp_entry,   &split_entry, &fork_entry,
    &pool_entry, &pthreadpool_entry, &steal_entry, &queue_entry, &tbb_entry,   &llvm_omp_entry,
    NULL,
};

const char *const strategy_group_names[] = {"course", "pools", NULL};

const struct strategy_entry *strategy_find(const char *name)
{
    for (const struct strategy_entry *const *each = strategy_registry; *each; each++) {
        const struct strategy *strategy = &(*each)->strategy;
        if (!strcmp(name, strategy->name) || (strategy->alias && !strcmp(name, strategy->alias)))
            return *each;
    }
    return NULL;
}

int strategy_rank(const char *name)
{
    int rank = 0;
    while (strategy_registry[rank] && strcmp(strategy_registry[rank]->strategy.name, name) != 0)
        rank++;
    return rank;
}

const struct strategy_entry *strategy_require(const char *name, char *why, size_t room)
{
    const struct strategy_entry *entry = strategy_find(name);
    if (entry && strategy_is_built(entry))
        return entry;
    if (entry) {
        snprintf(why, room, "strategy %s was not built, for lack of %s; run `make setup`", name,
                 entry->package);
        return NULL;
    }
    size_t used = (size_t)snprintf(why, room, "unknown strategy '%.60s'; choose from", name);
    for (const struct strategy_entry *const *each = strategy_registry; *each && used < room; each++)
        used += (size_t)snprintf(why + used, room - used, " %s,", (*each)->strategy.name);
    if (used < room)
        snprintf(why + used, room - used, " or a plug-in's path such as ./mine.so");
    return NULL;
}

/* The descriptor must stay open: the loader identifies a library by its path, so it would mistake a
 * later module with the same descriptor number for this one. */
void *module_open(int fd)
{
    /* A debugger opens this path too, and /proc/self would lead it to its own descriptor. The link
     * gives our number as this /proc knows it, which in a container may differ from getpid's. */
    char process[16] = "self", path[48];
    ssize_t length = readlink("/proc/self", process, sizeof process - 1);
    if (length > 0)
        process[length] = '\0';
    snprintf(path, sizeof path, "/proc/%s/fd/%d", process, fd);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static bool load_built_in(struct strategy *strategy, const char *name, int module_fd, char *why,
                          size_t room)
{
    const struct strategy_entry *entry = strategy_require(name, why, room);
    if (!entry)
        return false;
    *strategy = entry->strategy;
    if (strategy->run)
        return true;
    void *module = module_fd < 0 ? NULL : module_open(module_fd);
    const struct strategy *hooks = module ? dlsym(module, "sudoku_bench_strategy") : NULL;
    if (!hooks) {
        snprintf(why, room, "cannot load %s: %s", name,
                 module_fd < 0 ? strerror(errno) : dlerror());
        return false;
    }
    strategy->open = hooks->open;
    strategy->run = hooks->run;
    strategy->close = hooks->close;
    strategy->run_loop = hooks->run_loop;
    return true;
}

/* Returns what is wrong with a plug-in's struct, or NULL if the strategy can be run. */
static const char *contract_violation(const struct strategy *strategy)
{
    if (!strategy->run)
        return "lacks the hook `run`";
    if (!strategy->name)
        return "lacks a `name`";
    if ((unsigned)strategy->cut > CUT_UNIT)
        return "asks for an unknown `cut`";
    if (strategy->cancel && strategy->cut == CUT_SHARED)
        return "has a `cancel` hook, which needs a cut with a worker for each task";
    if (strategy->run_loop && strategy->cut != CUT_SHARED)
        return "has a `run_loop` hook, which needs the cut CUT_SHARED";
    return NULL;
}

const void *plugin_load(const char *path, const char *kind, int version, char *why, size_t room)
{
    char symbol[32];
    snprintf(symbol, sizeof symbol, "sudoku_bench_%s", kind);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const int *declared = library ? dlsym(library, symbol) : NULL;
    if (!library)
        snprintf(why, room, "cannot load the %s: %s", kind, dlerror());
    else if (!declared && dlsym(library, "sudoku_bench_strategy"))
        snprintf(why, room, "%s is a strategy, not a %s; name it with --strategy", path, kind);
    else if (!declared)
        snprintf(why, room, "%s is no %s: it does not define %s", path, kind, symbol);
    else if (*declared != version)
        snprintf(why, room,
                 "%s has contract version %d, but this program takes version %d; rebuild it", path,
                 *declared, version);
    return declared && *declared == version ? declared : NULL;
}

static bool load_plugin(struct strategy *strategy, const char *path, char *why, size_t room)
{
    const struct strategy *declared = plugin_load(path, "strategy", STRATEGY_VERSION, why, room);
    if (!declared)
        return false;
    *strategy = *declared;
    if (contract_violation(strategy))
        snprintf(why, room, "%s %s", path, contract_violation(strategy));
    return !contract_violation(strategy);
}

bool strategy_load_with(struct strategy *strategy, const char *name, int module_fd, char *why,
                        size_t room)
{
    return strchr(name, '/') ? load_plugin(strategy, name, why, room)
                             : load_built_in(strategy, name, module_fd, why, room);
}
