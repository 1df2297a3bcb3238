/* The two OpenMP strategies, whose hooks are both in modules/omp.c: `omp` runs on the compiler's
 * own runtime, and `llvm-omp` on LLVM's. A runtime reads its settings only when it is loaded, so
 * the benchmark puts them in each trial's environment. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "strategies/registry.h"

/* The variables that control how idle threads wait. Each of the first three overrides
 * OMP_WAIT_POLICY in one runtime or the other. */
static const char *const wait_variables[] = {"GOMP_SPINCOUNT", "KMP_BLOCKTIME", "KMP_LIBRARY",
                                             "OMP_WAIT_POLICY", NULL};
static const char *const place_variables[] = {"OMP_PLACES", "OMP_PROC_BIND", "GOMP_CPU_AFFINITY",
                                              "KMP_AFFINITY", NULL};

/* Has the runtime create each thread on its own CPU. Otherwise the kernel may start a new thread on
 * its creator's CPU, where the creator then spins at a barrier for whole time slices, waiting for
 * it. That makes the start-up take milliseconds. */
static void set_places(const struct placement *pinned)
{
    char *places = NULL;
    size_t size;
    FILE *out = open_memstream(&places, &size);
    for (int i = 0; out && i < pinned->cpu_count; i++)
        fprintf(out, "%s{%d}", i ? "," : "", pinned->cpus[i]);
    if (!out || fclose(out) != 0)
        return;
    for (const char *const *name = place_variables; *name; name++)
        unsetenv(*name);
    setenv("OMP_PLACES", places, 1);
    setenv("OMP_PROC_BIND", "close", 1);
    free(places);
}

static void set_environment(enum strategy_wait wait, bool ends_early,
                            const struct placement *pinned)
{
    if (pinned)
        set_places(pinned);
    if (wait != WAIT_AUTO) {
        for (const char *const *name = wait_variables; *name; name++)
            unsetenv(*name);
        setenv("OMP_WAIT_POLICY", wait == WAIT_SPIN ? "active" : "passive", 1);
    }
    if (ends_early)
        setenv("OMP_CANCELLATION", "true", 0);
}

static bool any_is_set(const char *const *names)
{
    while (*names && !getenv(*names))
        names++;
    return *names != NULL;
}

static const char *warning(const struct strategy_setup *setup, int number)
{
    if (number == 0 && setup->wait != WAIT_AUTO && any_is_set(wait_variables))
        return "--wait takes the place of OMP_WAIT_POLICY, GOMP_SPINCOUNT, KMP_BLOCKTIME and "
               "KMP_LIBRARY. To measure your own setting, use --wait=auto.";
    if (number == 1 && any_is_set(place_variables))
        return "--pin, even --pin=none, takes the place of OMP_PLACES, OMP_PROC_BIND, "
               "GOMP_CPU_AFFINITY and KMP_AFFINITY. To choose CPUs, use taskset.";
    return NULL;
}

/* Looks up a function of the runtime that takes nothing and returns an int. Returns NULL if the
 * runtime does not have it. */
static int (*find_int_function(void *module, const char *name))(void)
{
    return module ? __extension__(int (*)(void)) dlsym(module, name) : NULL;
}

const char *openmp_runtime_of(void *module)
{
    Dl_info library;
    void *symbol = module ? dlsym(module, "omp_get_thread_num") : NULL;
    return symbol && dladdr(symbol, &library) && library.dli_fname ? basename(library.dli_fname)
                                                                   : "unknown";
}

/* Writes the runtime's settings. It tells LLVM's runtime from GNU's by a function that only LLVM's
 * has, because a file named libgomp.so.1 may be either. */
static void describe(FILE *out, void *module, const struct strategy_setup *setup)
{
    int (*cancellation)(void) = find_int_function(module, "omp_get_cancellation");
    int (*blocktime)(void) = find_int_function(module, "kmp_get_blocktime");
    fprintf(out, "runtime=%s\nmaker=%s\n", openmp_runtime_of(module), blocktime ? "LLVM" : "GNU");
    fprintf(out, "cancellation=%s\n",
            !blocktime && cancellation && cancellation() ? "omp cancel" : "flags");
    fprintf(out, "places=%s\n", setup->cpus ? "set by --pin" : "none");
    for (const char *const *name = wait_variables; *name; name++)
        if (getenv(*name) && strncmp(*name, blocktime ? "GOMP" : "KMP_", 4) != 0)
            fprintf(out, "%s=%s\n", *name, getenv(*name));
    /* From LLVM 17 on, the runtime counts in microseconds if KMP_BLOCKTIME does. */
    const char *unit = getenv("KMP_BLOCKTIME");
    if (blocktime)
        fprintf(out, "blocktime_ms=%.10g\n",
                blocktime() / (unit && strcasestr(unit, "us") ? 1e3 : 1));
    else if (setup->workers > setup->cpu_count)
        fputs("spinning=cut short, with more threads than CPUs\n", out);
}

const struct strategy_entry omp_entry = {
    .strategy.name = "omp",
    .strategy.alias = "openmp",
    .strategy.summary = "an OpenMP team of --threads, made once",
    .strategy.flags = STRATEGY_SCHEDULES | STRATEGY_GUIDED | STRATEGY_WAITS,
    .module = "omp.so",
    .groups = GROUP_COURSE | GROUP_POOLS,
    .colour = 0x0072b2,
    .key = "OpenMP",
    .library = "libgomp",
    .set_environment = set_environment,
    .describe = describe,
    .warning = warning,
};

const struct strategy_entry llvm_omp_entry = {
    .strategy.name = "llvm-omp",
    .strategy.summary = "the same source as omp, on LLVM's OpenMP runtime",
    .strategy.flags = STRATEGY_SCHEDULES | STRATEGY_GUIDED | STRATEGY_WAITS,
#ifdef HAVE_LLVM_OMP
    .module = "llvm-omp.so",
#endif
    .groups = GROUP_POOLS,
    .colour = 0x332288,
    .key = "LLVM's OpenMP",
    .library = "libomp",
    .package = "libomp-dev",
    .set_environment = set_environment,
    .describe = describe,
    .warning = warning,
};
