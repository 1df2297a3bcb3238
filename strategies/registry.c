#include "strategies/registry.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

const struct strategy *const strategy_registry[] = {
    &seq_strategy,  &spec_strategy, &unit_strategy,        &omp_strategy, &split_strategy,
    &fork_strategy, &pool_strategy, &pthreadpool_strategy, NULL,
};

const struct strategy *strategy_find(const char *name)
{
    for (const struct strategy *const *each = strategy_registry; *each; each++)
        if (!strcmp(name, (*each)->name) || ((*each)->alias && !strcmp(name, (*each)->alias)))
            return *each;
    return NULL;
}

int strategy_rank(const char *name)
{
    int rank = 0;
    while (strategy_registry[rank] && strcmp(strategy_registry[rank]->name, name) != 0)
        rank++;
    return rank;
}

static const struct strategy *load_built_in(const char *name, char *why, size_t room)
{
    const struct strategy *strategy = strategy_find(name);
    if (strategy && strategy->run)
        return strategy;
    if (strategy) {
        snprintf(why, room, "strategy %s was not built, for lack of its library; run `make setup`",
                 name);
        return NULL;
    }
    size_t used = (size_t)snprintf(why, room, "unknown strategy '%.60s'; choose from", name);
    for (const struct strategy *const *each = strategy_registry; *each && used < room; each++)
        used += (size_t)snprintf(why + used, room - used, " %s,", (*each)->name);
    if (used < room)
        snprintf(why + used, room - used, " or a plug-in's path such as ./mine.so");
    return NULL;
}

static const struct strategy *load_plugin(const char *path, char *why, size_t room)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        snprintf(why, room, "cannot load the plug-in: %s", dlerror());
        return NULL;
    }
    const struct strategy *strategy = dlsym(library, "sudoku_bench_strategy");
    if (!strategy)
        snprintf(why, room, "%s is no strategy: it does not define sudoku_bench_strategy", path);
    else if (strategy->version != STRATEGY_VERSION)
        snprintf(why, room, "%s has contract version %d, but this program takes version %d", path,
                 strategy->version, STRATEGY_VERSION);
    else if (!strategy->run)
        snprintf(why, room, "%s lacks the hook `run`", path);
    else if (!strategy->name)
        snprintf(why, room, "%s lacks a `name`", path);
    else if ((unsigned)strategy->cut > CUT_UNIT)
        snprintf(why, room, "%s asks for an unknown `cut`", path);
    else if (strategy->cancel && strategy->cut == CUT_SHARED)
        snprintf(why, room, "%s has a `cancel` hook, which needs a cut with a worker a task", path);
    else
        return strategy;
    dlclose(library);
    return NULL;
}

const struct strategy *strategy_load(const char *name, char *why, size_t room)
{
    return strchr(name, '/') ? load_plugin(name, why, room) : load_built_in(name, why, room);
}
